/** Values that lie side by side in one row: complex pairs, and the channels of pixels. */
import type { Random } from "../random.ts";
import { assign, binary, type Cell, cell, constant, loop, type Statement, scalar, update } from "../syntax.ts";

export function interleaved(random: Random): Statement[] {
  return random.pick([complexProduct, channelFilter])(random);
}

function complexProduct(random: Random): Statement[] {
  const pair = (array: string, row: string, column: string): Cell[] =>
    [0, 1].map((part) => cell(array, row, `2*${column} + ${part}`));
  const [[a, b], [c, d], targets] = [pair("A", "i", "k"), pair("B", "k", "j"), pair("C", "i", "j")];
  const sums = random.chance(0.5) ? [scalar("real"), scalar("imaginary")] : targets;
  const terms = [
    binary("subtract", binary("multiply", a, c), binary("multiply", b, d)),
    binary("add", binary("multiply", a, d), binary("multiply", b, c)),
  ];
  const entry = [
    ...sums.map((sum) => assign(sum, constant(0))),
    loop(
      "k",
      "0",
      "p",
      sums.map((sum, part) => update(sum, "add", terms[part])),
    ),
    ...(sums === targets ? [] : targets.map((target, part) => assign(target, sums[part]))),
  ];
  return [loop("i", "0", "n", [loop("j", "0", "m", entry)])];
}

/** The loop over the channels is short and of fixed length, so LLVM unrolls it. */
function channelFilter(random: Random): Statement[] {
  const channels = random.integer(2, 4);
  const at = (array: string, row: string): Cell => cell(array, row, `${channels}*j + c`);
  const above = at(random.pick(["A", "B"]), "i - 1");
  const work = assign(at("B", "i"), binary("add", at("A", "i"), binary("multiply", constant(3), above)));
  return [loop("j", "0", "m", [loop("i", "1", "n", [loop("c", "0", `${channels}`, [work])])])];
}
