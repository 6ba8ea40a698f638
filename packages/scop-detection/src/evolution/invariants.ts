/** Values that stay the same throughout a region, numbered so that equal computations are one value. */
import {
  type Instruction,
  i64,
  integerConstant,
  integerType,
  type Load,
  type Phi,
  type Type,
  type Value,
} from "@hedron/ir";
import type { Expression } from "@hedron/scop";
import { withoutConstantOffset } from "../memory/constant-offset.ts";
import { earlierLoadsOf, isEarlierCopy, isStillReadable } from "../memory/earlier-loads.ts";
import { underlyingPointer } from "../memory/pointers.ts";
import { pointerLoadsOf } from "../memory/twin-pointers.ts";
import { type Names, stemOf, withoutSuffixes } from "../names.ts";
import { argumentsOf, literalOf, operation, operationOf } from "../operations.ts";
import { isPure, mayFault, mayRaiseFlag } from "../regions/effects.ts";
import type { Region } from "../regions/region.ts";

export interface Invariant {
  readonly id: number;
  readonly type: Type;
  readonly stem: string;
  readonly source: InvariantSource;
  /** Computing it reads no memory and cannot fault. */
  readonly isHarmless: boolean;
}

export type InvariantSource =
  | { readonly kind: "host"; readonly value: Value }
  /** `instruction` is set if the computation may fault or raise a floating-point flag. */
  | {
      readonly kind: "computed";
      readonly operands: readonly Invariant[];
      readonly build: (operands: readonly Expression[]) => Expression;
      readonly instruction?: Instruction;
    }
  /** A cell that the region is assumed to leave alone. */
  | { readonly kind: "cell"; readonly pointer: Invariant; readonly bytes: bigint; readonly instruction: Load }
  /** The distance between the pointers that each pair loads, which is assumed to be the same for all rows. */
  | { readonly kind: "rowLength"; readonly pairs: RowEnds[] };

export interface RowEnds {
  readonly start: Load;
  readonly end: Load;
  /** From the cell of `start` to that of `end`, in bytes. */
  readonly gap: bigint;
}

export function dependenciesOf({ source }: Invariant): readonly Invariant[] {
  return source.kind === "computed" ? source.operands : source.kind === "cell" ? [source.pointer] : [];
}

/** Flags that make a result poison. A hoisted computation drops them, as it may run where the original does not. */
const poisoning = new Set(["nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "nnan", "ninf", "fast"]);

/** Beyond this depth, a computation before the region is not compared with others. */
const deepestLook = 8;

export class Invariants {
  /** Cells that were also loaded before the region. The earlier value stands for them, which a test confirms. */
  readonly reloaded = new Map<Invariant, Invariant>();
  /** Values from before the region, and the cell's content that stands for each. A test confirms that too. */
  readonly copies: (readonly [copy: Invariant, content: Invariant])[] = [];
  private twins: (readonly [twin: Invariant, standIn: Invariant])[] | undefined = [];
  private readonly byKey = new Map<string, Invariant>();
  private readonly byValue = new Map<Value, Invariant>();
  private readonly variant = new Set<Value>();
  private readonly inputNames = new Map<Invariant, string>();
  private readonly byName = new Map<string, Invariant>();
  private earlierLoads: Load[] | undefined;
  private readonly pointerLoads: readonly Load[];

  constructor(
    private readonly region: Region,
    private readonly names: Names,
    /** Instructions that an earlier attempt found it cannot hoist. */
    private readonly pinned: ReadonlySet<Instruction>,
    private readonly possibleOperands: (phi: Phi) => Value[],
  ) {
    this.pointerLoads = region.facts.isBasic ? [] : pointerLoadsOf(region);
  }

  of(value: Value, depth = 0): Invariant | undefined {
    const known = this.byValue.get(value);
    if (known || this.variant.has(value)) return known;
    const isRecomputed = value.kind === "instruction" && this.region.isBorrowed(value) && !this.region.isSealed(value);
    const instruction = isRecomputed ? value : this.region.definition(value);
    // A cycle through a phi finds the value variant.
    this.variant.add(value);
    const invariant = instruction ? this.inside(instruction) : this.outside(value, depth);
    if (invariant) this.byValue.set(value, invariant);
    return invariant;
  }

  /** The answer of `of`, if it has been asked. */
  alreadyFound(value: Value): Invariant | undefined {
    return this.byValue.get(value);
  }

  /** Once an edge is known to be dead, phis may have become invariant. */
  reconsider(): void {
    this.variant.clear();
  }

  /** A value that no instruction has. `key` tells it from other functions of the same operands. */
  derived(
    key: string,
    type: Type,
    operands: readonly Invariant[],
    build: (operands: readonly Expression[]) => Expression,
    stem = key,
  ): Invariant {
    return this.intern(`${key}(${idsOf(operands)})`, type, stem, { kind: "computed", operands, build });
  }

  /** The same invariant as that of an instruction which shifts the value. */
  shifted(opcode: "ashr" | "lshr", value: Invariant, bits: bigint, stem: string): Invariant {
    const { type } = value;
    const amount = this.outside(integerConstant(integerType(this.region.facts.layout.bitsOf(type)), bits), 0);
    const build = (operands: readonly Expression[]): Expression => operation(opcode, type, ...operands);
    return this.derived(operationKey(opcode, "", type), type, [value, amount], build, stem);
  }

  /** end - start, if those are neighbouring fields of a row that changes within the region, as in `a[i].size()`. */
  rowLength(start: Load, end: Load): Invariant | undefined {
    const { region } = this;
    const [from, to] = [start, end].map((load) => withoutConstantOffset(load.operands[0], region));
    const gap = to.bytes - from.bytes;
    const areTogether = region.contains(start.parent) && start.parent === end.parent && from.pointer === to.pointer;
    if (!areTogether || gap <= 0n || this.pinned.has(end) || this.of(from.pointer)) return undefined;
    const table = this.of(underlyingPointer(from.pointer, region.facts.layout));
    const key = `length ${table?.id ?? `at ${region.facts.rankOf(start.parent)}`} ${from.bytes} ${gap}`;
    const length = this.intern(key, i64, "length", { kind: "rowLength", pairs: [] });
    const pairs = length.source.kind === "rowLength" ? length.source.pairs : [];
    if (!pairs.some((pair) => pair.start === start && pair.end === end)) pairs.push({ start, end, gap });
    return length;
  }

  /** A base pointer leaves its plain name to its array. */
  nameOf(invariant: Invariant, role?: "base"): string {
    const stem = role ? `${withoutSuffixes(invariant.stem)}_ptr` : invariant.stem;
    const name = this.inputNames.get(invariant) ?? this.names.fresh(stem);
    this.inputNames.set(invariant, name);
    this.byName.set(name, invariant);
    return name;
  }

  /** Those that have been given a name, which the model may therefore rely on. */
  allNamed(): Invariant[] {
    return [...this.inputNames.keys()];
  }

  named(name: string): Invariant {
    const invariant = this.byName.get(name);
    if (!invariant) throw new Error(`no input is named ${name}`);
    return invariant;
  }

  expressionOf(invariant: Invariant): Expression {
    const literal = invariant.source.kind === "host" ? literalOf(invariant.source.value) : undefined;
    return literal ?? { kind: "input", type: invariant.type, name: this.nameOf(invariant) };
  }

  private intern(key: string, type: Type, stem: string, source: InvariantSource): Invariant {
    const isHarmless =
      source.kind === "host" ||
      (source.kind === "computed" && !source.instruction && source.operands.every((operand) => operand.isHarmless));
    const invariant = this.byKey.get(key) ?? { id: this.byKey.size, type, stem, source, isHarmless };
    this.byKey.set(key, invariant);
    return invariant;
  }

  private outside(value: Value, depth: number): Invariant {
    const isComparable =
      value.kind === "instruction" && depth < deepestLook && isRepeatable(value) && !this.region.isSealed(value);
    const key = isComparable ? this.keyOf(value, depth + 1) : literalKey(value);
    const stem = stemOf(value, value.type.kind === "pointer" ? "A" : value.type.kind === "integer" ? "n" : "x");
    const own = this.intern(key ?? `#${this.byKey.size}`, value.type, stem, { kind: "host", value });
    const standIn = this.twins && this.twinOf(value);
    if (standIn) this.twins?.push([own, standIn]);
    return standIn ?? own;
  }

  /** The pointers for which another from the same cell stands. From now on, each further one stands for itself. */
  settleTwins(): (readonly [twin: Invariant, standIn: Invariant])[] {
    const { twins = [] } = this;
    this.twins = undefined;
    return twins;
  }

  private twinOf(value: Value): Invariant | undefined {
    const { region, pointerLoads } = this;
    const at = value.kind === "instruction" && value.opcode === "load" ? pointerLoads.indexOf(value) : -1;
    if (at <= 0 || !isStillReadable(region, pointerLoads[at])) return undefined;
    const key = this.addressOf(pointerLoads[at])?.key;
    const first = pointerLoads
      .slice(0, at)
      .find((load) => isStillReadable(region, load) && key !== undefined && this.addressOf(load)?.key === key);
    return first && this.of(first);
  }

  private inside(instruction: Instruction): Invariant | undefined {
    if (this.pinned.has(instruction)) return undefined;
    if (instruction.opcode === "load") return this.cell(instruction);
    if (instruction.opcode === "phi") return this.passedAround(instruction);
    const key = isPure(instruction) ? this.keyOf(instruction, 0) : undefined;
    if (key === undefined) return undefined;
    const values = argumentsOf(instruction);
    const flags = [...instruction.flags].filter((flag) => !poisoning.has(flag));
    return this.intern(key, instruction.type, stemOf(instruction, "v"), {
      kind: "computed",
      operands: values.flatMap((operand) => this.of(operand) ?? []),
      build: (operands) =>
        operationOf(instruction, flags, this.region.facts.layout, (operand) => operands[values.indexOf(operand)]),
      instruction: mayFault(instruction) || mayRaiseFlag(instruction) ? instruction : undefined,
    });
  }

  /** Phis that only pass one value among themselves have that value. It may enter as an earlier copy of a cell. */
  private passedAround(start: Phi): Invariant | undefined {
    const { region } = this;
    const phis = new Set([start]);
    const sources = new Map<Value, Invariant>();
    for (const phi of phis) {
      for (const operand of this.possibleOperands(phi)) {
        const source = region.definition(operand);
        const invariant = source?.opcode === "phi" ? undefined : this.of(operand);
        if (source?.opcode === "phi") phis.add(source);
        else if (invariant) sources.set(operand, invariant);
        else return undefined;
      }
    }
    const reload = [...sources.keys()].map((value) => region.definition(value)).find((each) => each?.opcode === "load");
    const [only] = reload ? [sources.get(reload)] : sources.values();
    const others = [...sources].filter(([, invariant]) => invariant !== only);
    if (!only || !others.every(([value]) => reload && isEarlierCopy(region, value, reload))) return undefined;
    for (const [, copy] of others) this.copies.push([copy, only]);
    return only;
  }

  private keyOf(instruction: Instruction, depth: number): string | undefined {
    const operands: Invariant[] = [];
    for (const operand of instruction.operands) {
      const invariant = this.of(operand, depth);
      if (!invariant) return undefined;
      operands.push(invariant);
    }
    const variety =
      "predicate" in instruction
        ? instruction.predicate
        : "sourceType" in instruction
          ? instruction.sourceType.text
          : "";
    return `${operationKey(instruction.opcode, variety, instruction.type)}(${idsOf(operands)})`;
  }

  private cell(load: Load): Invariant | undefined {
    const address = this.addressOf(load);
    if (!address) return undefined;
    const source = { kind: "cell", pointer: address.pointer, bytes: address.bytes, instruction: load } as const;
    const cell = this.intern(address.key, load.type, stemOf(load.operands[0], "m"), source);
    this.earlierLoads ??= [
      ...earlierLoadsOf(this.region),
      ...this.pointerLoads.filter((other) => isStillReadable(this.region, other)),
    ];
    const earlier = this.earlierLoads.find(
      (other) => other.type === load.type && this.addressOf(other)?.key === address.key,
    );
    const value = earlier && this.of(earlier);
    if (value) this.reloaded.set(cell, value);
    return value ?? cell;
  }

  /** Stands for the start of each iteration's buffer. It is no input: only the addresses of cells may rest on it. */
  buffer(allocation: Instruction): Invariant {
    const key = `buffer ${this.region.facts.rankOf(allocation.parent)} ${allocation.parent.instructions.indexOf(allocation)}`;
    return this.intern(key, allocation.type, "buffer", { kind: "host", value: allocation });
  }

  /** For a load before the region: a test confirms that its cell still holds the value. */
  confirmUnchanged(load: Load): boolean {
    const [address, value] = [this.addressOf(load), this.of(load)];
    if (!address || !value) return false;
    const source = { kind: "cell", pointer: address.pointer, bytes: address.bytes, instruction: load } as const;
    const cell = this.intern(`row ${address.key}`, load.type, "row", source);
    this.reloaded.set(cell, value);
    this.copies.push([value, cell]);
    return true;
  }

  private addressOf(load: Load): { key: string; pointer: Invariant; bytes: bigint } | undefined {
    const address = withoutConstantOffset(load.operands[0], this.region);
    const pointer = this.of(address.pointer);
    return pointer && { key: `load ${load.type.text}(${pointer.id}+${address.bytes})`, pointer, bytes: address.bytes };
  }
}

function isRepeatable(instruction: Instruction): boolean {
  return isPure(instruction) && instruction.opcode !== "freeze";
}

function operationKey(opcode: string, variety: string, type: Type): string {
  return `${opcode} ${variety} ${type.text}`;
}

function literalKey(value: Value): string | undefined {
  if (value.kind === "integer") return `${value.type.text} ${value.value}`;
  return value.kind === "constant" ? `${value.type.text} ${value.text}` : undefined;
}

function idsOf(invariants: readonly Invariant[]): string {
  return invariants.map(({ id }) => id).join();
}
