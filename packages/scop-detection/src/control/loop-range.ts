/**
 * Trip counts. The last iteration is the least count, from the first one on, at which an exit that every iteration
 * tests is taken: a parametric minimum. Any other exit must not be taken before.
 * The tests are evaluated as if nothing wrapped; by
 * induction over the iterations that is right, provided nothing wraps up to the last one.
 */

import { type Block, type Loop, terminatorOf } from "@hedron/ir";
import { Affine, abs, atLeast, atMost, IntegerSet, Polyhedron, parametricMinimum } from "@hedron/polyhedra";
import { negated } from "../evolution/arithmetic.ts";
import { marginOf, withinSteps } from "../evolution/inequalities.ts";
import type { Premises } from "../evolution/premises.ts";
import type { Condition, Symbolic } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";
import { isTestedEachTime } from "../regions/exits.ts";
import { Declined } from "../rejection.ts";
import type { Bound, LoopRange } from "./edges.ts";

/** The counts from the first one on, without end. */
export function startedRange(counter: string, entry: IntegerSet, first: Symbolic): IntegerSet {
  const count = Affine.variable(counter);
  const pieces = first.pieces.map(({ where, value }) => where.and(atLeast(count, value.asAffine ?? 0)));
  return entry.intersect(IntegerSet.of(...pieces));
}

export function rangeOf(
  modelling: Modelling,
  loop: Loop,
  entry: IntegerSet,
  first: Symbolic,
  started: IntegerSet,
): LoopRange {
  const { region, premises, conditions } = modelling;
  const counter = region.counterOf(loop);
  const exits = region.facts.exitsOf(loop);
  const testOf = (from: Block, to: Block): Condition => {
    const test = conditions.ofEdge(from, to) ?? steppedExit(modelling, from, to, entry);
    if (!test) throw new Declined(exits.length > 1 ? "early-exit" : "unknown-trip-count", terminatorOf(from));
    return test;
  };
  const isRegular = (from: Block): boolean => isTestedEachTime(region.facts, loop, from);
  const tests = exits.filter(({ from }) => isRegular(from)).map(({ from, to }) => testOf(from, to));
  const leaving = tests.reduce((union, { holds }) => union.union(holds), IntegerSet.empty);
  const last =
    plainLast(premises, counter, entry, first, leaving) ?? leastExit(premises, counter, entry, started, leaving);
  const upToLast = last.map(({ where, value }) => where.and(atMost(Affine.variable(counter), value)));
  const domain = premises.simplify(started.intersect(IntegerSet.of(...upToLast)));
  for (const { needs } of tests) premises.require(needs, domain);
  const beforeLast = IntegerSet.of(
    ...last.map(({ where, value }) => where.and(atMost(Affine.variable(counter), value.minus(1)))),
  );

  const domainOf = (from: Block, to: Block, reached: IntegerSet): IntegerSet => {
    if (exits.length === 1 && !loop.contains(to)) return entry;
    if (exits.length === 1 && terminatorOf(from).opcode === "br")
      return premises.simplify(reached.intersect(beforeLast));
    const { holds, needs } = testOf(from, to);
    premises.require(needs, reached);
    const taken = reached.intersect(holds);
    if (loop.contains(to)) return premises.simplify(taken);
    if (!isRegular(from)) {
      if (!premises.isEmpty(taken.intersect(beforeLast))) throw new Declined("early-exit", terminatorOf(from));
      if (modelling.control.reachOf(from).guarded !== undefined) throw new Declined("uneven-exit", terminatorOf(from));
    }
    const atLast = last.flatMap(
      ({ where, value }) => taken.substitute(new Map([[counter, value]])).intersect(where).pieces,
    );
    return premises.simplify(IntegerSet.of(...atLast));
  };
  return { entry, last, domain, domainOf };
}

/** The exit of a loop whose step is fixed but not constant, as in `for (i = 0; i < n; i += step)`. */
function steppedExit(modelling: Modelling, from: Block, to: Block, entry: IntegerSet): Condition | undefined {
  const { opcode, operands, blocks } = terminatorOf(from);
  const margin = opcode === "br" ? marginOf(modelling, operands[0], blocks[0] !== to, from) : undefined;
  const stays = margin && withinSteps(modelling, margin, entry);
  return stays && negated(stays);
}

/** The common case: one exit, at `count = bound` or `count ≥ bound`, with a bound that is never below the start. */
function plainLast(
  premises: Premises,
  counter: string,
  entry: IntegerSet,
  first: Symbolic,
  leaving: IntegerSet,
): Bound[] | undefined {
  if (leaving.pieces.length !== 1 || leaving.pieces[0].constraints.length !== 1) return undefined;
  const [{ kind, expression }] = leaving.pieces[0].constraints;
  const slope = expression.coefficient(counter);
  if (kind === "zero" ? abs(slope) !== 1n : slope <= 0n) return undefined;
  const rest = expression.minus(Affine.variable(counter).times(slope));
  const value = slope < 0n ? rest : rest.negated().ceilDiv(slope);
  const isReached = first.pieces.every((start) =>
    premises.proves(entry.intersect(start.where), atLeast(value, start.value.asAffine ?? 0)),
  );
  return isReached && !rest.mentions(counter) ? [{ where: Polyhedron.universe, value }] : undefined;
}

function leastExit(
  premises: Premises,
  counter: string,
  entry: IntegerSet,
  started: IntegerSet,
  leaving: IntegerSet,
): Bound[] {
  const minimum = parametricMinimum(started.intersect(leaving).intersect(premises.known), [counter]);
  if (minimum.kind === "unbounded" || minimum.pieces.length === 0) throw new Declined("unknown-trip-count");
  const ending = IntegerSet.of(...minimum.pieces.map(({ where }) => where));
  premises.exclude(entry.intersect(premises.known).subtract(ending), "each loop reaches its bound");
  const within = entry.intersect(premises.known).hull();
  const bounds = minimum.pieces
    .filter(({ where }) => !premises.isEmpty(where))
    .map(({ where, values }) => ({ where: where.gist(within), value: values[0] }));
  if (bounds.length === 0) throw new Declined("unknown-trip-count");
  return bounds;
}
