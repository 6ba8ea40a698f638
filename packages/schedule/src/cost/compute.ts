import { type Access, accessKey, type BandMember, type Statement } from "@hedron/scop";
import { accessesOf, bodyOf, mayReassociate } from "../accesses.ts";
import { widthOfBand } from "../bounds.ts";
import { memo } from "../memo.ts";
import { bodyCost, type Motion } from "./body.ts";
import { readsOnlyAhead, recurrenceLatency } from "./latency.ts";
import { type CostModel, type Direction, moves } from "./model.ts";
import { type Box, directionOf, leavesOf, type Nest, type Step } from "./nest.ts";
import { widestBits } from "./operations.ts";
import { gainWithinSum } from "./unrolled-sums.ts";

/** The cycles that the nest takes if all its data is in the first cache. */
export function computeCycles(model: CostModel, nest: Nest): number {
  return model.hasThreads ? memo(known, nest, () => cyclesOf(model, nest)) : cyclesOf(model, nest);
}

/** Sharing the work among threads asks again about the parts of a nest. */
const known = new WeakMap<Nest, number>();

function cyclesOf(model: CostModel, nest: Nest): number {
  if (nest.loop && !nest.children.some(hasLoop)) return loopCycles(model, leavesOf(nest), nest.loop);
  if (nest.children.length === 0) return loopCycles(model, [nest], undefined);
  return nest.children.reduce((sum, child) => sum + computeCycles(model, child), 0);
}

function hasLoop(nest: Nest): boolean {
  return nest.loop !== undefined || nest.children.some(hasLoop);
}

/** A statement in its innermost loop. */
interface Run {
  readonly statement: Statement;
  readonly motion: Motion;
  readonly iterations: number;
  readonly trips: number;
  /** Executions of the loop for which its registers are set up once. */
  readonly rounds: number;
  /** Each execution of the loop needs the results of the one before. */
  readonly followsLast: boolean;
}

const loopEntry = 4;
const vectorLoopEntry = 12;
const loopBranch = 0.3;
/** Instructions in flight: chains that are shorter than this overlap with the next execution of their loop. */
const window = 100;

function loopCycles(model: CostModel, leaves: readonly Nest[], loop: BandMember | undefined): number {
  const runs = leaves.map((leaf) => runOf(model, leaf, loop));
  const looped = runs.filter(({ motion }) => motion.inner);
  const once = runs.filter(({ motion }) => !motion.inner);
  const straight = once.reduce(
    (sum, run) => sum + run.iterations * (bodyCost(model, run.statement, run.motion).cycles + 1),
    0,
  );
  if (loop === undefined || looped.length === 0) return straight;
  const scalar = cyclesAsWritten(model, looped, loop);
  return straight + Math.min(scalar, cyclesIfLlvmVectorizes(model, looped, loop, scalar));
}

function runOf(model: CostModel, leaf: Nest, loop: BandMember | undefined): Run {
  const [box] = leaf.boxes;
  const step = box.steps.find(({ member }) => member === loop);
  const held = box.steps.findIndex(({ member }) => member?.holdsWrite);
  const motion: Motion = {
    inner: step && directionOf(box, step),
    points: (box.jam?.steps ?? []).map((point) => ({ direction: directionOf(box, point), size: point.trips })),
    lanes: box.jam?.lanes ?? 1,
    registerBits: model.machine.tileBits,
    packed: box.packed,
    inRegisters: leaf.reusable,
    holdsWrite: held >= 0,
  };
  const rounds = held < 0 ? 1 : box.steps.slice(held, -1).reduce((count, { trips }) => count * trips, 1);
  const followsLast = rounds > 1 || box.steps.at(-2)?.member?.independent === false;
  const iterations = model.sizes.shapeOf(box.statement).instances / usefulPoints(model, box);
  const widest =
    step && isInBand(box, step)
      ? fillOf(model, box) * model.sizes.shapeOf(box.statement).spans[step.counter]
      : Infinity;
  return {
    statement: box.statement,
    motion,
    iterations,
    trips: Math.min(step?.trips ?? 1, Math.max(1, widest)),
    rounds,
    followsLast,
  };
}

/** The share of the domain in the box around it. */
function fillOf(model: CostModel, { statement }: Box): number {
  const { instances, spans } = model.sizes.shapeOf(statement);
  return instances / spans.reduce((volume, span) => volume * span, 1);
}

function isInBand({ statement }: Box, step: Step | undefined): boolean {
  return step !== undefined && widthOfBand(statement, step.counter) !== undefined;
}

/** The two edges of a band cost about this many full steps for each point of the tile. */
const bandEdgeFactor = 4;

/** Of the points of a register tile, how many lie in the domain on average. A slanted edge wastes half a tile more. */
function usefulPoints(model: CostModel, box: Box): number {
  const { spans } = model.sizes.shapeOf(box.statement);
  const fill = fillOf(model, box);
  const edgeShare = fill >= 0.8 ? 0 : isInBand(box, box.steps.at(-1)) ? bandEdgeFactor / fill : 1;
  return (box.jam?.steps ?? []).reduce((points, { counter, trips }) => {
    if (counter < 0) return points;
    return (points * box.extents[counter]) / (1 + (edgeShare * trips) / spans[counter]);
  }, 1);
}

function cyclesAsWritten(model: CostModel, runs: readonly Run[], loop: BandMember): number {
  const { iterations, trips, motion } = runs.reduce((a, b) => (b.iterations > a.iterations ? b : a));
  let [busy, instructions] = [iterations * loopBranch, 0];
  let entry = motion.points.length > 0 ? vectorLoopEntry : loopEntry;
  for (const run of runs) {
    const cost = bodyCost(model, run.statement, run.motion);
    busy +=
      (run.iterations * cost.cycles) /
      (run.motion.points.length === 0 && isOrderFree(run) ? gainWithinSum(run.statement) : 1);
    instructions += cost.instructions;
    entry += cost.setup / run.rounds;
  }
  const overlap = runs.some(({ followsLast }) => followsLast) ? 1 : Math.max(1, window / (trips * (instructions + 2)));
  const waiting = loop.independent ? 0 : (iterations * recurrenceLatency(runs)) / overlap;
  return Math.max(busy, waiting) + Math.min(busy, waiting) / 10 + (iterations / trips) * entry;
}

function isOrderFree({ statement, motion }: Run): boolean {
  return (
    !moves(statement.write, motion.inner ?? []) &&
    (statement.reduction !== undefined || mayReassociate(statement.value))
  );
}

/** LLVM takes an innermost loop whose only dependences are reads ahead or sums that it may reorder, and whose lanes are adjacent. */
function cyclesIfLlvmVectorizes(model: CostModel, runs: readonly Run[], loop: BandMember, scalar: number): number {
  const setsErrno = ({ statement }: Run): boolean =>
    bodyOf(statement).some((node) => node.kind === "call" && node.effect === "errno");
  if (
    runs[0].motion.points.length > 0 ||
    runs.some(setsErrno) ||
    !(loop.independent || runs.every(isOrderFree) || readsOnlyAhead(runs))
  )
    return scalar;

  const registerBits = model.machine.tileBits;
  const lanes = Math.floor(registerBits / Math.max(...runs.map(({ statement }) => widestBits(statement))));
  const { iterations, trips } = runs.reduce((a, b) => (b.iterations > a.iterations ? b : a));
  if (lanes < 2 || trips < lanes) return scalar;
  const writesPairs = areWrittenInPairs(model, runs);
  let vector = (iterations / trips) * vectorLoopEntry;
  for (const { statement, motion, iterations: count } of runs) {
    const inner = motion.inner ?? [];
    const points = [{ direction: inner, size: lanes }];
    const paired = writesPairs ? accessesOf(statement).filter((access) => stepsByTwo(model, access, inner)) : [];
    const packed = new Set([...motion.packed, ...paired.map(accessKey)]);
    const cost = bodyCost(model, statement, {
      ...motion,
      inner,
      points,
      lanes,
      registerBits,
      packed,
      holdsWrite: true,
    });
    if (cost.hasScalarLanes) return scalar;
    vector += (count / lanes) * (cost.cycles + paired.length * shuffleCycles);
  }
  const leftOver = lanes / 2 / trips;
  return vector + leftOver * scalar;
}

const shuffleCycles = 0.5;

function stepsByTwo(model: CostModel, access: Access, inner: Direction): boolean {
  return model.stepBytes(access, inner) === 2 * model.array(access.array).cellBytes;
}

/** LLVM moves both parts of complex numbers in whole vectors and shuffles them apart, if the stores leave no gaps. */
function areWrittenInPairs(model: CostModel, runs: readonly Run[]): boolean {
  const cells = runs.flatMap(({ statement: { write }, motion }) =>
    stepsByTwo(model, write, motion.inner ?? []) ? write : [],
  );
  const follows = (a: Access, b: Access): boolean =>
    a.array === b.array &&
    a.subscripts.every((value, d) => value.equals(b.subscripts[d].plus(d === a.subscripts.length - 1 ? 1 : 0)));
  return cells.length > 0 && cells.every((a) => cells.some((b) => follows(a, b) || follows(b, a)));
}
