/** The calls that test a nest: sizes from below zero to past the second cache, and where the arrays lie. */
import { type Affine, evaluate, type Values } from "./affine.ts";
import type { Random } from "./random.ts";
import { arraysOf, childrenOf, ownLeaves, type Statement, sizeNames } from "./syntax.ts";

/**
 * Where a call's arrays lie: each in front of or behind an inaccessible page, or a few cells apart in one buffer.
 * With `paired`, only two share memory, so that the test of no other pair can hide a missing one. With `reused`, an
 * array that is only written takes over the memory of one that is no longer read, whatever their types.
 * With `short_rows`, the rows of arrays that have a leading dimension run into each other.
 */
export type Placement = "guard_after" | "guard_before" | "overlapping" | "paired" | "reused" | "short_rows";

/** First values: in (-1, 1); in (1/4, 1); whole numbers from 1 to 8; or in (-1, 1) with some zeros or some huge ones. */
export type Data = "signed" | "positive" | "whole" | "zeros" | "huge";
const data: readonly Data[] = [
  "signed",
  "signed",
  "signed",
  "signed",
  "positive",
  "positive",
  "whole",
  "zeros",
  "huge",
];

export interface Call {
  readonly sizes: Values;
  readonly placement: Placement;
  readonly data: Data;
  /** Decides the values, and which arrays share memory at what distance. */
  readonly seed: number;
}

/** Sizes on and next to the multiples of likely vector widths and tile sizes. */
const tiny = [1, 1, 2, 3, 4, 5];
const small = [6, 7, 8, 9, 12, 13, 15, 16, 17];
const medium = [23, 24, 25, 31, 32, 33, 47, 48, 49];
const large = [63, 64, 65, 97, 128, 129, 193, 257, 300];
const ladder = [13, 17, 24, 33, 48, 65, 97, 128, 160, 193, 257, 320, 383, 512, 600, 769, 900, 1025];
const mostWork = 8_000_000;
const mostCells = 1_000_000;
/** An order that only saves traffic runs once its data are four times the second cache, which is often 1 MiB. */
const enoughBytes = 5 * 2 ** 20;

export function generateCalls(random: Random, body: readonly Statement[], cellBytes: number): Call[] {
  const rank = Math.max(...arraysOf(body).values());
  const call = (pools: readonly (readonly number[])[], placement: Placement): Call => {
    const sizes = Object.fromEntries(
      random.shuffle(sizeNames).map((name, at) => [name, random.pick(pools[at % pools.length])]),
    );
    const largest = (): number => Math.max(...Object.values(sizes));
    // Loops with constant bounds may be too much work at any sizes.
    while (largest() > 0 && (workOf(body, sizes) > mostWork || largest() ** rank > mostCells)) {
      const name = random.pick(sizeNames);
      sizes[name] = Math.floor(sizes[name] * 0.75);
    }
    return { sizes, placement, data: random.pick(data), seed: random.integer(0, 9999) };
  };
  const grown = (start: Call): Call => ({
    ...start,
    sizes: grow(random, body, start.sizes, enoughBytes / cellBytes),
  });
  return [
    call([[0, 0, 0, 0, -1], small, tiny], "guard_after"),
    call([tiny], "guard_before"),
    call([tiny, rank > 2 ? medium : large, small], "guard_after"),
    call([small, medium], "guard_before"),
    call([medium], "guard_after"),
    call([small, medium], "overlapping"),
    call([small, medium], "paired"),
    call([medium], "paired"),
    call([large, medium], "paired"),
    call([small, medium], "reused"),
    call([large, medium], "reused"),
    call([medium], "short_rows"),
    grown(call([small.slice(0, 4)], random.pick(["guard_after", "guard_before"]))),
  ];
}

/**
 * Raises one size after another until the arrays have enough cells or the work is too much. A size that adds no
 * cells, such as a number of time steps, stays small, since the work is better spent on the others.
 */
function grow(random: Random, body: readonly Statement[], start: Values, enoughCells: number): Values {
  let [sizes, cells] = [start, cellsOf(body, start)];
  for (let growing = sizeNames; growing.length > 0 && cells < enoughCells; ) {
    const name = random.pick(growing);
    const larger = { ...sizes, [name]: ladder.find((size) => size > sizes[name]) ?? sizes[name] };
    const more = cellsOf(body, larger);
    if (more > cells && workOf(body, larger) <= mostWork) [sizes, cells] = [larger, more];
    else growing = growing.filter((other) => other !== name);
  }
  return sizes;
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

/** A rough count of the cells of all arrays: each is a box that reaches as far as its subscripts can. */
function cellsOf(body: readonly Statement[], sizes: Values): number {
  const boxes = new Map<string, number[]>();
  const visit = (statement: Statement, greatest: Values): void => {
    const reach = ({ terms, constant }: Affine): number =>
      terms.reduce((total, [name, factor]) => total + Math.abs(factor) * greatest[name], Math.abs(constant));
    for (const leaf of ownLeaves(statement)) {
      if (leaf.kind !== "cell") continue;
      const sides = leaf.subscripts.map((subscript, at) => {
        const fold = leaf.folds?.[at];
        const side = fold?.kind === "remainder" ? fold.modulus : reach(subscript);
        return Math.max(side, boxes.get(leaf.array)?.[at] ?? 1);
      });
      boxes.set(leaf.array, sides);
    }
    const inner = statement.kind === "loop" ? { ...greatest, [statement.counter]: reach(statement.upper) } : greatest;
    for (const child of childrenOf(statement)) visit(child, inner);
  };
  for (const statement of body) visit(statement, sizes);
  return [...boxes.values()].reduce((total, sides) => total + sides.reduce((a, b) => a * b), 0);
}
