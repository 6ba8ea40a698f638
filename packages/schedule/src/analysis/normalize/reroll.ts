import { Affine, atLeast, atMost, type Constraint, Polyhedron } from "@hedron/polyhedra";
import {
  accessKey,
  counter,
  depthOf,
  type Expression,
  nodesOf,
  rewriteBody,
  type Statement,
  sharedDepth,
  substituteStatement,
} from "@hedron/scop";
import { atInstance } from "../case-splits.ts";
import type { Dataflow } from "../dependences/dataflow.ts";
import { counterValue } from "../rows.ts";
import { byPosition, haveSameInstances } from "./edits.ts";
import { hasEffects, ownInstance, shapeOf, spelledAlike } from "./expressions.ts";

const fewestCopies = 3;
/** How a bound may move from one copy to the next. */
const slopes = [0, 1, -1, 2, -2];

/**
 * Restores a loop of guarded updates of one cell that LLVM has unrolled, such as the taps of a padded filter:
 *
 *     if (i > 0) y[i] += x[i - 1];  y[i] += x[i];  if (i < n - 1) y[i] += x[i + 1];
 *
 * becomes `y[i] += x[i + k - 1]` over 0 ≤ k ≤ 2 and 0 ≤ i + k - 1 < n. The subscripts are extrapolated from the first two
 * copies and the bounds guessed; then each slice is compared with its copy. The order of the instances stays.
 */
export function rerollGuardedUpdates(flow: Dataflow): Dataflow {
  const sorted = flow.scop.statements.toSorted(byPosition);
  const result: Statement[] = [];
  for (let next = 0; next < sorted.length; ) {
    const { rolled, count } = rollFrom(sorted, next, flow.known) ?? { rolled: sorted[next], count: 1 };
    result.push(rolled);
    next += count;
  }
  return result.length === sorted.length ? flow : flow.with(result);
}

function rollFrom(
  sorted: readonly Statement[],
  start: number,
  known: Polyhedron,
): { rolled: Statement; count: number } | undefined {
  const [first, second] = sorted.slice(start, start + 2);
  if (second === undefined) return undefined;
  const depth = sharedDepth(first, second);
  const isCopy = (index: number): boolean => {
    const copy = sorted[index];
    const isApart = (other: Statement | undefined): boolean =>
      other === undefined || copy.position.slice(0, depth + 1).some((place, d) => place !== other.position[d]);
    return (
      copy !== undefined &&
      accessKey(copy.write) === accessKey(first.write) &&
      shapeOf(copy.value) === shapeOf(first.value) &&
      depthOf(copy) === depthOf(first) &&
      sharedDepth(copy, first) >= depth &&
      copy.predicate === undefined &&
      !hasEffects(copy) &&
      isApart(sorted[index - 1]) &&
      isApart(sorted[index + 1])
    );
  };
  if (!isCopy(start) || !isCopy(start + 1)) return undefined;

  const body = extrapolated(deepened(first, depth), deepened(second, depth), counterValue(depth));
  const copies: Statement[] = [];
  while (isCopy(start + copies.length)) {
    const copy = deepened(sorted[start + copies.length], depth);
    if (!spelledAlike(sliceOf(body, depth, copies.length).value, copy.value, copy.domain)) break;
    copies.push(copy);
  }
  const isOneLongUpdate = depth === depthOf(first) && copies.every((copy) => haveSameInstances(copy, copies[0], known));
  if (copies.length < fewestCopies || isOneLongUpdate) return undefined;
  const rolled = { ...body, domain: guessedDomain(copies, depth, known) };
  const isExact = copies.every((copy, index) => haveSameInstances(sliceOf(rolled, depth, index), copy, known));
  return isExact ? { rolled, count: copies.length } : undefined;
}

/** The statement inside one more loop, at `depth`, whose counter it does not mention. */
export function deepened(statement: Statement, depth: number): Statement {
  const counters = ownInstance(statement).map((value, d) => (d < depth ? value : counterValue(d + 1)));
  return {
    ...substituteStatement(statement, atInstance(counters)),
    position: statement.position.toSpliced(depth + 1, 0, 0),
  };
}

export function sliceOf(statement: Statement, depth: number, index: number): Statement {
  return substituteStatement(statement, new Map([[counter(depth), Affine.constant(index)]]));
}

export function extrapolated(first: Statement, second: Statement, step: Affine): Statement {
  const others = nodesOf(second.value);
  const partners = new Map(
    nodesOf(first.value).map((node, index): [Expression, Expression | undefined] => [node, others[index]]),
  );
  const onLine = (a: Affine, b: Affine): Affine => a.plusMultiple(step, b.constant - a.constant);
  return rewriteBody(first, (node, original) => {
    const partner = partners.get(original);
    if (node.kind !== "read" || partner?.kind !== "read" || partner.access.array !== node.access.array) return node;
    const subscripts = node.access.subscripts.map((value, d) => onLine(value, partner.access.subscripts[d]));
    return { ...node, access: { ...node.access, subscripts } };
  });
}

/** The bounds of the copies, continued along the gentlest slope at which they hold for all copies. */
function guessedDomain(copies: readonly Statement[], depth: number, known: Polyhedron): Polyhedron {
  const step = counterValue(depth);
  const contexts = copies.map(({ domain }) => domain.intersect(known));
  const guesses = copies.flatMap(({ domain }, own) =>
    domain.constraints.flatMap(({ kind, expression }): Constraint[] => {
      const slope = slopes.find((rate) =>
        contexts.every((context, index) =>
          context.implies({ kind, expression: expression.plus(rate * (index - own)) }),
        ),
      );
      return slope === undefined ? [] : [{ kind, expression: expression.plus(step.minus(own).times(slope)) }];
    }),
  );
  return Polyhedron.of([atLeast(step, 0), atMost(step, copies.length - 1), ...guesses]).withoutRedundancy();
}
