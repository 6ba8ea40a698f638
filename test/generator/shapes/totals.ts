/** Nests in which many instances update one cell: sums and extremes of costly terms, and scattered windows. */
import { affine, substitute } from "../affine.ts";
import type { Random } from "../random.ts";
import { mapAffines } from "../rewrite.ts";
import { assign, binary, cell, constant, leavesOf, loop, root, type Statement, scalar, update } from "../syntax.ts";

export function totals(random: Random): Statement[] {
  const [a, b] = ["A", "B"].map((array) => (random.chance(0.8) ? cell(array, "i", "j") : cell(array, "j", "i")));
  const term = random.pick([
    binary("divide", a, b),
    binary("add", root(a), binary("divide", b, cell("X", "j"))),
    binary("multiply", binary("divide", a, b), binary("subtract", a, root(b))),
    binary("divide", a, binary("add", root(b), scalar("place"))),
  ]);
  const advance = leavesOf(term).some(({ kind }) => kind === "scalar")
    ? [update(scalar("place"), "add", constant(3))]
    : [];
  const total = random.chance(0.8) ? scalar("carried") : cell("Y", "0");
  const step = update(total, random.pick(["add", "add", "subtract", "min", "max"]), term);
  const inner = loop("j", random.pick(["0", "0", "1", "i"]), "m", [step, ...advance]);
  const nest = random.chance(0.25)
    ? mapAffines(inner, (value) => substitute(value, "i", affine("0")))
    : loop("i", "0", "n", [inner]);
  return [...random.maybe(0.5, () => assign(total, constant(3))), nest];
}

export function scatteredWindow(random: Random): Statement[] {
  const [height, width] = [random.pick(["1", "2", "p"]), random.pick(["3", "p", "p"])];
  const target = cell("C", "i + k", random.pick(["j + l", "j + l", "j + l + 1", "2*j + l"]));
  const step = update(target, "add", binary("multiply", cell("A", "i", "j"), cell("B", "k", "l")));
  const loops = { i: "n", j: "m", k: height, l: width };
  const order = random.chance(0.6) ? Object.entries(loops) : random.shuffle(Object.entries(loops));
  return order.reduceRight<Statement[]>((body, [counter, size]) => [loop(counter, "0", size, body)], [step]);
}
