/** Variations in which keys, or a division, give the bounds and subscripts. They come last, so that no other copies a loop. */
import { coefficientOf } from "./affine.ts";
import type { Random } from "./random.ts";
import { mapExpression, mapStatements } from "./rewrite.ts";
import { hasLocalArray, isLoop, replaceOne } from "./sites.ts";
import {
  type Assignment,
  arraysOf,
  type Cell,
  cell,
  collapsedWith,
  type Expression,
  type Fold,
  isRegular,
  type Loop,
  roles,
  type Statement,
  writtenArrays,
} from "./syntax.ts";

type Body = readonly Statement[];

/** The assignment with folds on some of its reads of arrays that nothing writes. */
function withFolds(body: Body, assignment: Assignment, foldsOf: (read: Cell) => (Fold | undefined)[]): Assignment {
  const written = writtenArrays(body);
  const folded = (part: Expression): Expression => {
    const folds = part.kind === "cell" && !part.folds && !written.has(part.array) ? foldsOf(part) : [];
    return part.kind === "cell" && folds.some(Boolean) ? { ...part, folds } : part;
  };
  return { ...assignment, value: mapExpression(assignment.value, folded) };
}

function isInnerCount(statement: Statement, around: readonly Loop[]): statement is Loop {
  return isLoop(statement) && around.length > 0 && statement.step === 1 && isRegular(statement) && !statement.rotated;
}

/** Rows or columns that a key shifts, as a table of neighbours does. */
export function withShifts(random: Random, body: Body): Body {
  const isInLoop = (statement: Statement, around: readonly Loop[]): statement is Assignment =>
    statement.kind === "assignment" && around.length > 0;
  return replaceOne(random, body, isInLoop, (assignment, around) => {
    const keys = keysOver(body);
    return withFolds(body, assignment, ({ subscripts }) =>
      subscripts.map(() =>
        random.chance(0.5) ? { kind: "shifted", by: keys(random.pick(around).counter) } : undefined,
      ),
    );
  });
}

/** Keys have one rank throughout a nest. */
export function keysOver(body: Body): (subscript: string) => Cell {
  const rank = arraysOf(body).get(roles.keys) ?? 1;
  return (subscript) => cell(roles.keys, ...Array<string>(rank - 1).fill("0"), subscript);
}

export function withRaggedLoop(random: Random, body: Body): Body {
  if (hasLocalArray(body)) return body;
  return replaceOne(random, body, isInnerCount, (loop, around) => {
    const [keys, { counter }] = [keysOver(body), random.pick(around)];
    return { ...loop, ragged: { start: random.chance(0.6) ? keys(counter) : undefined, end: keys(`${counter} + 1`) } };
  });
}

/** Reads that fall behind their loop by steps from a table. */
export function withLag(random: Random, body: Body): Body {
  const startsAtZero = (statement: Statement, around: readonly Loop[]): statement is Loop =>
    isInnerCount(statement, around) && statement.lower.terms.length === 0 && statement.lower.constant >= 0;
  return replaceOne(random, body, startsAtZero, (loop) => {
    const lagging = ({ subscripts }: Cell): (Fold | undefined)[] =>
      subscripts.map(({ terms, constant }) =>
        terms.length === 1 && terms[0][0] === loop.counter && terms[0][1] === 1 && constant >= 0
          ? { kind: "lagging" }
          : undefined,
      );
    const inside = mapStatements(loop.body, (each) =>
      each.kind === "assignment" ? withFolds(body, each, lagging) : each,
    );
    return { ...loop, lagsBy: keysOver(body)(loop.counter), body: inside };
  });
}

export function withCollapse(random: Random, body: Body): Body {
  if (hasLocalArray(body)) return body;
  const isRectangle = (outer: Statement): outer is Loop => {
    if (!isLoop(outer) || outer.step !== 1 || !isRegular(outer) || outer.rotated) return false;
    const inner = collapsedWith({ ...outer, isCollapsed: true });
    return (
      inner !== undefined && [inner.lower, inner.upper].every((bound) => coefficientOf(bound, outer.counter) === 0)
    );
  };
  return replaceOne(random, body, isRectangle, (loop) => ({ ...loop, isCollapsed: true }));
}
