/** The nests of the sweep, and the sizes at which each is measured. */
import { fileURLToPath } from "node:url";

export type Sizes = readonly number[];

/** A function in `nests/` with three sizes, two input arrays and two output arrays. It need not use them all. */
export interface Nest {
  readonly name: string;
  readonly type: "float" | "double" | "int";
  readonly sizeCount: 2 | 3;
  readonly cells: (sizes: Sizes) => readonly [number, number, number, number];
  /** Whether a plain call would take too long, at about half a second. */
  readonly isTooLong?: (sizes: Sizes) => boolean;
}

const productCells: Nest["cells"] = ([n, m, depth]) => [n * depth, depth * m, n * m, 0];
const plane = ([n, m]: Sizes): number => (n + 2) * (m + 2);
const moreIterationsThan =
  (most: number) =>
  ([n, m, k]: Sizes): boolean =>
    n * m * k > most;

export const nests: readonly Nest[] = [
  { name: "product", type: "double", sizeCount: 3, cells: productCells, isTooLong: moreIterationsThan(2e9) },
  { name: "dot-products", type: "float", sizeCount: 3, cells: productCells, isTooLong: moreIterationsThan(4e8) },
  { name: "min-plus", type: "int", sizeCount: 3, cells: productCells, isTooLong: moreIterationsThan(2e9) },
  { name: "matrix-vector", type: "double", sizeCount: 2, cells: ([n, m]) => [n * m, m, n, 0] },
  { name: "column-sums", type: "float", sizeCount: 2, cells: ([n, m]) => [n * m, n, m, 0] },
  { name: "transpose", type: "double", sizeCount: 2, cells: ([n, m]) => [n * m, n * m, n * m, 0] },
  { name: "row-filter", type: "float", sizeCount: 2, cells: ([n, m]) => [n * m, n, n * m, 0] },
  {
    name: "triangular-solve",
    type: "double",
    sizeCount: 2,
    cells: ([n, m]) => [n * n, n * m, n * m, 0],
    isTooLong: ([n, m]) => n * n * m > 4e8,
  },
  {
    name: "jacobi",
    type: "double",
    sizeCount: 3,
    cells: (sizes) => [plane(sizes), 0, plane(sizes), plane(sizes)],
    isTooLong: moreIterationsThan(2e8),
  },
  { name: "gauss-seidel", type: "double", sizeCount: 2, cells: (sizes) => [plane(sizes), 0, plane(sizes), 0] },
];

export function sourceOf({ name }: Nest): string {
  return fileURLToPath(new URL(`nests/${name}.c`, import.meta.url));
}

export function bytesOf(nest: Nest, sizes: Sizes): number {
  return (nest.type === "double" ? 8 : 4) * nest.cells(sizes).reduce((total, count) => total + count);
}

/** Dense where a run-time test decides between the old loops and the new, and around the powers of two. */
const squareSizes = [
  2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 16, 17, 20, 24, 28, 31, 32, 33, 40, 48, 56, 64, 65, 80, 100, 128, 160, 200, 256, 350,
  512, 700, 1024, 1250, 1500, 2048, 3000, 4096, 6000, 8192,
];
const thinSizes = [2, 8, 17];
const longSizes = [100, 1024];

/**
 * First all sizes alike, up to the first whose arrays outgrow the cache. Then skinny shapes: each proper subset of the
 * sizes is thin, and the others are long, or just long enough to outgrow the cache.
 */
export function pointsOf(nest: Nest, cacheBytes: number): Sizes[] {
  const shape = (isThin: (at: number) => boolean, thin: number, long: number): Sizes =>
    Array.from({ length: nest.sizeCount }, (_, at) => (isThin(at) ? thin : long));
  const outgrows = (sizes: Sizes): boolean => bytesOf(nest, sizes) > cacheBytes;
  const squares = squareSizes.map((size) => shape(() => false, size, size));
  const points = squares.filter((_, at) => at === 0 || !outgrows(squares[at - 1]));
  for (let subset = 1; subset < 2 ** nest.sizeCount - 1; subset++) {
    for (const thin of thinSizes) {
      const skinny = (long: number): Sizes => shape((at) => (subset & (1 << at)) !== 0, thin, long);
      points.push(...longSizes.map(skinny));
      // A count of time steps never fills the cache.
      let long = Math.max(...longSizes);
      while (!outgrows(skinny(long)) && long < cacheBytes) long = Math.ceil(1.2 * long);
      if (outgrows(skinny(long)) && !longSizes.includes(long)) points.push(skinny(long));
    }
  }
  return points.filter((sizes) => !nest.isTooLong?.(sizes));
}
