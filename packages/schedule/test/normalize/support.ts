import { parseScop, printAssignment, type Scop } from "@hedron/scop";
import { expect } from "vitest";
import { interpret, withLiveOuts } from "../../../scop/test/support/interpreter.ts";

export function model(text: string, ...liveOuts: string[]): Scop {
  return liveOuts.length === 0 ? parseScop(text) : withLiveOuts(parseScop(text), ...liveOuts);
}

const sizes = [
  [4, 5, 3],
  [1, 1, 1],
  [3, 0, 2],
  [2, 3, 0],
  [0, 2, 1],
  [5, 2, 4],
];

/** The same results, no new store, and no load from a cell that the original leaves alone. */
export function expectSameBehaviour(before: Scop, after: Scop, points = sizes): void {
  for (const values of points) {
    const parameters = Object.fromEntries(
      before.parameters.map(({ name }, index) => [name, values[index % values.length]]),
    );
    const [old, next] = [before, after].map((scop) => interpret(scop, parameters));
    const [stored, touched] = [new Set(old.stored), new Set([...old.stored, ...old.loaded])];
    expect({
      ...next,
      stored: next.stored.filter((cell) => !stored.has(cell)),
      loaded: next.loaded.filter((cell) => !touched.has(cell)),
    }).toEqual({ ...old, stored: [], loaded: [] });
  }
}

/** The assignments that the pass leaves, after a check that it keeps the behaviour. */
export function assignmentsAfter(pass: (scop: Scop) => Scop, text: string, ...liveOuts: string[]): string[] {
  const before = model(text, ...liveOuts);
  const after = pass(before);
  expectSameBehaviour(before, after);
  return after.statements.map(printAssignment);
}
