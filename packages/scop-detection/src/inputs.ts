/** Turns the invariants that a model uses into its inputs and parameters, in an order in which they can be computed. */
import type { Instruction } from "@hedron/ir";
import { Affine, equal, IntegerSet, type Variable } from "@hedron/polyhedra";
import { type Expression, type Input, isCounter, type Parameter, type RowRange } from "@hedron/scop";
import { dependenciesOf, type Invariant, type RowEnds } from "./evolution/invariants.ts";
import type { Arrays } from "./memory/arrays.ts";
import { asObstacle } from "./memory/buffer-arrays.ts";
import { readableBytes } from "./memory/pointers.ts";
import { liesInContainer, rowRangeOf } from "./memory/row-lengths.ts";
import type { Modelling } from "./modelling.ts";
import { mayRaiseFlag } from "./regions/effects.ts";
import { Declined } from "./rejection.ts";
import type { DataFlow } from "./statements/data-flow.ts";

/** These instructions were taken for invariant but cannot be hoisted. Modelling starts again with them left in place. */
export class NotHoistable extends Error {
  constructor(
    readonly instructions: readonly Instruction[],
    /** What to tell the user if a bound or a check then turns out to depend on data. */
    readonly explanation?: Declined,
  ) {
    super("an invariant cannot be hoisted");
  }
}

/** These report even a load that cannot fault, if it races or its variable is out of scope. */
const watchingLoads = ["sanitize_thread", "sanitize_address", "sanitize_hwaddress"];

export class Inputs {
  readonly inputs: Input[] = [];
  readonly parameters: Parameter[] = [];
  private readonly added = new Set<Invariant>();
  private readonly instances = new Map<Invariant, Instruction[]>();
  private readonly readiness = new Map<Invariant, number>();

  constructor(
    private readonly modelling: Modelling,
    private readonly flow: DataFlow,
    private readonly arrays: Arrays,
  ) {}

  /**
   * Adds the cells that were taken for invariant, also those that cancelled out of the model: that they did rests
   * on their being left alone.
   */
  addCells(): void {
    const { invariants, parameters } = this.modelling;
    // These come first: nothing may be loaded through a stand-in before its test.
    for (const [twin, standIn] of invariants.settleTwins())
      this.addParameter(parameters.assumeEqual(twin, standIn, "a size or pointer is unchanged"));
    for (const [cell, earlier] of invariants.reloaded) {
      if (this.instancesOf(cell).length > 0) parameters.assumeEqual(cell, earlier, "a size or pointer is unchanged");
    }
    for (const [copy, content] of invariants.copies)
      parameters.assumeEqual(copy, content, "a size or pointer is unchanged");
    const relied = new Set(invariants.allNamed());
    for (const invariant of relied) for (const operand of dependenciesOf(invariant)) relied.add(operand);
    for (const cell of relied)
      if ((cell.source.kind === "cell" || cell.source.kind === "rowLength") && this.instancesOf(cell).length > 0)
        this.add(cell);
  }

  addParameter(name: string): void {
    const parameter = this.modelling.parameters.get(name);
    if (!parameter) throw new Error(`${name} is not a parameter`);
    this.addNamed(name);
    if (!this.parameters.includes(parameter)) this.parameters.push(parameter);
  }

  addNamed(name: string): void {
    this.add(this.modelling.invariants.named(name));
  }

  private add(invariant: Invariant): void {
    if (this.added.has(invariant)) return;
    this.added.add(invariant);
    const { invariants } = this.modelling;
    const { source, type } = invariant;
    if (source.kind === "host") {
      const allocation = this.modelling.region.definition(source.value);
      if (allocation) throw asObstacle(allocation);
      this.inputs.push({ name: invariants.nameOf(invariant), type, source });
      return;
    }
    if (source.kind === "rowLength") {
      const rows = this.rowsOf(invariant, source.pairs);
      this.inputs.push({ name: invariants.nameOf(invariant), type, source: { kind: "rowLength", rows } });
      return;
    }
    const when = this.whenSafe(invariant);
    if (this.isRisky(invariant)) this.requireCurrent(dependenciesOf(invariant), this.instancesOf(invariant));
    for (const name of when.variables()) this.addParameter(name);
    const operands = dependenciesOf(invariant).map((operand) => {
      const expression = invariants.expressionOf(operand);
      if (expression.kind === "input" || source.kind === "cell") this.add(operand);
      return expression;
    });
    let value: Expression;
    if (source.kind === "computed") value = source.build(operands);
    else {
      const access = this.arrays.addCell(invariant, source.instruction, source.pointer, source.bytes);
      const instances = this.instancesOf(invariant);
      if (!access) throw new NotHoistable(instances, new Declined("size-overwritten", instances[0]));
      value = { kind: "read", type, access, origin: source.instruction };
    }
    this.inputs.push({ name: invariants.nameOf(invariant), type, source: { kind: "computed", value, when } });
  }

  /**
   * The guard computes its inputs before it can test for overlap. So what `users` follow or divide by must not come
   * from a cell that the region may have set by then: until then it might hold anything.
   */
  private requireCurrent(operands: readonly Invariant[], [user]: readonly Instruction[]): void {
    const { flow, arrays } = this;
    const { region } = this.modelling;
    const sources = new Set(operands);
    for (const invariant of sources) {
      for (const operand of dependenciesOf(invariant)) sources.add(operand);
      const loads = this.instancesOf(invariant).filter((load) => user && flow.orderOf(load) <= flow.orderOf(user));
      if (invariant.source.kind !== "cell" || loads.length === 0) continue;
      const [nest] = region.loopsAround(region.loopOf(user.parent));
      const comesFirst = (store: Instruction): boolean =>
        loads.some((load) => flow.orderOf(store) < flow.orderOf(load)) ||
        (store.operands[0].type.kind === "pointer" && store.opcode === "store" && !!nest?.contains(store.parent));
      if (arrays.storesThatMayReach(invariant.source.pointer, loads).some(comesFirst))
        throw new Declined("size-overwritten", loads[0]);
    }
  }

  private rowsOf(length: Invariant, pairs: readonly RowEnds[]): RowRange[] {
    const { region, control } = this.modelling;
    const writes = this.flow.allReferences().filter((reference) => reference.writes);
    const live = pairs.filter(({ end }) => control.isLive(end.parent));
    const isLate = this.isLate(this.readyAt(length));
    const loads = pairs.map(({ end }) => end);
    if (this.flow.scatters.length > 0) throw new Declined("scatter", this.flow.scatters[0]);
    const ranges = live.map((ends) => {
      const { end } = ends;
      const range = rowRangeOf(this.modelling, ends, writes, isLate);
      if (!range || this.followsOpenCheck(end, live[0].end)) throw new NotHoistable(loads);
      // A check that fails at one row keeps the original from the later ones, which then need not exist.
      const [nest] = region.loopsAround(region.loopOf(end.parent));
      const check = this.openChecks(isLate).find(({ parent }) => nest.contains(parent));
      if (check && !liesInContainer(this.modelling, range))
        throw new NotHoistable(loads, new Declined("unchecked-row", check));
      return range;
    });
    if (ranges.length === 0) throw new NotHoistable(loads);
    for (const { table, offset, count, when } of ranges) {
      this.addNamed(table);
      this.requireCurrent([this.modelling.invariants.named(table)], loads);
      for (const name of [offset, count, when].flatMap((part) => part.variables())) this.addParameter(name);
    }
    return ranges;
  }

  /** Tells the parameters that are not known before a place in the region. */
  private isLate(order: number): (name: Variable) => boolean {
    return (name) => !isCounter(name) && this.readyAt(this.modelling.invariants.named(name)) >= order;
  }

  /** The live instructions that compute the value, in program order. */
  private instancesOf(invariant: Invariant): Instruction[] {
    const { invariants } = this.modelling;
    if (invariant.source.kind === "rowLength") {
      return invariant.source.pairs.map(({ end }) => end).filter(({ parent }) => this.modelling.control.isLive(parent));
    }
    const standIn = invariants.reloaded.get(invariant) ?? invariant;
    const found =
      this.instances.get(invariant) ??
      this.flow.instructions.filter((other) => other.opcode !== "phi" && invariants.alreadyFound(other) === standIn);
    this.instances.set(invariant, found);
    return found;
  }

  private isRisky(invariant: Invariant): boolean {
    const { source } = invariant;
    if (source.kind === "rowLength") return true;
    if (source.kind !== "cell") return source.kind === "computed" && source.instruction !== undefined;
    const { layout, fn } = this.modelling.region.facts;
    const host = source.pointer.source;
    const maySpeculate = !watchingLoads.some((sanitizer) => fn.attributes.has(sanitizer));
    const readable = host.kind === "host" && maySpeculate ? readableBytes(host.value, layout) : 0n;
    const isInside = source.bytes >= 0n && source.bytes + BigInt(layout.storeSizeOf(invariant.type)) <= readable;
    return !isInside && !this.modelling.invariants.reloaded.has(invariant);
  }

  /** The instances that run whatever the data. */
  private witnessesOf(invariant: Invariant): Instruction[] {
    return this.instancesOf(invariant).filter(({ parent }) => !this.modelling.control.reachOf(parent).guarded);
  }

  /** The place in the region from which on the value can be had without risk. */
  private readyAt(invariant: Invariant): number {
    const { source } = invariant;
    const { surveys } = this.modelling.region.facts.obligations;
    if (source.kind === "host" && surveys.some(({ result }) => result === source.value))
      return Number.POSITIVE_INFINITY;
    let ready = this.readiness.get(invariant);
    if (ready === undefined) {
      const own = this.isRisky(invariant)
        ? Math.min(...this.witnessesOf(invariant).map((witness) => this.flow.orderOf(witness)))
        : -1;
      ready = Math.max(own, ...dependenciesOf(invariant).map((operand) => this.readyAt(operand)));
      this.readiness.set(invariant, ready);
    }
    return ready;
  }

  /** The values of earlier parameters for which the original is sure to compute the invariant. */
  private whenSafe(invariant: Invariant): IntegerSet {
    if (!this.isRisky(invariant)) return IntegerSet.universe;
    const { control, invariants, premises } = this.modelling;
    const instances = this.instancesOf(invariant);
    const [first, ...others] = this.witnessesOf(invariant);
    if (!first || this.readyAt(invariant) > this.flow.orderOf(first) || this.followsOpenCheck(first, first)) {
      const origin = "instruction" in invariant.source ? invariant.source.instruction : undefined;
      // Arithmetic under conditions on data is common, and each attempt at the model should not find just one.
      const isAlike = (other: Instruction): boolean =>
        origin !== undefined && mayRaiseFlag(origin) && mayRaiseFlag(other) && !!control.reachOf(other.parent).guarded;
      throw new NotHoistable([...(origin ? [origin] : []), ...instances, ...this.flow.instructions.filter(isAlike)]);
    }
    const isLate = this.isLate(this.flow.orderOf(first));
    // A later instance may hang on a branch on a value that is not known yet.
    const isIndependent = ({ parent }: Instruction): boolean =>
      [...control.reachOf(parent).domain.variables(), ...premises.known.variables()].every(
        (name) => !isLate(name) || invariants.named(name) === invariant,
      );
    const when = [first, ...others.filter((other) => isIndependent(other) && !this.followsOpenCheck(other, first))]
      .map((witness) => this.whenRun(witness, isLate))
      .reduce((all, part) => all.union(part))
      .coalesce()
      .gist(premises.context.shadow(premises.context.variables().filter(isLate)));
    try {
      for (const { parent } of instances) {
        premises.exclude(control.reachOf(parent).domain.subtract(when), "a size or pointer is read before the nest");
      }
    } catch (error) {
      throw error instanceof Declined ? new NotHoistable(instances) : error;
    }
    return when;
  }

  /** The checks of which the parameters known so far do not tell that they pass. */
  private openChecks(isLate: (name: Variable) => boolean): Instruction[] {
    const { checks } = this.modelling.control;
    return checks.filter(({ parameters }) => parameters?.some(isLate) ?? true).map(({ branch }) => branch);
  }

  /** Whether a check that is open at `place` may keep the instruction from running. */
  private followsOpenCheck(instruction: Instruction, place: Instruction): boolean {
    const open = this.openChecks(this.isLate(this.flow.orderOf(place)));
    return open.some((branch) => this.flow.orderOf(branch) < this.flow.orderOf(instruction));
  }

  /** Where the instruction runs at least once. A loop whose end is not known yet counts with its first iteration. */
  private whenRun({ parent }: Instruction, isLate: (name: Variable) => boolean): IntegerSet {
    const { region, control, premises } = this.modelling;
    let sure = control.reachOf(parent).domain.intersect(premises.known);
    for (const loop of region.loopsAround(region.loopOf(parent))) {
      const last = control.rangeOf(loop)?.last ?? [];
      const mayEndEarly =
        last.some(({ where, value }) => [...where.variables(), ...value.variables()].some(isLate)) ||
        this.openChecks(isLate).some((branch) => loop.contains(branch.parent));
      if (!mayEndEarly) continue;
      const count = Affine.variable(region.counterOf(loop));
      const first = control.firstCountOf(loop)?.pieces ?? [];
      sure = sure.intersect(
        IntegerSet.of(...first.map(({ where, value }) => where.and(equal(count, value.asAffine ?? 0)))),
      );
    }
    return sure.project(sure.variables().filter((name) => isCounter(name) || isLate(name)));
  }
}
