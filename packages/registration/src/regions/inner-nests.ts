/**
 * A failed test sends a whole region to its original loops, although most of its nests may not need that test: the
 * two passes of a separable filter do not mind that the input of the first is the output of the second. Where such a
 * failure is likely, the nests among the original loops get versions and guards of their own.
 */
import {
  arrayNamed,
  depthOf,
  forecastsOf,
  readsOf,
  type Scop,
  type Statement,
  scatteredArraysOf,
  sharedDepth,
} from "@hedron/scop";
import type { DetectedScop } from "@hedron/scop-detection";
import { spending } from "./budget.ts";
import { Region } from "./region.ts";
import type { ScopState } from "./scop-pass.ts";

/** Code that may never run must gain this much at some size. */
const leastGain = 2;

/** Other passes print, write files or are the user's, and see a region once. */
const repeatablePasses =
  /^(hedron-(normalize|offload)|polly-(detect|prune-unprofitable|simplify|optree|delicm|opt-isl|codegen.*))$/;

/**
 * The models for calls that a regenerated region declines, each taken through the same passes: the region itself for
 * other strides, or else the nests inside it.
 */
export function regionsBehind(outer: Region): Region[] {
  const { detected, context, family, history, state } = outer;
  if (!history.every(([name]) => repeatablePasses.test(name))) return [];
  if (state.passesGuard) return [];
  const search = (): DetectedScop[] => {
    if (detected.special) return forOtherStrides(detected);
    const isWanted = gainsEnough(state) && hasDoubtfulTest(detected.scop);
    return isWanted ? withFewerTests(detected, overlapTests(detected.scop).length) : [];
  };
  const options = { ...context.options, "hedron-tuning-log": "" };
  return spending([family], search).map((model) => {
    const region = new Region(model, { ...context, options, isBehind: true }, family);
    for (const [name, transform] of history)
      if (!name.startsWith("polly-codegen") || gainsEnough(region.state)) region.apply(name, transform);
    return region;
  });
}

function forOtherStrides({ special }: DetectedScop): DetectedScop[] {
  const next = special?.next();
  return next ? [next, ...forOtherStrides(next)] : [];
}

function gainsEnough({ schedule, device }: ScopState): boolean {
  if (typeof device === "object" && !device.contest) return true;
  const selection = schedule?.planned?.selection;
  if (selection === undefined) return schedule?.planned !== undefined;
  return forecastsOf(selection.decision).some(
    ({ favourite, cyclesPerWork }) => cyclesPerWork[0] >= leastGain * cyclesPerWork[favourite],
  );
}

function withFewerTests(region: DetectedScop, tests: number): DetectedScop[] {
  return region
    .parts()
    .scops.filter(({ scop }) => scop.statements.some((statement) => depthOf(statement) > 1))
    .flatMap((part) => (overlapTests(part.scop).length < tests ? [part] : withFewerTests(part, tests)));
}

function overlapTests({ assumptions }: Scop): (readonly [string, string])[] {
  return assumptions.flatMap((each) => (each.kind === "disjoint" && !each.tagsDiffer ? [each.arrays] : []));
}

/**
 * Whether a caller might pass one array as both an input and a result, which some nest would not notice, or the range
 * of a scatter might cover another array.
 */
function hasDoubtfulTest(scop: Scop): boolean {
  if (scatteredArraysOf(scop).some((array) => overlapTests(scop).flat().includes(array))) return true;
  const statements = scop.statements.filter((statement) => depthOf(statement) > 0);
  const level = Math.min(...statements.map((statement) => sharedDepth(statement, statements[0])));
  const places = new Set(statements.map(({ position }) => position[level]));
  const steps = [...places].map((place) => statements.filter(({ position }) => position[level] === place));
  const nests = steps.filter((step) => step.some((statement) => depthOf(statement) > level + 1));
  const isInput = (array: string): boolean => !statements.some(({ write }) => write.array === array);
  const isResult = (array: string): boolean => {
    const users = steps.filter((step) => touches(step, array));
    return level > 0 || users.every((step) => !reads(step.filter((each) => touches([each], array))[0], array));
  };
  const areAlike = (pair: readonly string[]): boolean => {
    const [one, other] = pair.map((name) => arrayNamed(scop, name));
    return one.rank === other.rank && one.cellBytes === other.cellBytes;
  };
  return overlapTests(scop).some(
    (pair) =>
      areAlike(pair) &&
      pair.some((array, at) => isInput(array) && isResult(pair[1 - at])) &&
      nests.some((nest) => !pair.every((array) => touches(nest, array))),
  );
}

function reads(statement: Statement, array: string): boolean {
  return readsOf(statement).some(({ access }) => access.array === array);
}

function touches(statements: readonly Statement[], array: string): boolean {
  return statements.some((statement) => statement.write.array === array || reads(statement, array));
}
