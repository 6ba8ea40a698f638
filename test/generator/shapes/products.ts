/** Sums of products: matrix and vector products in any order and spelling, and convolutions. */
import type { Random } from "../random.ts";
import {
  assign,
  type BinaryOperator,
  binary,
  type Cell,
  cell,
  constant,
  type Expression,
  loop,
  type Statement,
  scalar,
  update,
} from "../syntax.ts";

interface Range {
  readonly counter: string;
  readonly lower: string;
  readonly upper: string;
  readonly step: number;
}

/** `target = ⊕ term`, where the `free` counters select the target and the `summed` ones run over its terms. */
interface Contraction {
  readonly free: readonly Range[];
  readonly summed: readonly Range[];
  readonly target: Cell;
  readonly factors: readonly [Expression, Expression];
}

export function productLike(random: Random): Statement[] {
  const first = random.pick([matrixProduct, matrixProduct, matrixProduct, vectorProduct, batchedProduct, convolution])(
    random,
  );
  const next = first.target.subscripts.length === 2 ? random.maybe(0.2, () => consumer(random)) : [];
  return [first, ...next].flatMap((contraction) => spell(random, contraction));
}

/** Arrays of rank 4 and 5. */
export function tensorLike(random: Random): Statement[] {
  return spell(random, random.pick([channelConvolution, tensorContraction])(random));
}

function range(random: Random, counter: string, upper: string, lower: string = "0"): Range {
  return { counter, lower, upper, step: random.chance(0.9) ? 1 : random.pick([-1, 2]) };
}

function maybeTransposed(random: Random, array: string, row: string, column: string): Cell {
  return random.chance(0.3) ? cell(array, column, row) : cell(array, row, column);
}

function matrixProduct(random: Random): Contraction {
  const triangle = (counter: string, size: string): Range => {
    const [lower, upper] = random.chance(0.8)
      ? ["0", size]
      : random.pick([
          ["0", "i"],
          ["0", "i + 1"],
          ["i", size],
          ["i + 1", size],
        ]);
    return range(random, counter, upper, lower);
  };
  return {
    free: [range(random, "i", "n"), triangle("j", random.pick(["m", "m", "n"]))],
    summed: [triangle("k", random.pick(["p", "p", "n"]))],
    target: maybeTransposed(random, "C", "i", "j"),
    factors: [
      maybeTransposed(random, "A", "i", "k"),
      maybeTransposed(random, random.pick(["B", "B", "B", "A", "B", "B", "C"]), "k", "j"),
    ],
  };
}

/** A second product that reads the result of the first. */
function consumer(random: Random): Contraction {
  return {
    free: [range(random, "i", "n"), range(random, "j", "p")],
    summed: [range(random, "k", "m")],
    target: cell("F", "i", "j"),
    factors: [cell("C", "i", "k"), maybeTransposed(random, "E", "k", "j")],
  };
}

function vectorProduct(random: Random): Contraction {
  return {
    free: [range(random, "i", "n")],
    summed: [range(random, "k", "m")],
    target: cell("Y", "i"),
    factors: [maybeTransposed(random, "A", "i", "k"), cell("X", "k")],
  };
}

function batchedProduct(random: Random): Contraction {
  return {
    free: [range(random, "t", random.pick(["3", "m"])), range(random, "i", "n"), range(random, "j", "m")],
    summed: [range(random, "k", "p")],
    target: cell("C", "t", "i", "j"),
    factors: [cell("A", "t", "i", "k"), random.pick([cell("B", "k", "j"), cell("B", "t", "k", "j")])],
  };
}

function convolution(random: Random): Contraction {
  const [stride, width] = [random.pick([1, 1, 2]), random.pick(["2", "3", "5", "p"])];
  return {
    free: [range(random, "i", "n"), range(random, "j", "m")],
    summed: [range(random, "k", random.pick(["1", "3", "p"])), range(random, "l", width)],
    target: cell("C", "i", "j"),
    factors: [cell("A", `${stride}*i + k`, `${stride}*j + l`), cell("B", "k", "l")],
  };
}

function channelConvolution(random: Random): Contraction {
  const [batch, taps] = [random.pick(["2", "p"]), random.pick(["2", "3"])];
  return {
    free: [range(random, "t", batch), range(random, "i", "n"), range(random, "j", "m"), range(random, "c", "p")],
    summed: [range(random, "k", "n"), range(random, "l", taps)],
    target: cell("C", "t", "i", "j", "c"),
    factors: [cell("A", "t", "k", "j + l", "c"), cell("B", "i", "k", "l")],
  };
}

function tensorContraction(random: Random): Contraction {
  const free = [range(random, "t", "2"), range(random, "i", "n"), range(random, "j", "m"), range(random, "c", "p")];
  return {
    free,
    summed: [range(random, "k", random.pick(["n", "p"]))],
    target: cell("C", ...random.shuffle(["t", "i", "j", "c"])),
    factors: [cell("A", "t", ...random.shuffle(["i", "j", "k"]), "c"), maybeTransposed(random, "B", "k", "c")],
  };
}

function spell(random: Random, { free, summed, target, factors }: Contraction): Statement[] {
  const [plus, times]: BinaryOperator[] = random.chance(0.85)
    ? [random.pick(["add", "add", "subtract"]), "multiply"]
    : [random.pick(["min", "max"]), "add"];
  const term = binary(times, factors[0], ...random.maybe(0.2, () => constant(3)), factors[1]);
  const prepare = random.maybe(0.6, () =>
    random.pick([assign(target, constant(0)), update(target, "multiply", constant(5))]),
  );
  const accumulate = update(target, plus, term);
  switch (random.pick(["any order", "any order", "in the cell", "in a scalar"] as const)) {
    case "any order": {
      const preparation = prepare.length > 0 ? nested(free, prepare) : [];
      return [...preparation, ...nested(validOrder(random.shuffle([...free, ...summed])), [accumulate])];
    }
    case "in the cell":
      return nested(free, [...prepare, ...nested(summed, [accumulate])]);
    case "in a scalar": {
      const total = scalar("sum");
      const result = random.pick([
        total,
        binary("add", binary("multiply", constant(3), total), target),
        binary("max", total, constant(0)),
      ]);
      return nested(free, [
        assign(total, random.pick([constant(0), target])),
        ...nested(summed, [update(total, plus, term)]),
        assign(target, result),
      ]);
    }
  }
}

/** Triangular bounds name `i`, which must then come first. */
function validOrder(ranges: readonly Range[]): readonly Range[] {
  if (!ranges.some(({ lower, upper }) => `${lower}${upper}`.includes("i"))) return ranges;
  return [...ranges].sort((a, b) => Number(b.counter === "i") - Number(a.counter === "i"));
}

function nested(ranges: readonly Range[], innermost: Statement[]): Statement[] {
  return ranges.reduceRight(
    (body, { counter, lower, upper, step }) => [loop(counter, lower, upper, body, step)],
    innermost,
  );
}
