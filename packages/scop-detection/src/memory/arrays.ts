/** Groups references into arrays, and finds what must be assumed of them. */
import { accessedType, calleeName, type Instruction, type Load, type Store, type Value } from "@hedron/ir";
import { Affine, gcd } from "@hedron/polyhedra";
import type { Access, Assumption, IndirectRead, Memory, ScopArray } from "@hedron/scop";
import type { Invariant } from "../evolution/invariants.ts";
import { Polynomial } from "../evolution/polynomial.ts";
import type { Base } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";
import { withoutSuffixes } from "../names.ts";
import { errnoOf, isPure, mayFault, mayRaiseFlag } from "../regions/effects.ts";
import { Declined } from "../rejection.ts";
import { neverSee, type TagEvidence, tagEvidence } from "./alias-tags.ts";
import { areDistinctObjects, isReadOnlyObject } from "./aliasing.ts";
import { allocationOf, asObstacle, leadingSubscriptsOf } from "./buffer-arrays.ts";
import { objectBytes, underlyingPointer } from "./pointers.ts";
import { type IndirectReference, type Reference, tableReference } from "./references.ts";
import { isScatter, updatesInPlace } from "./scatters.ts";
import { coefficientsOf, type Shape, shapeOf } from "./shapes.ts";
import { greatestRemainder, rangeOf } from "./value-range.ts";

interface MemoryArray extends ScopArray {
  readonly storage: Memory;
  readonly base: Base;
  readonly role: "data" | "table" | "indirect" | "scattered" | "cell";
  readonly instructions: readonly Instruction[];
  readonly references: readonly Reference[];
  readonly isWritten: boolean;
  readonly isOneToOne: boolean;
}

/** An indirect read over more than this is as good as unbounded: its range would overlap other arrays. */
const widestReach = 2n ** 20n;

export class Arrays {
  private readonly arrays: MemoryArray[] = [];
  private readonly buffers = new Map<Instruction, ScopArray>();
  private readonly accesses = new Map<Reference, Access>();
  private readonly indirect = new Map<IndirectReference, Pick<IndirectRead, "array" | "reach">>();
  private readonly unbounded = new Set<string>();
  /** The scattered arrays whose cells keep their type. */
  private readonly updated = new Set<string>();

  constructor(
    private readonly modelling: Modelling,
    references: readonly Reference[],
    indirect: readonly IndirectReference[],
  ) {
    this.layOut(references, "data");
    const scattered = new Set(indirect.filter(isScatter).map(({ base }) => base.key));
    const groups = groupBy(
      indirect.filter(({ base }) => scattered.has(base.key)),
      ({ base }) => base.key,
    );
    const lookUps = indirect.filter(({ base }) => !scattered.has(base.key)).map((reference) => [reference]);
    const added = [...groups, ...lookUps].map((group) => ({ group, array: this.addIndirect(group) }));
    for (const { group, array } of added) this.bound(group, array);
  }

  accessOf(reference: Reference): Access {
    return required(this.accesses.get(reference));
  }

  indirectOf(reference: IndirectReference): Pick<IndirectRead, "array" | "reach"> {
    return required(this.indirect.get(reference));
  }

  list(): ScopArray[] {
    const inMemory = this.arrays.map(({ name, rank, cellBytes, storage, references }) => ({
      name,
      rank,
      cellBytes,
      storage,
      ...(references.some(({ isObscure }) => isObscure) && { isObscure: true }),
    }));
    return [...inMemory, ...this.buffers.values()];
  }

  /** Tables are laid out first, since their subscripts lead those of their rows. */
  private layOut(references: readonly Reference[], role: "data" | "table"): void {
    const tables = new Map(
      references.flatMap((reference) => {
        const table = tableReference(reference);
        return table ? [[reference, table] as const] : [];
      }),
    );
    if (tables.size > 0) this.layOut([...tables.values()], "table");
    for (const group of groupBy(references, ({ base, bytes }) => `${base.key} ${bytes}`)) {
      for (const { members, shape } of this.shapesOf(group, role)) {
        const leading = members.map((member) => tables.get(member)).map((table) => table && this.accessOf(table));
        const buffer = this.addIfBuffer(members, role, shape);
        const name = buffer?.array ?? this.add(members, role, shape, leading[0]);
        for (const [k, member] of members.entries()) {
          const own = shape.dimensions.map(({ subscripts }) => subscripts[k]);
          this.accesses.set(member, {
            array: name,
            subscripts: [...((buffer ?? leading[k])?.subscripts ?? []), ...own],
          });
        }
      }
    }
  }

  /** Gives the temporary, with the subscripts that lead each reference's own. */
  private addIfBuffer(references: readonly Reference[], role: "data" | "table", shape: Shape): Access | undefined {
    const [{ base, bytes, type }] = references;
    const allocation = allocationOf(this.modelling, base);
    if (!allocation) return undefined;
    if (role === "table" || this.buffers.has(allocation)) throw asObstacle(allocation);
    const subscripts = leadingSubscriptsOf(this.modelling, allocation, references, shape);
    const name = this.freshName(base, role);
    const rank = subscripts.length + shape.dimensions.length;
    const storage = {
      kind: "temporary",
      type,
      allocation: { depth: subscripts.length, isOnHeap: allocation.opcode === "call" },
    } as const;
    this.buffers.set(allocation, { name, rank, cellBytes: Number(bytes), storage });
    return { array: name, subscripts };
  }

  /** Memory that is only read may be seen in several shapes, as several arrays. */
  private shapesOf(group: Reference[], role: "data" | "table"): { members: Reference[]; shape: Shape }[] {
    const isTable = role === "table";
    try {
      return [{ members: group, shape: shapeOf(this.modelling, group, { lenient: isTable, dense: isTable }) }];
    } catch (error) {
      if (!(error instanceof Declined) || isTable || group.some(({ writes }) => writes)) throw error;
      const strides = ({ offset }: Reference): string =>
        `${coefficientsOf(offset)
          .map(({ key }) => key)
          .sort()}`;
      return groupBy(group, strides).map((members) => ({
        members,
        shape: shapeOf(this.modelling, members, { lenient: true }),
      }));
    }
  }

  private add(
    references: readonly Reference[],
    role: "data" | "table",
    shape: Shape,
    table: Access | undefined,
  ): string {
    const [{ base, bytes }] = references;
    const strides = [
      ...(table?.subscripts ?? []).map(() => Polynomial.zero),
      ...shape.dimensions.map(({ stride }) => stride),
    ];
    const alignment = Math.min(Number(bytes & -bytes), ...references.map((reference) => reference.alignment));
    const name = this.freshName(base, role);
    this.arrays.push({
      name,
      rank: strides.length,
      cellBytes: Number(bytes),
      storage: {
        kind: "memory",
        base: table ? { kind: "rows", table: table.array } : this.inputBase(rootOf(base)),
        offset: shape.offset.toFormula(),
        strides: strides.map((stride) => stride.toFormula()),
        alignment,
      },
      base,
      role,
      instructions: [...new Set(references.map(({ instruction }) => instruction))],
      references,
      isWritten: references.some(({ writes }) => writes),
      isOneToOne: shape.isOneToOne && !table,
    });
    return name;
  }

  private inputBase(pointer: Invariant): Memory["base"] {
    return { kind: "input", name: this.modelling.invariants.nameOf(pointer, "base") };
  }

  private freshName(base: Base, role: MemoryArray["role"]): string {
    const { stem } = rootOf(base);
    return this.modelling.names.fresh(role === "table" ? `${withoutSuffixes(stem)}_rows` : stem);
  }

  /** An array of rank 0 for one load, or for all accesses to a scattered array. */
  private addSingle(
    accesses: readonly (Load | Store)[],
    pointer: Invariant,
    bytes: bigint,
    role: "indirect" | "scattered" | "cell",
    stem: string,
  ): string {
    const { layout } = this.modelling.region.facts;
    const types = accesses.map(accessedType);
    const name = this.modelling.names.fresh(stem);
    this.arrays.push({
      name,
      rank: 0,
      cellBytes: layout.storeSizeOf(types[0]),
      storage: {
        kind: "memory",
        base: this.inputBase(pointer),
        offset: Polynomial.constant(bytes).toFormula(),
        strides: [],
        alignment: Math.min(
          ...accesses.flatMap(({ alignment }) => alignment ?? []),
          ...types.map((type) => layout.alignOf(type)),
        ),
      },
      base: { kind: "fixed", key: `${pointer.id}`, pointer },
      role,
      instructions: accesses,
      references: [],
      isWritten: role === "scattered",
      isOneToOne: true,
    });
    return name;
  }

  private addIndirect(group: readonly IndirectReference[]): string {
    const [{ base }] = group;
    const role = group.some(isScatter) ? "scattered" : "indirect";
    const accesses = group.map(({ instruction }) => instruction);
    if (role === "scattered" && allocationOf(this.modelling, base)) throw new Declined("scatter", accesses[0]);
    const array = this.addSingle(accesses, base.pointer, 0n, role, base.pointer.stem);
    if (role === "scattered" && updatesInPlace(group)) this.updated.add(array);
    return array;
  }

  private bound(group: readonly IndirectReference[], array: string): void {
    for (const reference of group) {
      const reach = this.reachOf(reference);
      if (!reach && !this.canBeSearched(reference, group.some(isScatter))) this.unbounded.add(array);
      this.indirect.set(reference, { array, reach });
    }
  }

  /**
   * Whether the guard can find the cells that are touched, from the arrays that the region leaves alone. A scatter is
   * searched before they are known to be left alone, so no data may decide what that search reads.
   */
  private canBeSearched({ sum, instruction: access }: IndirectReference, isScattered: boolean): boolean {
    const { region, evolution, control } = this.modelling;
    const written = this.arrays.filter(({ isWritten }) => isWritten).map(({ base }) => base.key);
    const slice = new Set(sum.terms.map(({ index }) => index));
    for (const value of slice) {
      const instruction = region.definition(value);
      if (!instruction || evolution.at(value, region.loopOf(instruction.parent))) continue;
      if (instruction.opcode === "phi" || errnoOf(instruction).length > 0) return false;
      const own = this.arrays.filter(({ instructions }) => instructions.includes(instruction));
      if (own.some(({ base }) => written.includes(base.key))) return false;
      const isChosen = own.some(
        ({ role, references }) => role === "indirect" || references.some((each) => each.choices),
      );
      if (isScattered && (isChosen || mayRaiseFlag(instruction) || (isPure(instruction) && mayFault(instruction))))
        return false;
      for (const operand of instruction.operands) slice.add(operand);
    }
    return !region.facts.isBasic && !(isScattered && control.reachOf(access.parent).guarded);
  }

  private reachOf({ instruction, base, offset, indices }: IndirectReference): IndirectRead["reach"] {
    const { layout } = this.modelling.region.facts;
    const [least, greatest] = [0, 1].map((end) =>
      indices.reduce((total, { index, scale }) => total + rangeOf(index)[end] * scale, 0n),
    );
    const start = offset.varies ? undefined : offset.asAffine;
    if (start && greatest - least <= widestReach) return { least: start.plus(least), greatest: start.plus(greatest) };
    const [only] = indices.length === 1 && indices[0].scale > 0n ? indices : [];
    const top = only && greatestRemainder(this.modelling, only.index);
    if (start && top) return { least: start, greatest: start.plus(top.times(only.scale)) };
    const size = base.pointer.source.kind === "host" ? objectBytes(base.pointer.source.value, layout) : undefined;
    const last = size && size - BigInt(layout.storeSizeOf(accessedType(instruction)));
    return last === undefined ? undefined : { least: Affine.zero, greatest: Affine.constant(last) };
  }

  /**
   * The cell of an invariant load, or nothing if the region probably writes it, or if it is one of the row pointers of
   * an array that would then overlap itself.
   */
  addCell(cell: Invariant, load: Load, pointer: Invariant, bytes: bigint): Access | undefined {
    const { region, invariants } = this.modelling;
    const { layout } = region.facts;
    const object = invariants.of(underlyingPointer(load.operands[0], layout));
    const siblings = this.arrays.filter(({ base }) => base.kind === "fixed" && base.pointer === object);
    const end = bytes + BigInt(layout.storeSizeOf(load.type));
    // A field before or well behind an array in the same structure.
    const isProbablyApart = ({ instruction, offset, bytes: size }: Reference): boolean =>
      tagEvidence([instruction], [load]) !== "none" ||
      (object === pointer &&
        (offset.constantTerm >= end || offset.constantTerm + (offset.degree > 0 ? 64n * size : size) <= bytes));
    const behind = (root: Invariant | undefined): MemoryArray[] =>
      this.arrays.filter(({ base, role }) => role !== "cell" && rootOf(base) === root);
    const isSharedRow =
      behind(cell).length > 0 && [...behind(cell), ...behind(object)].some(({ isWritten }) => isWritten);
    const clashes = ({ role, references }: MemoryArray): boolean =>
      references.some((other) => (other.writes || (role === "table" && isSharedRow)) && !isProbablyApart(other));
    const { source } = pointer;
    const mayScatterThere = (array: MemoryArray): boolean =>
      array.role === "scattered" &&
      this.storesReaching(array, source.kind === "host" ? source.value : undefined, [load]).length > 0;
    if (siblings.some(clashes) || this.arrays.some(mayScatterThere)) return undefined;
    return {
      array: this.addSingle([load], pointer, bytes, "cell", `${withoutSuffixes(pointer.stem)}_field`),
      subscripts: [],
    };
  }

  /** The stores that only an overlap test keeps from the cell at that pointer, which these instructions load. */
  storesThatMayReach(pointer: Invariant, loads: readonly Instruction[]): Instruction[] {
    const object = pointer.source.kind === "host" ? pointer.source.value : undefined;
    return this.arrays.flatMap((array) => this.storesReaching(array, object, loads));
  }

  private storesReaching(array: MemoryArray, object: Value | undefined, loads: readonly Instruction[]): Instruction[] {
    const other = this.objectOf(array);
    if (object && (isReadOnlyObject(object) || (other && areDistinctObjects(object, other)))) return [];
    const stores =
      array.role === "scattered"
        ? array.instructions.filter(({ opcode }) => opcode === "store")
        : array.references.flatMap(({ writes, instruction }) => (writes ? [instruction] : []));
    return stores.filter((store) => !neverSee(loads, [store]));
  }

  /** The tables of row pointers that lead to the array. */
  tablesOf(name: string): string[] {
    const base = this.arrays.find((array) => array.name === name)?.storage.base;
    return base?.kind === "rows" ? [base.table, ...this.tablesOf(base.table)] : [];
  }

  /** Whether only a test of rows, which comes after the guard's searches, shows that the nest leaves the array alone. */
  restsOnRowTests(name: string): boolean {
    const array = required(this.arrays.find((each) => each.name === name));
    const hasRows = ({ storage }: MemoryArray): boolean => storage.base.kind === "rows";
    return this.arrays.some(
      (other) =>
        other.isWritten &&
        [array, other].some(hasRows) &&
        this.storesReaching(other, this.objectOf(array), array.instructions).length > 0,
    );
  }

  /** Whether an access may be to `errno` itself. */
  reachesErrno(): boolean {
    return this.arrays.some(({ base }) => {
      const { source } = rootOf(base);
      const call = source.kind === "host" && source.value.kind === "instruction" ? source.value : undefined;
      return call?.opcode === "call" && /errno|^__error$/.test(calleeName(call) ?? "");
    });
  }

  assumptions(ignoreAliasing: boolean): Assumption[] {
    const assumptions: Assumption[] = [];
    for (const [index, array] of this.arrays.entries()) {
      if (array.isWritten && !array.isOneToOne) {
        assumptions.push({ kind: "oneToOne", array: array.name, reason: `the rows of ${array.name} do not overlap` });
      }
      for (const other of this.arrays.slice(0, index)) {
        if (!this.mayOverlap(array, other) || (ignoreAliasing && array.base.key !== other.base.key)) continue;
        const tags = tagEvidence(array.instructions, other.instructions);
        if (tags === "apart" || isReadFirst(array, other) || isReadFirst(other, array)) continue;
        if (array.role === "scattered" || other.role === "scattered") {
          if (tags === "noFlow" && (this.keepsItsType(array, other) || this.keepsItsType(other, array))) continue;
          this.requireTestableScatter(array, other, tags);
        } else if (tags === "none") this.requireTestable(array, other);
        const reason = `${other.name} and ${array.name} do not overlap`;
        assumptions.push({ kind: "disjoint", arrays: [other.name, array.name], tagsDiffer: tags !== "none", reason });
      }
    }
    return assumptions;
  }

  private mayOverlap(a: MemoryArray, b: MemoryArray): boolean {
    if (!a.isWritten && !b.isWritten) return false;
    const [first, second] = [this.objectOf(a), this.objectOf(b)];
    if (first && second && areDistinctObjects(first, second)) return false;
    const { surveys } = this.modelling.region.facts.obligations;
    const isOurs = (object: Value): boolean => surveys.some(({ result }) => result === object);
    if ([first, second].some((object) => object && (isReadOnlyObject(object) || isOurs(object)))) return false;
    const areFields =
      a.base.kind === "fixed" && a.base.key === b.base.key && [a, b].every(({ references }) => references.length > 0);
    return !(areFields && a.references.every((x) => b.references.every((y) => areDifferentFields(x, y))));
  }

  private objectOf({ base }: MemoryArray): Value | undefined {
    return base.kind === "fixed" && base.pointer.source.kind === "host" ? base.pointer.source.value : undefined;
  }

  /**
   * Memory that is read as one type and updated as another takes a store between the two, which gives it the new type.
   * That store would be to a third array, which is itself tested against the one that is only read.
   */
  private keepsItsType(scattered: MemoryArray, other: MemoryArray): boolean {
    return this.updated.has(scattered.name) && !other.isWritten;
  }

  /** The guard follows row pointers before it knows where a scatter goes. */
  private requireTestableScatter(a: MemoryArray, b: MemoryArray, tags: TagEvidence): void {
    const [scattered, other] = a.role === "scattered" ? [a, b] : [b, a];
    const store = scattered.instructions.find(({ opcode }) => opcode === "store");
    if (a.base.key === b.base.key) throw new Declined("scatter", store);
    const isFollowed = other.role === "table" && tags !== "noFlow";
    if (isFollowed || [a, b].some(({ name }) => this.unbounded.has(name)))
      throw new Declined("unbounded-scatter", store);
  }

  /** Declines where nothing suggests that the overlap test would pass. */
  private requireTestable(a: MemoryArray, b: MemoryArray): void {
    const [reader, writer] = b.isWritten ? [a, b] : [b, a];
    const [culprit] = reader.instructions;
    const isSameMemory = a.base.key === b.base.key;
    if (reader.role === "indirect" && isSameMemory) throw new Declined("non-affine-access", culprit);
    if (this.unbounded.has(reader.name)) throw new Declined("unbounded-indirect-read", culprit);
    if (reader.role === "table" && isSameMemory) throw new Declined("variant-base", culprit);
    if (isSameMemory && reader.role === "data" && reader.rank > 0 && writer.rank > 0) {
      throw new Declined("irregular-shape", culprit);
    }
  }
}

/** The guard loads a cell before any store runs, which gives the original's value unless that comes from a store. */
function isReadFirst(reader: MemoryArray, writer: MemoryArray): boolean {
  return reader.role === "cell" && neverSee(reader.instructions, writer.instructions);
}

/** Whether two references stay on different bytes of elements of a common size. */
function areDifferentFields(a: Reference, b: Reference): boolean {
  const moving = [a, b].map(({ offset }) => offset.filter(({ factors }) => factors.length > 0).content);
  const element = gcd(moving[0], moving[1]);
  const gap = b.offset.constantTerm - a.offset.constantTerm;
  if (element === 0n) return gap >= a.bytes || -gap >= b.bytes;
  const ahead = ((gap % element) + element) % element;
  return ahead >= a.bytes && element - ahead >= b.bytes;
}

function rootOf(base: Base): Invariant {
  return base.kind === "fixed" ? base.pointer : rootOf(base.table);
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

function required<Found>(found: Found | undefined): Found {
  if (found === undefined) throw new Error("a reference belongs to no array");
  return found;
}
