/** A generated nest: its loops, the types and layouts of its data, and the calls that test it. */
import { evaluate, type Values } from "./affine.ts";
import { Random } from "./random.ts";
import { arbitrary } from "./shapes/arbitrary.ts";
import { interleaved } from "./shapes/interleaved.ts";
import { productLike, tensorLike } from "./shapes/products.ts";
import { solverLike } from "./shapes/solvers.ts";
import { staged } from "./shapes/staged.ts";
import { stencilLike } from "./shapes/stencils.ts";
import { arraysOf, childrenOf, peersOf, type Statement, scalarsOf, sizeNames } from "./syntax.ts";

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
] as const;
export type Habit = (typeof habits)[number];

export interface ArrayStyle {
  readonly element: Element;
  readonly layout: (typeof layouts)[number];
  /** Row lengths are arguments of their own, even where a size would do. */
  readonly hasLeadingDimensions: boolean;
}

/**
 * Where a call's arrays lie: each in front of or behind an inaccessible page, or a few cells apart in one buffer.
 * With `short_rows`, the rows of arrays that have a leading dimension run into each other.
 */
export type Placement = "guard_after" | "guard_before" | "overlapping" | "short_rows";

export interface Call {
  readonly sizes: Values;
  readonly placement: Placement;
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

const shapes = [
  productLike,
  productLike,
  stencilLike,
  stencilLike,
  interleaved,
  staged,
  tensorLike,
  solverLike,
  solverLike,
  arbitrary,
  arbitrary,
  arbitrary,
];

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
    habits: habits.filter(() => random.chance(0.2)),
    liveOuts: scalarsOf(body).filter((name) => ["carried", "best"].includes(name) || random.chance(0.2)),
    calls: generateCalls(random, body),
  };
}

/** Sizes on and next to the multiples of likely vector widths and tile sizes. */
const tiny = [1, 1, 2, 3, 4, 5];
const small = [6, 7, 8, 9, 12, 13, 15, 16, 17];
const medium = [23, 24, 25, 31, 32, 33, 47, 48, 49];
const large = [63, 64, 65, 97, 128, 129, 193, 257, 300];
const mostWork = 8_000_000;
const mostCells = 1_000_000;

function generateCalls(random: Random, body: readonly Statement[]): Call[] {
  const rank = Math.max(...arraysOf(body).values());
  const largest = rank > 2 ? medium : large;
  const call = (pools: readonly (readonly number[])[], placement: Placement): Call => {
    const sizes = Object.fromEntries(
      random.shuffle(sizeNames).map((name, at) => [name, random.pick(pools[at % pools.length])]),
    );
    const cells = (): number => Math.max(...Object.values(sizes)) ** rank;
    while (workOf(body, sizes) > mostWork || cells() > mostCells) {
      const name = random.pick(sizeNames);
      sizes[name] = Math.floor(sizes[name] * 0.75);
    }
    return { sizes, placement };
  };
  return [
    call([[0, 0, 0, 0, -1], small, tiny], "guard_after"),
    call([tiny], "guard_before"),
    call([tiny, largest, small], "guard_after"),
    call([small, medium], "guard_before"),
    call([medium], "guard_after"),
    call([small, medium], "overlapping"),
    call([medium], "short_rows"),
    call([largest], random.pick(["guard_after", "guard_before"])),
  ];
}

/** A rough count of the statements that run. A branch weighs more, since `reachOf` must visit all its instances. */
function workOf(body: readonly Statement[], values: Values): number {
  const costs = body.map((statement) => {
    if (statement.kind === "assignment") return 1;
    if (statement.kind === "branch") return 20 + workOf(childrenOf(statement), values);
    const [lower, upper] = [evaluate(statement.lower, values), evaluate(statement.upper, values)];
    const inMiddle = { ...values, [statement.counter]: (lower + upper) / 2 };
    return Math.max(upper - lower, upper / 4, 1) * workOf(statement.body, inMiddle);
  });
  return costs.reduce((total, cost) => total + cost, 0);
}
