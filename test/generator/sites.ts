/** Where a variation applies. */
import type { Random } from "./random.ts";
import { mapStatements } from "./rewrite.ts";
import { allStatements, type Cell, cell, type Loop, type Statement } from "./syntax.ts";

/** Replaces one of the statements that `suit`, if there is one. */
export function replaceOne<Chosen extends Statement>(
  random: Random,
  body: readonly Statement[],
  suits: (statement: Statement, around: readonly Loop[]) => statement is Chosen,
  change: (statement: Chosen, around: readonly Loop[]) => Statement,
): Statement[] {
  let count = 0;
  mapStatements(body, (statement, around) => {
    if (suits(statement, around)) count++;
    return statement;
  });
  let ahead = random.integer(0, count - 1);
  return mapStatements(body, (statement, around) =>
    suits(statement, around) && ahead-- === 0 ? change(statement, around) : statement,
  );
}

/** A cell that one or two of the loops select. */
export function cellOver(random: Random, array: string, around: readonly Loop[]): Cell {
  const counters = (random.chance(0.7) ? around : random.shuffle(around)).map(({ counter }) => counter);
  return cell(array, ...counters.slice(random.chance(0.8) ? -2 : -1));
}

export function isLoop(statement: Statement): statement is Loop {
  return statement.kind === "loop";
}

export function hasLocalArray(body: readonly Statement[]): boolean {
  return allStatements(body).some((each) => isLoop(each) && each.local);
}
