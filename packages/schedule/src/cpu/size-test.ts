import { Affine } from "@hedron/polyhedra";
import {
  type Assumption,
  affineFormula,
  type BandMember,
  counter,
  countersOf,
  depthOf,
  type Formula,
  type ScheduleTree,
  type Statement,
  sharedDepth,
  type Test,
} from "@hedron/scop";
import { accessesOf } from "../analysis/accesses.ts";
import { spanOver, widthOfBand } from "../analysis/bounds.ts";
import { counterValue } from "../analysis/rows.ts";
import { type Box, leavesOf, nestOf } from "../planner/workload/boxes.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { leastLengths, scatteredAccesses } from "./least-lengths.ts";
import { machineOf } from "./machine.ts";

/** Below this many instances, the run-time tests and the set-up of tiles cost more than the new order gains. */
const leastInstances = 4096;

/**
 * Sends small and very thin problems to the original loops. `speedup` is that of the arithmetic on one thread. An order
 * without any also needs several times the data that the second cache holds, or enough work for threads.
 */
export function sizeAssumption(
  problem: Problem,
  statements: readonly Statement[],
  tree: ScheduleTree,
  speedup: number,
): Assumption {
  const instances = ({ statement }: Box): number => problem.sizes.shapeOf(statement).instances;
  const boxes = leavesOf(nestOf(problem, statements, tree)).map(({ boxes: [box] }) => box);
  const heaviestOf = (some: readonly Box[]): Box[] => {
    const most = Math.max(...some.map(instances));
    return some.filter((box) => instances(box) > most / 4);
  };
  // However large they are, loops that run as in the source cannot make up for a tile that is mostly empty.
  const reordered = heaviestOf(boxes).filter((box) => !keepsSourceOrder(box));
  const heavy = reordered.length > 0 ? reordered : heaviestOf(boxes);
  // The statements of one loop all wait for a vector that is put together lane by lane.
  const slowest = (box: Box): Box =>
    heavy.find((other) => innermost(other) === innermost(box) && scatteredAccesses(problem, other).length > 0) ?? box;
  // Of the statements that run together in the source, any can lose more than the others gain.
  const tests = heavy.map((box): Test => {
    const inLoop = heavy.filter((other) => runTogether(box.statement, other.statement));
    return {
      kind: "all",
      operands: distinct(inLoop.flatMap((each) => conditionsOn(problem, slowest(each), boxes, speedup))),
    };
  });
  return {
    kind: "holds",
    reason: "the loops are long enough to gain",
    test: { kind: "any", operands: distinct(tests) },
  };
}

function runTogether(a: Statement, b: Statement): boolean {
  return sharedDepth(a, b) === depthOf(a) && a.domain.key === b.domain.key;
}

function keepsSourceOrder({ jam, steps }: Box): boolean {
  return (
    jam === undefined &&
    steps.every(
      ({ stride, counter, member }, d) => stride === 1 && !member?.threads && counter > (steps[d - 1]?.counter ?? -1),
    )
  );
}

function innermost({ steps }: Box): BandMember | undefined {
  return steps.at(-1)?.member;
}

/** For each counter of a statement, the number of its values, if a formula bounds it. */
type Spans = readonly (Formula | undefined)[];

function conditionsOn(problem: Problem, box: Box, all: readonly Box[], speedup: number): Test[] {
  const spans = countersOf(box.statement).map((_, depth) => spanOver(box.statement, counterValue(depth)));
  const volume: Formula = { kind: "product", operands: spans.filter((span) => span !== undefined) };
  const lengths = leastLengths(problem, box, speedup).flatMap(({ counter, least }) =>
    // The cost model has weighed a constant length already.
    isConstant(spans[counter]) ? [] : atLeast(least, spans[counter]),
  );
  return [
    ...atLeast(leastInstances, volume),
    ...lengths,
    ...paysForCopy(box, spans),
    ...paysForScan(box, all, spans),
    ...outgrowsEdges(problem, box),
    ...gainsOtherwise(problem, box, spans, speedup),
  ];
}

/** Each step of the sum copies a whole panel's width, however few results use it. */
function paysForCopy({ packed, jam }: Box, spans: Spans): Test[] {
  const points = packed.size > 0 ? (jam?.steps ?? []) : [];
  if (points.length !== 2 || points.every(({ counter }) => isConstant(spans[counter]))) return [];
  const results: Formula = { kind: "product", operands: points.flatMap(({ counter }) => spans[counter] ?? []) };
  return atLeast(2 * points[1].trips, results);
}

/** If a serial loop goes through the sums afterwards, as in a search for the least, only long sums leave a gain. */
function paysForScan({ statement, steps, jam }: Box, all: readonly Box[], spans: Spans): Test[] {
  const [sum, lanes] = [steps.at(-1), jam?.steps.at(-1)];
  const scans = (other: Box): boolean =>
    other.jam === undefined &&
    innermost(other)?.independent === false &&
    accessesOf(other.statement)
      .slice(1)
      .some(({ array }) => array === statement.write.array);
  if (!sum?.member?.holdsWrite || lanes === undefined || isConstant(spans[sum.counter]) || !all.some(scans)) return [];
  const row: Formula = { kind: "product", operands: [sum, lanes].flatMap(({ counter }) => spans[counter] ?? []) };
  return [...atLeast(shortestScannedSum, spans[sum.counter]), ...atLeast(16 * shortestScannedSum, row)];
}

const shortestScannedSum = 6;

/** Along a band, a tile's points start and end at different steps. Those steps run under masks, or point by point. */
function outgrowsEdges(problem: Problem, box: Box): Test[] {
  const { statement, steps, jam } = box;
  const inner = steps.at(-1);
  const width = inner && jam && widthOfBand(statement, inner.counter);
  const points = Math.max(...(jam?.steps ?? []).map(({ trips }) => trips));
  const lanes = jam?.lanes ?? 1;
  const least = points * (lanes === 1 ? 4 : scatteredAccesses(problem, box).length > 0 ? 2.5 : 3 / lanes);
  return isConstant(width) ? [] : atLeast(least, width);
}

/** An order that computes no faster must save traffic, or start threads. */
function gainsOtherwise(problem: Problem, box: Box, spans: Spans, speedup: number): Test[] {
  // Where no chain waits, transposing in registers beats scalar code only on data that come from memory.
  const onlyTransposes = box.steps.at(-1)?.member?.independent && scatteredAccesses(problem, box).length > 0;
  if (speedup > 1 && !onlyTransposes) return [];
  const [, second, last] = machineOf(problem).caches;
  // A tile of rows by vectors saves loads at any size; other tiles must first earn back their edges.
  const leastBytes = onlyTransposes ? 2 * last.bytes : (box.jam?.steps.length === 2 ? 1 : 4) * second.bytes;
  const outgrowsCache = atLeast(leastBytes, bytesTouched(problem, box.statement, spans));
  const startsThreads = box.steps.flatMap(({ member }) => member?.threads?.when ?? []);
  return [{ kind: "any", operands: [...outgrowsCache, ...startsThreads] }];
}

function atLeast(least: number, right: Formula | undefined): Test[] {
  return right && least > 1 ? [{ kind: "atMost", left: affineFormula(Affine.constant(Math.ceil(least))), right }] : [];
}

function isConstant(span: Formula | undefined): boolean {
  return span?.kind === "affine" && span.value.isConstant;
}

function bytesTouched(problem: Problem, statement: Statement, spans: Spans): Formula {
  const byArray = new Map(accessesOf(statement).map((access) => [access.array, access]));
  const operands = [...byArray].map(([array, { subscripts }]): Formula => {
    const sides = spans.flatMap((span, depth) =>
      span && subscripts.some((value) => value.mentions(counter(depth))) ? [span] : [],
    );
    return { kind: "product", operands: [affineFormula(Affine.constant(problem.array(array).cellBytes)), ...sides] };
  });
  return { kind: "sum", operands };
}

function distinct(tests: readonly Test[]): Test[] {
  const keyOf = (test: Test): string =>
    JSON.stringify(test, (_, value: unknown) => (value instanceof Affine ? value.key : value));
  return [...new Map(tests.map((test) => [keyOf(test), test])).values()];
}
