/** A generated nest: its loops, the types and layouts of its data, and the calls that test it. */
import { type Call, generateCalls } from "./calls.ts";
import { Random } from "./random.ts";
import { generateRelay, type Relay } from "./relay.ts";
import { arbitrary } from "./shapes/arbitrary.ts";
import { interleaved } from "./shapes/interleaved.ts";
import { passes } from "./shapes/passes.ts";
import { productLike, tensorLike } from "./shapes/products.ts";
import { solverLike } from "./shapes/solvers.ts";
import { staged } from "./shapes/staged.ts";
import { stencilLike } from "./shapes/stencils.ts";
import { scatteredWindow, totals } from "./shapes/totals.ts";
import { arraysOf, depthOf, peersOf, roles, type Statement, scalarsOf, writtenArrays } from "./syntax.ts";
import { varied } from "./variations.ts";

export const languages = ["c", "c++", "fortran"] as const;
export type Language = (typeof languages)[number];

/** The type that values are computed in. The integer ones wrap, or in Fortran are masked, so nothing overflows. */
export type Arithmetic = "double" | "float" | "complex_double" | "complex_float" | "uint32_t" | "uint64_t";
export type Element = Arithmetic | "uint8_t" | "int16_t" | "int32_t";
export type CounterType = "int" | "long" | "unsigned" | "size_t";

export const bytesOf: Readonly<Record<Element, number>> = {
  uint8_t: 1,
  int16_t: 2,
  int32_t: 4,
  uint32_t: 4,
  uint64_t: 8,
  float: 4,
  double: 8,
  complex_float: 8,
  complex_double: 16,
};

export const isInteger = (type: Element): boolean => type.includes("int");
export const isComplex = (type: Element): boolean => type.startsWith("complex");
export const holdsIntegers = (array: string): boolean => array === roles.keys || array === roles.limit;

const layouts = {
  /** `A[][40]`, `A[][n]`, `A[i * n + j]`, `A[i * n + j].second`, `A->cells[i * A->lengths[0] + j]`, `T **A` and `A[i].cells[j]`. */
  c: ["fixed", "variable-length", "flat", "fields", "in-struct", "row-pointers", "row-structs"],
  /** A `matrix` is a class around a vector, and a `span` the same class around a pointer. */
  "c++": ["fixed", "flat", "row-pointers", "vector", "vector", "nested-vectors", "nested-vectors", "matrix", "span"],
  /** A `strided` array has an assumed shape and is given every other element; a `component` is a pointer in a type. */
  fortran: ["fixed", "variable-length", "variable-length", "flat", "assumed-shape", "strided", "pointer", "component"],
} as const;
export type Layout = (typeof layouts)[Language][number];

/** Ways of writing that a nest uses wherever they fit. */
export const habits = [
  "walking-pointers",
  "block-operations", // memset and memmove for loops that fill or copy a row; array sections in Fortran
  "continue",
  "library-calls", // exp, fmin, fmax and a const function
  "domain-errors", // roots of negative numbers, which set errno
  "sizes-in-memory", // bounds are read through a pointer
  "hints", // assumptions, and alias scopes from inlined functions
  "convergence-test", // the outermost loops may end early, on the word of a call
  "hand-tiling",
  "templates",
  "lambdas", // loops are calls of a function that takes their body
  "checked-access", // at() on vectors
  "heap-buffers", // a loop's local array comes from malloc
  "automatic-arrays", // it has a length that only the call knows
] as const;
export type Habit = (typeof habits)[number];

export interface ArrayStyle {
  readonly element: Element;
  readonly layout: Layout;
  /** Row lengths are arguments of their own, even where a size would do. */
  readonly hasLeadingDimensions: boolean;
}

export interface Nest {
  readonly name: string;
  readonly language: Language;
  readonly body: readonly Statement[];
  readonly relay?: Relay;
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

/** For every other nest: each shape as often as its weight. A nest over tensors takes three times as long to compile as the others. */
const shapes = (
  [
    [productLike, 4],
    [stencilLike, 4],
    [interleaved, 2],
    [staged, 4],
    [totals, 2],
    [scatteredWindow, 1],
    [tensorLike, 1],
    [solverLike, 5],
    [arbitrary, 6],
  ] as const
).flatMap(([shape, weight]) => Array.from({ length: weight }, () => shape));

const elementsOf: Record<Arithmetic, readonly Element[]> = {
  double: ["double", "float"],
  float: ["float", "double"],
  complex_double: ["complex_double"],
  complex_float: ["complex_float"],
  uint32_t: ["uint32_t", "int32_t", "int16_t", "uint8_t"],
  uint64_t: ["uint64_t", "int32_t"],
};

const reals = ["double", "double", "double", "double", "double", "float", "float", "float"] as const;
const arithmetics: Record<Language, readonly Arithmetic[]> = {
  c: [...reals, "uint32_t", "uint32_t", "uint32_t", "uint64_t"],
  "c++": [...reals, "complex_double", "complex_float", "uint32_t", "uint64_t"],
  fortran: [...reals, "complex_double", "complex_double", "complex_float", "uint32_t"],
};

/** The loops depend only on the seed and the index; their types and layouts also on the language. */
export function generateNest(seed: number, index: number, language: Language = "c"): Nest {
  const random = new Random(seed, index);
  const body = varied(random, (index % 2 === 0 ? passes : random.pick(shapes))(random));
  const arithmetic = random.pick(arithmetics[language]);
  const isRotated = [...arraysOf(body).keys()].some((array) => peersOf(body, array).length > 1);
  // Two copies of a deep routine take ten times as long to compile as the average nest.
  const hasRelay = random.chance(language === "fortran" ? 0.15 : 0.04) && depthOf(body) <= 2;
  const relay = hasRelay ? generateRelay(random, body) : undefined;
  return {
    name: `nest${index}`,
    language,
    body,
    relay,
    arithmetic,
    counterType: random.pick(["int", "int", "int", "long", "unsigned", "size_t"]),
    styles: generateStyles(random, { language, body, arithmetic }, isRotated || relay !== undefined),
    // One restrict pointer must not be assigned to another.
    isRestrict: random.chance(relay ? 0.6 : 0.25) && !isRotated,
    // A convergence test takes the outermost loop out of the region, and a single loop has no other order.
    habits: habits.filter((habit) => random.chance(habit === "convergence-test" && depthOf(body) < 3 ? 0.03 : 0.2)),
    liveOuts: scalarsOf(body).filter((name) => ["carried", "best"].includes(name) || random.chance(0.2)),
    calls: generateCalls(random, body, bytesOf[arithmetic]),
  };
}

function generateStyles(
  random: Random,
  { language, body, arithmetic }: Pick<Nest, "language" | "body" | "arithmetic">,
  changePlaces: boolean,
): Record<string, ArrayStyle> {
  const anyStyle = (): ArrayStyle => ({
    element: random.chance(0.7) ? arithmetic : random.pick(elementsOf[arithmetic]),
    layout: random.pick(layouts[language]),
    hasLeadingDimensions: random.chance(0.4),
  });
  const [usual, written] = [anyStyle(), writtenArrays(body)];
  const styleOf = (array: string): ArrayStyle => {
    const style = random.chance(array === roles.workspace ? 0.3 : 0.75) ? usual : anyStyle();
    if (holdsIntegers(array)) return { ...style, element: isInteger(arithmetic) ? usual.element : "int32_t" };
    // Every integer converts to a real, but not every real to an integer.
    const isInput = !written.has(array) && !changePlaces && !isComplex(arithmetic);
    return isInput && random.chance(written.has(roles.workspace) ? 0.4 : 0.05)
      ? { ...style, element: "int32_t" }
      : style;
  };
  return Object.fromEntries([...arraysOf(body).keys()].map((array) => [array, styleOf(array)]));
}
