/** A generated nest: its loops, the types and layouts of its data, and the calls that test it. */
import { type Call, generateCalls } from "./calls.ts";
import { Random } from "./random.ts";
import { arbitrary } from "./shapes/arbitrary.ts";
import { interleaved } from "./shapes/interleaved.ts";
import { productLike, tensorLike } from "./shapes/products.ts";
import { solverLike } from "./shapes/solvers.ts";
import { staged } from "./shapes/staged.ts";
import { stencilLike } from "./shapes/stencils.ts";
import { arraysOf, depthOf, peersOf, type Statement, scalarsOf } from "./syntax.ts";

/** The type that values are computed in. The integer ones wrap, so nothing overflows. */
export type Arithmetic = "double" | "float" | "uint32_t" | "uint64_t";
export type Element = Arithmetic | "uint8_t" | "int16_t" | "int32_t";
export type CounterType = "int" | "long" | "unsigned" | "size_t";

/** `A[][40]`, `A[][n]`, `A[i * n + j]`, `A[i * n + j].second`, `A->cells[i * A->lengths[0] + j]`, `T **A` and `A[i].cells[j]`. */
export const layouts = [
  "fixed",
  "variable-length",
  "flat",
  "fields",
  "in-struct",
  "row-pointers",
  "row-structs",
] as const;

/** Ways of writing that a nest uses wherever they fit. */
export const habits = [
  "walking-pointers",
  "block-operations", // memset and memmove for loops that fill or copy a row
  "continue",
  "library-calls", // exp, fmin, fmax and a const function
  "domain-errors", // roots of negative numbers, which set errno
  "sizes-in-memory", // bounds are read through a pointer
  "hints", // assumptions, and alias scopes from inlined functions
  "convergence-test", // the outermost loops may end early, on the word of a call
  "hand-tiling",
] as const;
export type Habit = (typeof habits)[number];

export interface ArrayStyle {
  readonly element: Element;
  readonly layout: (typeof layouts)[number];
  /** Row lengths are arguments of their own, even where a size would do. */
  readonly hasLeadingDimensions: boolean;
}

export interface Nest {
  readonly name: string;
  readonly body: readonly Statement[];
  readonly arithmetic: Arithmetic;
  /** An unsigned type gives way to its signed one where a bound would be negative. */
  readonly counterType: CounterType;
  readonly styles: Readonly<Record<string, ArrayStyle>>;
  readonly isRestrict: boolean;
  readonly habits: readonly Habit[];
  /** The scalars that are used after the loops. */
  readonly liveOuts: readonly string[];
  readonly calls: readonly Call[];
}

/** Each shape as often as its weight. A nest over tensors takes three times as long to compile as the others. */
const shapes = (
  [
    [productLike, 4],
    [stencilLike, 4],
    [interleaved, 2],
    [staged, 2],
    [tensorLike, 1],
    [solverLike, 5],
    [arbitrary, 6],
  ] as const
).flatMap(([shape, weight]) => Array.from({ length: weight }, () => shape));

const elementsOf: Record<Arithmetic, readonly Element[]> = {
  double: ["double", "float"],
  float: ["float"],
  uint32_t: ["uint32_t", "int32_t", "int16_t", "uint8_t"],
  uint64_t: ["uint64_t", "int32_t"],
};

export function generateNest(seed: number, index: number): Nest {
  const random = new Random(seed, index);
  const body = random.pick(shapes)(random);
  const arithmetic = random.pick([
    "double",
    "double",
    "double",
    "float",
    "float",
    "uint32_t",
    "uint32_t",
    "uint64_t",
  ] as const);
  const anyStyle = (): ArrayStyle => ({
    element: random.chance(0.6) ? arithmetic : random.pick(elementsOf[arithmetic]),
    layout: random.pick(layouts),
    hasLeadingDimensions: random.chance(0.4),
  });
  const usualStyle = anyStyle();
  return {
    name: `nest${index}`,
    body,
    arithmetic,
    counterType: random.pick(["int", "int", "int", "long", "unsigned", "size_t"]),
    styles: Object.fromEntries(
      [...arraysOf(body).keys()].map((array) => [array, random.chance(0.75) ? usualStyle : anyStyle()]),
    ),
    // One restrict pointer must not be assigned to another.
    isRestrict: random.chance(0.25) && [...arraysOf(body).keys()].every((array) => peersOf(body, array).length === 1),
    // A convergence test takes the outermost loop out of the region, and a single loop has no other order.
    habits: habits.filter((habit) => random.chance(habit === "convergence-test" && depthOf(body) < 3 ? 0.03 : 0.2)),
    liveOuts: scalarsOf(body).filter((name) => ["carried", "best"].includes(name) || random.chance(0.2)),
    calls: generateCalls(random, body, arithmetic === "double" || arithmetic === "uint64_t" ? 8 : 4),
  };
}
