/** The shapes at which the cost model is asked which version is fastest. */
import type { Sizes } from "../workload/sizes.ts";
import type { Lengths, Workload } from "../workload/workload.ts";
import { crowdingPitch, type Measures } from "./measures.ts";

/** Calls outside this range of work are too short to gain, or too long to be made. */
const [leastWork, mostWork] = [40, 3e11];
/** However short a loop is in a typical call, it is also probed at this length. */
const leastLongest = 512;
const fewTaps = 12;
const thinLengths = [1, 4, 12];
const cubeLengths = [3, 5, 7, 10, 14, 20, 28, 40, 64, 100, 180, 350, 700, 1500, 4000, 20_000, 60_000, 200_000];
const primes = [2, 3, 5, 7, 11, 13, 17, 19];

/**
 * At most `count` sizes: the large one, cubes, shapes that are thin or long in one direction or have rows that crowd a
 * cache, and a quasi-random spread in which the logarithm of each length is uniform. The last is a Weyl sequence: step
 * n has the fractional parts of n·√p, with a prime p for each dimension.
 */
export function probesOf(workload: Workload, { work, pitches }: Measures, count: number): Sizes[] {
  const { dimensions } = workload;
  if (dimensions.length === 0) return [workload.large];
  const longest = dimensions.map(({ typical }) => Math.max(leastLongest, 4 * typical));
  const cubes = cubeLengths.map((length) => longest.map((limit) => Math.min(limit, length)));
  // A window's taps stay few as the picture shrinks.
  const shrunken = cubeLengths.map((length) => dimensions.map(({ typical }) => Math.min(typical, length)));
  const hasTaps = dimensions.some(({ typical }) => typical <= fewTaps);
  const thin = dimensions.flatMap((_, thinOne) =>
    thinLengths.flatMap((length) =>
      [100, Infinity].map((side) =>
        dimensions.map(({ typical }, d) => (d === thinOne ? length : Math.min(side, typical))),
      ),
    ),
  );
  const onlyOne = (thinOnes: number, length: (typical: number) => number): Lengths[] =>
    dimensions.map((_, long) => dimensions.map(({ typical }, d) => (d === long ? length(typical) : thinOnes)));
  const needles = [
    ...(dimensions.length > 2
      ? [1, 4].flatMap((side) => onlyOne(side, (typical) => Math.min(1000, 10 * typical)))
      : []),
    ...onlyOne(8, (typical) => typical * typical),
  ];
  const crowded = pitches.flatMap((pitch) =>
    [2, 4].map((factor) =>
      dimensions.map(({ name, typical }) => (name === pitch ? factor * crowdingPitch : Math.min(typical, 300))),
    ),
  );
  const spread = Array.from({ length: Math.min(2 * count, 12 * (dimensions.length - 1) + 4) }, (_, step) =>
    longest.map((limit, d) => Math.round(limit ** ((0.5 + (step + 1) * Math.sqrt(primes[d % primes.length])) % 1))),
  );
  const seen = new Set<string>();
  const isNew = (lengths: Lengths): boolean => seen.size < seen.add(lengths.join()).size;
  const usable = [...cubes, ...(hasTaps ? shrunken : []), ...thin, ...needles, ...crowded, ...spread]
    .filter(isNew)
    .map((lengths) => workload.at(lengths))
    .filter((sizes) => sizes.valueOf(work) >= leastWork && sizes.valueOf(work) <= mostWork);
  const step = Math.max(1, usable.length / (count - 1));
  return [
    workload.large,
    ...Array.from({ length: Math.floor(usable.length / step) }, (_, at) => usable[Math.floor(at * step)]),
  ];
}
