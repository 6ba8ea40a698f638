/**
 * The part of a table that reads with computed subscripts reach, by interval arithmetic at run time.
 *
 * In `x[at[i][k]*m + j]`, the counter j lies between its loop's bounds and m is known. The interval of `at[i][k]` is
 * either that of its type, which costs nothing, or the least and greatest value that a pass over `at` finds. Such a
 * pass has only the loops that its own term mentions.
 */
import { type Block, i64, sameType, type Value } from "@hedron/ir";
import { Affine, IntegerSet, type Polyhedron, type Variable } from "@hedron/polyhedra";
import {
  addressSumOf,
  arrayNamed,
  arraysReadIn,
  type Evaluation,
  type Expression,
  evaluationsOf,
  type IndirectAccess,
  isCounter,
  isIndirect,
  nodesOf,
  operandsOf,
  type RaggedTest,
  type Read,
  raggedTestOf,
  type Scop,
  scatteredArraysOf,
  tripsOf,
  variablesOfNode,
} from "@hedron/scop";
import { Decline } from "../decline.ts";
import type { Frame } from "../emit/frame.ts";
import { constant, type Integer } from "../emit/integers.ts";
import { defined } from "./definedness.ts";
import { type Extent, extentOf, forEachPoint, type Span, spanOf } from "./extents.ts";
import { boxesOf } from "./footprint.ts";
import { bitsOf, hull, type Interval, ruleFor, typeInterval } from "./interval-rules.ts";
import { always, both, conditionFor, evaluate, isKnownOnEntry } from "./on-entry.ts";

/** A node of a statement. */
interface Part<Root extends Expression = Expression> {
  readonly root: Root;
  readonly evaluation: Evaluation;
  /** Whether an instance evaluates it. */
  readonly condition: Expression;
}

export type LookUp = Part<IndirectAccess>;

function partOf<Root extends Expression>(evaluation: Evaluation, root: Root): Part<Root> {
  return { root, evaluation, condition: conditionFor(root, evaluation) };
}

export function lookUpsOf(scop: Scop, array: string): LookUp[] {
  return evaluationsOf(scop).flatMap((evaluation) =>
    nodesOf(evaluation.predicate, evaluation.value).flatMap((read) =>
      isIndirect(read) && read.array === array && evaluation.role !== "idle" ? partOf(evaluation, read) : [],
    ),
  );
}

/** The arrays that are only looked up, each behind those that a search for its own look-ups would read. */
export function tablesInOrder(scop: Scop): string[] {
  const scattered = scatteredArraysOf(scop);
  const [done, started] = [new Set(scattered), new Set<string>()];
  const visit = (table: string): void => {
    if (done.has(table)) return;
    if (started.has(table)) throw new Decline(`${table} decides where it is read, so it cannot be tested for overlap`);
    started.add(table);
    const read = lookUpsOf(scop, table).flatMap(({ root, condition }) => nodesOf(...root.operands, condition));
    for (const node of read) if (node.kind === "indirectRead" && isTested(node.array)) visit(node.array);
    done.add(table);
  };
  const isTested = (array: string): boolean =>
    scop.assumptions.some((each) => each.kind === "disjoint" && each.arrays.includes(array));
  for (const { name } of scop.arrays) if (isTested(name)) visit(name);
  return [...done].filter((name) => !scattered.includes(name));
}

/** No distance between two addresses is as large. */
const farthest = 1n << 59n;

export class Reach {
  /** Set once a span is known to cover all of memory, so that no test can pass. */
  isUnbounded = false;
  private readonly intervals = new Map<Evaluation | Part, Map<Expression, Interval>>();
  /** The temporaries whose intervals are being worked out. */
  private readonly pending = new Set<string>();

  constructor(
    private readonly frame: Frame,
    private readonly source: "types" | "values",
    private readonly context: Polyhedron,
    private readonly fallback: Block,
  ) {}

  span(lookUp: LookUp, base: Value): Span {
    const { root: read, evaluation } = lookUp;
    const { frame } = this;
    const { integers, kernel } = frame;
    const stated = read.reach && ([integers.affine(read.reach.least), integers.affine(read.reach.greatest)] as const);
    let [least, greatest] = stated && this.source === "types" ? stated : this.bytesOf(lookUp);
    if (stated)
      [least, greatest] = [integers.extremum("max", least, stated[0]), integers.extremum("min", greatest, stated[1])];
    this.isUnbounded ||= least.high <= -farthest && greatest.low >= farthest;
    const low = integers.extremum("max", least, constant(-farthest));
    const last = integers.extremum("max", low, integers.extremum("min", greatest, constant(farthest)));
    const high = integers.add(last, constant(kernel.module.dataLayout.sizeOf(read.type)));
    return spanOf(frame, this.extent(evaluation, []).touched, base, [low, high], this.fallback);
  }

  /** In a loop with bounds from data, a row's start and the place in it go together: the last row may be short. */
  private bytesOf(lookUp: LookUp): Interval {
    const { root, evaluation } = lookUp;
    const place = raggedCounterOf(evaluation);
    if (place === undefined || this.source === "types") return this.intervalOf(root.operands[0], lookUp);
    const { affine, others } = addressSumOf(root);
    const along = Affine.variable(place).times(affine.coefficient(place));
    const terms: Expression[] = [
      ...others,
      ...[along, affine.minus(along)].map((value): Expression => ({ kind: "index", type: i64, value })),
    ];
    const isInRow = (term: Expression): boolean =>
      arraysReadIn(term).length > 0 || countersInMemoryOrder(term).includes(place);
    const [inRow, free] = [true, false].map((wanted) => sumOf(terms.filter((term) => isInRow(term) === wanted)));
    const found = this.search(inRow, lookUp, root);
    if (found === undefined) return this.intervalOf(root.operands[0], lookUp);
    const rest = this.intervalOf(free, lookUp);
    return [this.frame.integers.add(found[0], rest[0]), this.frame.integers.add(found[1], rest[1])];
  }

  private extent({ domain, counters }: Pick<Evaluation, "domain" | "counters">, subscripts: readonly Affine[]): Extent {
    const uses = domain.pieces.map((piece) => ({ domain: piece, counters, subscripts }));
    return extentOf(this.frame, boxesOf(uses, this.context, "loose"), subscripts.length);
  }

  /** Parts that run for all instances of a statement share the intervals of their terms. */
  private intervalOf(node: Expression, part: Part): Interval {
    const scope = part.condition === always ? part.evaluation : part;
    const known = this.intervals.get(scope) ?? new Map<Expression, Interval>();
    this.intervals.set(scope, known);
    const interval = known.get(node) ?? this.derive(node, part);
    known.set(node, interval);
    return interval;
  }

  private derive(node: Expression, part: Part): Interval {
    const { frame } = this;
    if (node.kind === "index") {
      const [{ first, last }] = this.extent(part.evaluation, [node.value]).sides;
      return this.inType(node, [first, last]);
    }
    if (node.kind === "input" || (node.kind === "constant" && /^-?\d+$/.test(node.text))) {
      const value = defined(frame, evaluate(frame, node), this.fallback);
      const only = value.kind === "integer" ? constant(value.value) : frame.integers.from(value, true);
      return [only, only];
    }
    const rule = ruleFor(node);
    const searched = this.source === "values" && !(rule && isSeparable(node)) && this.search(node, part);
    if (searched) return searched;
    if (rule)
      return this.inType(
        node,
        rule(frame, (index) => this.intervalOf(operandsOf(node)[index], part)),
      );
    return (node.kind === "read" && this.ofTemporary(node)) || typeInterval(node);
  }

  /** Around all the values that the region assigns to it. One that depends on itself has only its type's interval. */
  private ofTemporary({ access: { array }, type }: Read): Interval | undefined {
    const { scop } = this.frame.kernel;
    const writers = evaluationsOf(scop).filter(({ role, write }) => role === "statement" && write?.array === array);
    const isPlain = writers.length > 0 && writers.every(({ value }) => sameType(value.type, type));
    if (!isPlain || arrayNamed(scop, array).storage.kind !== "temporary" || this.pending.has(array)) return undefined;
    this.pending.add(array);
    const ends = writers.flatMap((writer) => this.intervalOf(writer.value, partOf(writer, writer.value)));
    this.pending.delete(array);
    return hull(this.frame, ends);
  }

  /** The interval, unless the operation may wrap around. */
  private inType(node: Expression, [least, greatest]: Interval): Interval {
    const { writer, integers } = this.frame;
    const [bottom, top] = typeInterval(node);
    const fits = writer.all([integers.atMost(bottom, least), integers.atMost(greatest, top)]);
    const chosen = (own: Integer, other: Integer): Integer =>
      integers.narrowed(integers.select(fits, own, other), bottom.low, top.high);
    return [chosen(least, bottom), chosen(greatest, top)];
  }

  /** The extremes of the node over the instances that evaluate it, if the guard can do so too. Without any, zero. */
  private search(node: Expression, part: Part, evaluatedWith = node): Interval | undefined {
    const { root, evaluation, condition: isRead } = part;
    const { frame } = this;
    const { writer, integers, kernel } = frame;
    const condition = isKnownOnEntry(kernel.scop, isRead)
      ? both(isRead, conditionFor(evaluatedWith, { value: root }))
      : conditionFor(evaluatedWith, evaluation);
    if (bitsOf(node) > 64n || ![node, condition].every((part) => isKnownOnEntry(kernel.scop, part))) return undefined;
    const row = raggedTestOf(condition);
    const place = row?.position.variables().find(isCounter);
    const mentioned = countersInMemoryOrder(node, condition);
    if (!row && mentioned.some((name) => name === raggedCounterOf(evaluation))) return undefined;
    const counters = [...mentioned.filter((name) => name !== place), ...mentioned.filter((name) => name === place)];
    const test = row && place ? (row.rest ?? always) : condition;
    const [bottom, top] = typeInterval(node);
    const type = node.type.kind === "integer" ? node.type : i64;
    const [least, greatest] = [top, bottom].map((initial) => writer.cell(integers.wrapped(initial, type)));
    const visit = (): void => {
      const value = evaluate(frame, node);
      least.set(writer.intrinsic("llvm.smin", [least.get(), value]));
      greatest.set(writer.intrinsic("llvm.smax", [greatest.get(), value]));
    };
    const points = evaluation.domain.project(evaluation.counters.filter((name) => !counters.includes(name)));
    for (const piece of points.pieces) {
      const box = this.extent({ domain: IntegerSet.of(piece), counters }, counters.map(Affine.variable));
      const visitIfEvaluated = (): void =>
        writer.when(integers.allHold(piece.constraints), () =>
          test === always ? visit() : writer.when(evaluate(frame, test), visit),
        );
      if (row && place) this.forEachInRows(box, counters, piece, row, visitIfEvaluated);
      else forEachPoint(frame, box, counters, visitIfEvaluated, { properties: [] });
    }
    const [low, high] = [least, greatest].map((cell) => integers.from(defined(frame, cell.get(), this.fallback), true));
    const isFound = integers.atMost(low, high);
    return [integers.select(isFound, low, constant(0)), integers.select(isFound, high, constant(0))];
  }

  /** The last counter runs only to the end of its row. */
  private forEachInRows(
    { touched, sides }: Extent,
    counters: readonly Variable[],
    points: Polyhedron,
    row: RaggedTest,
    visit: () => void,
  ): void {
    const { frame } = this;
    const { writer, integers } = frame;
    const [place, side] = [counters[counters.length - 1], sides[sides.length - 1]];
    const visitRow = (): void => {
      const trips = integers.from(defined(frame, evaluate(frame, tripsOf(row)), this.fallback), true);
      const end = integers.subtract(trips, integers.affine(row.position.minus(Affine.variable(place)).plus(1)));
      const last = integers.extremum(
        "max",
        integers.extremum("min", side.last, end),
        integers.subtract(side.first, constant(1)),
      );
      forEachPoint(frame, { touched, sides: [{ ...side, last }] }, [place], visit, { properties: [] });
    };
    forEachPoint(frame, { touched, sides: sides.slice(0, -1) }, counters.slice(0, -1), () =>
      writer.when(integers.within(points.project([place])), visitRow),
    );
  }
}

function raggedCounterOf({ predicate }: Evaluation): Variable | undefined {
  return raggedTestOf(predicate)?.position.variables().find(isCounter);
}

function sumOf(terms: readonly Expression[]): Expression {
  const zero: Expression = { kind: "constant", type: i64, text: "0" };
  return terms.reduce((a, b) => ({ kind: "operation", type: i64, opcode: "add", flags: [], operands: [a, b] }), zero);
}

/** Whether the operands' intervals lose nothing: no two of them come from data at the same points. */
function isSeparable(node: Expression): boolean {
  const loops = operandsOf(node)
    .filter((operand) => arraysReadIn(operand).length > 0)
    .map((operand) => `${countersInMemoryOrder(operand).sort()}`);
  return (
    node.kind === "operation" && /^(add|sub|mul|shl|or|sext)$/.test(node.opcode) && new Set(loops).size === loops.length
  );
}

/** The counters that the expressions mention, with that of a read's last subscript innermost. */
function countersInMemoryOrder(...roots: readonly Expression[]): Variable[] {
  const nodes = nodesOf(...roots);
  const inOrder = [...nodes.filter(({ kind }) => kind === "read"), ...nodes].flatMap(variablesOfNode);
  return [...new Set(inOrder.filter(isCounter))];
}
