/** One or two passes over a grid, mostly across its rows: maps, sums and recurrences. They are the quickest to compile. */
import type { Random } from "../random.ts";
import { assign, binary, type Cell, cell, constant, loop, type Statement, scalar, update } from "../syntax.ts";

export function passes(random: Random): Statement[] {
  return [...pass(random, "B", "A"), ...random.maybe(0.2, () => pass(random, "C", "B")).flat()];
}

function pass(random: Random, target: string, source: string): Statement[] {
  const [outer, inner] = random.chance(0.8) ? ["j", "i"] : ["i", "j"];
  const over = (counter: string, ...body: Statement[]): Statement =>
    loop(counter, "0", counter === "i" ? "n" : "m", body);
  const [own, state] = [cell(target, "i", "j"), scalar("state")];
  const total: Cell = cell(target === "B" ? "Y" : "Z", outer);
  const factor = random.pick([cell("X", inner), cell("X", outer), constant(3)]);
  const term = random.chance(0.5) ? cell(source, "i", "j") : binary("multiply", cell(source, "i", "j"), factor);
  const start = assign(state, constant(random.pick([0, 3])));
  const step = assign(state, binary("add", random.pick([state, binary("multiply", constant(5), state)]), term));
  const body = random.pick([
    [over(inner, assign(own, binary("add", term, constant(1))))],
    [over(inner, update(own, random.pick(["add", "subtract"]), term))],
    [over(inner, update(own, "add", term))],
    [over(inner, update(total, "add", term))],
    [start, over(inner, step), assign(total, state)],
    [start, over(inner, step, assign(own, state))],
  ]);
  return [over(outer, ...body)];
}
