/** The sizes at which each nest of the sweep is measured. */
import { bytesOf, type Nest, type Sizes } from "./nests.ts";

/** Dense where the choice between the old loops and the new is close, and around the powers of two. */
const cubeSides = [
  1, 2, 3, 5, 8, 12, 16, 17, 24, 31, 32, 33, 48, 64, 65, 100, 127, 128, 200, 256, 257, 400, 512, 1000, 1024,
];
const thinSides = [1, 4, 17];
const longSides = [100, 1024];
/** A plain call of this much work takes up to half a second. */
const mostWork = 1.5e8;

/**
 * All sizes alike; then each proper subset of the sizes thin, and the others long; and last the shape with the least
 * work whose arrays outgrow the cache, if any is short enough to time.
 */
export function shapesOf(nest: Nest, cacheBytes: number): Sizes[] {
  const count = nest.sizeNames.length;
  const shape = (thinOnes: number, thin: number, long: number): Sizes =>
    Array.from({ length: count }, (_, at) => (thinOnes & (1 << at) ? thin : long));
  const subsets = Array.from({ length: 2 ** count - 2 }, (_, at) => at + 1);
  const cubes = cubeSides.map((side) => shape(0, side, side));
  const skinny = subsets.flatMap((thinOnes) =>
    thinSides.flatMap((thin) => longSides.map((long) => shape(thinOnes, thin, long))),
  );
  const outgrowing = [0, ...subsets].flatMap((thinOnes) => {
    let long = 64;
    // A count of time steps never fills the cache.
    while (bytesOf(nest, shape(thinOnes, 8, long)) <= cacheBytes && long < cacheBytes) long = Math.ceil(1.1 * long);
    return long < cacheBytes ? [shape(thinOnes, 8, long)] : [];
  });
  const [leastOutgrowing] = outgrowing.sort((a, b) => nest.work(a) - nest.work(b));
  const fit = [...cubes, ...skinny].filter((sizes) => bytesOf(nest, sizes) <= cacheBytes);
  return [...fit, ...(leastOutgrowing ? [leastOutgrowing] : [])].filter((sizes) => nest.work(sizes) <= mostWork);
}
