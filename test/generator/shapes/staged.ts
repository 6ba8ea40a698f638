/** Work that passes through a buffer for one line, which is an argument or a local array of the outer loop. */
import type { Random } from "../random.ts";
import { assign, binary, type Cell, cell, constant, loop, root, type Statement, update } from "../syntax.ts";

export function staged(random: Random): Statement[] {
  const alongRows = random.chance(0.5);
  const at = (array: string, position: string): Cell =>
    alongRows ? cell(array, "i", position) : cell(array, position, "i");
  const [line, result] = [cell("T", "j"), at(random.pick(["A", "C"]), "j")];
  const term = binary("multiply", at("A", "k"), cell("B", "k", "j"));
  const body = random.pick([
    [
      loop("j", "0", "m", [assign(line, constant(0)), loop("k", "0", "p", [update(line, "add", term)])]),
      loop("j", "0", "m", [assign(result, random.pick([line, root(line)]))]),
    ],
    [
      loop("j", "0", "m + 2", [assign(line, root(at("A", "j")))]),
      loop("j", "0", "m", [assign(result, binary("add", line, cell("T", "j + 1"), cell("T", "j + 2")))]),
    ],
  ]);
  const local = random.chance(0.7) ? { array: "T", isCleared: random.chance(0.2) } : undefined;
  return [{ ...loop("i", "0", "n", body), local }];
}
