/** Optima of the outputs of a system. */
import type Fraction from "fraction.js";
import type { Optimum } from "../optimum.ts";
import { branchAndCut } from "./branch-and-cut.ts";
import type { System } from "./encoding.ts";
import { feasibleTableau, hasIntegerPoint } from "./feasibility.ts";
import { presolve } from "./presolve.ts";
import { add, dot, type Int, multiply, negate, negated, plusConstant, quotient, type Row } from "./row.ts";

export function rationalMinimum(system: System, objective: Row): Optimum<Fraction> {
  const tableau = feasibleTableau(system);
  if (tableau === undefined) return { kind: "empty" };
  const unknown = tableau.add(objective, "free");
  return tableau.minimize(unknown) ? { kind: "bounded", value: tableau.value(unknown) } : { kind: "unbounded" };
}

export function integerMinimum(system: System, objective: Row): Optimum<Int> {
  const reduced = presolve({ ...system, outputs: [objective] });
  const tableau = reduced && feasibleTableau(reduced);
  if (reduced === undefined || tableau === undefined) return { kind: "empty" };
  const unknown = tableau.add(reduced.outputs[0], "free");
  const bounded = tableau.minimize(unknown);
  const isIntegral = tableau.fractionalVariable() < 0;
  if (!isIntegral && !hasIntegerPoint(reduced)) return { kind: "empty" };
  // With rational data, the integer points follow every ray of the polyhedron.
  if (!bounded) return { kind: "unbounded" };
  const reaches = (bound: Int): boolean =>
    hasIntegerPoint(withInequality(reduced, plusConstant(negated(reduced.outputs[0]), bound)));
  return { kind: "bounded", value: isIntegral ? tableau.floor(unknown) : leastFrom(tableau.ceiling(unknown), reaches) };
}

function withInequality(system: System, row: Row): System {
  return { ...system, inequalities: [...system.inequalities, row] };
}

function withValue(system: System, form: Row, value: Int): System {
  return { ...system, equalities: [...system.equalities, plusConstant(form, negate(value))] };
}

/** The least integer from `start` on at which a monotone predicate holds, by doubling and then bisection. */
function leastFrom(start: Int, holds: (value: Int) => boolean): Int {
  let low = start;
  let high = start;
  for (let stride: Int = 1; !holds(high); stride = multiply(stride, 2)) {
    low = add(high, 1);
    high = add(high, stride);
  }
  while (low < high) {
    const middle = quotient(add(low, high), 2);
    if (holds(middle)) high = middle;
    else low = add(middle, 1);
  }
  return low;
}

/** The values of the outputs at some integer point. */
export function integerSample(system: System): Int[] | undefined {
  const reduced = presolve(system);
  const tableau = reduced && feasibleTableau(reduced);
  if (reduced === undefined || tableau === undefined) return undefined;
  const point = tableau.integerSample();
  if (point !== undefined) return reduced.outputs.map((output) => dot(output, point));
  const values: Int[] = [];
  let rest = reduced;
  for (const output of reduced.outputs) {
    const value = valueNearZero(rest, output);
    if (value === undefined) return undefined;
    values.push(value);
    rest = withValue(rest, output, value);
  }
  return values;
}

/** The least non-negative value that a form takes, or else its greatest negative one. */
function valueNearZero(system: System, form: Row): Int | undefined {
  const above = integerMinimum(withInequality(system, form), form);
  if (above.kind === "bounded") return above.value;
  const below = integerMinimum(system, negated(form));
  return below.kind === "bounded" ? negate(below.value) : undefined;
}

/** The lexicographic minimum of the outputs, which must be the leading variables. */
export function lexicographicMinimum(system: System): Optimum<Int[]> {
  return branchAndCut(system) ?? minimumOneByOne(system);
}

function minimumOneByOne(system: System): Optimum<Int[]> {
  if (!hasIntegerPoint(system)) return { kind: "empty" };
  const values: Int[] = [];
  let rest = system;
  for (const output of system.outputs) {
    const least = integerMinimum(rest, output);
    if (least.kind !== "bounded") return least;
    values.push(least.value);
    rest = withValue(rest, output, least.value);
  }
  return { kind: "bounded", value: values };
}
