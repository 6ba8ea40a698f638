/** How long a loop of unknown length is taken to be in a large call, by the arrays that it indexes. */
import { type Affine, boundsOn, type Variable } from "@hedron/polyhedra";
import {
  type Access,
  arrayNamed,
  constantOf,
  counter,
  countersOf,
  depthOf,
  isCounter,
  type Scop,
  type Statement,
} from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { slopesOf } from "../../analysis/rows.ts";

/** The side of an array of each rank that is well beyond the second cache; at rank 0, a count of repetitions. */
export const sideByRank = [100, 6000, 1200, 120, 96];
const batchSize = 12;
const planeCount = 48;
/** Of each triangle in a batch of them. */
const triangleSide = 384;
const channelCount = 4;
const streamLength = 1_000_000;
const filterTaps = [0, 48, 5];

export function typicalTrips(scop: Scop, statement: Statement, name: Variable): number {
  const walks = walksOf(scop, statement, name);
  const rows = walks.flatMap(({ step, row }) => (step && row && row > step ? Number(row / step) : []));
  const countsSmallThings =
    walks.length > 0 && walks.every(({ step, isLeading }) => isLeading && step && step <= smallThing);
  const trips = tripsByRank(statement, name);
  return Math.min(countsSmallThings && trips === sideByRank[3] ? sideByRank[1] : trips, ...rows);
}

/** In bytes. An array of such blocks is large only if it has as many of them as a vector has cells. */
const smallThing = 2048n;

/** A counter's way along one dimension of an array: the bytes of a step and of the whole row, where those are constant. */
interface Walk {
  readonly step: bigint | undefined;
  readonly row: bigint | undefined;
  readonly isLeading: boolean;
}

function walksOf(scop: Scop, statement: Statement, name: Variable): Walk[] {
  return accessesOf(statement).flatMap(({ array, subscripts }) => {
    const { storage } = arrayNamed(scop, array);
    const strides = storage.kind === "memory" ? storage.strides.map(constantOf) : [];
    return subscripts.flatMap((value, d) =>
      value.mentions(name) && !value.hasFloors ? { step: strides[d], row: strides[d - 1], isLeading: d === 0 } : [],
    );
  });
}

function tripsByRank(statement: Statement, name: Variable): number {
  const indexed = accessesOf(statement).filter(({ subscripts }) => subscripts.some((value) => value.mentions(name)));
  const rank = Math.max(0, ...indexed.map(({ subscripts }) => subscripts.length));
  // A remainder, such as the parity of a row, moves nothing.
  const isWindow = (value: Affine): boolean => slopesOf(value).filter(Boolean).length > 1;
  const slides = (value: Affine): boolean => value.mentions(name) && isWindow(value);
  // A line buffer is written for each row, so the write alone does not tell the rows from the taps.
  const hasInnerTaps = (window: Affine): boolean =>
    countersOf(statement)
      .slice(countersOf(statement).indexOf(name) + 1)
      .some((inner) => window.mentions(inner) && !statement.write.subscripts.some((value) => value.mentions(inner)));
  // Where a window is scattered onto a picture, its taps are the inner loop of each pair.
  const scattered = rank > 1 ? statement.write.subscripts.find(slides) : undefined;
  const isFilter = scattered
    ? countersOf(statement).findLast((each) => scattered.mentions(each)) === name
    : !indexed.includes(statement.write) &&
      indexed.some(({ subscripts }) => subscripts.some((value) => slides(value) && !hasInnerTaps(value)));
  // A counter that starts at another, as in a correlation at each lag, runs over the whole signal.
  const startsAtOther = boundsOn(statement.domain.constraints, name).lower.some(
    (bound) => bound.terms.length === 1 && bound.terms[0].coefficient === 1n && isCounter(bound.terms[0].atom.key),
  );
  if (isFilter && !startsAtOther) return filterTaps[Math.min(rank, 2)];
  // Time levels, as in `u[t % 2][i]`, add nothing to the data.
  const walks = (each: Variable): boolean =>
    accessesOf(statement).some(({ subscripts }) =>
      subscripts.some((value) => !value.hasFloors && value.mentions(each)),
    );
  const walking = countersOf(statement).filter(walks);
  if (rank <= 1 && depthOf(statement) === 1) return streamLength;
  if (
    depthOf(statement) === 2 &&
    walking.length === 1 &&
    walking[0] === counter(1) &&
    rank <= 2 &&
    isTimeLevel(statement.write)
  )
    return name === walking[0] ? streamLength : sideByRank[0];
  const widest = indexed.find(({ subscripts }) => subscripts.length === rank)?.subscripts ?? [];
  const place = widest.findLastIndex((value) => value.mentions(name));
  if (rank > 3 && spansTriangle(statement, name)) return triangleSide;
  if (rank > 3) return place === 0 ? batchSize : place < rank - 2 ? planeCount : sideByRank[4];
  // A filter slides over the picture, and what lies inside its pixels is their few channels.
  const isFiltered = accessesOf(statement).some(
    ({ subscripts }) => subscripts.slice(0, -1).some(isWindow) && !isWindow(subscripts[subscripts.length - 1]),
  );
  if (rank === 3 && isFiltered) return place === 2 ? channelCount : sideByRank[2];
  return sideByRank[rank];
}

/** The counter bounds another, as in j ≤ i, or is so bounded. */
function spansTriangle({ domain }: Statement, name: Variable): boolean {
  return domain.constraints.some(({ expression }) => {
    const slopes = slopesOf(expression).filter(Boolean);
    const isBetweenCounters = expression.mentions(name) && expression.variables().every(isCounter);
    return isBetweenCounters && slopes.length === 2 && slopes[0] === -slopes[1];
  });
}

function isTimeLevel({ subscripts }: Access): boolean {
  return subscripts.length <= 1 || subscripts[0].hasFloors || subscripts[0].isConstant;
}
