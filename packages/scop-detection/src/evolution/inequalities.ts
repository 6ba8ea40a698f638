/** Integer comparisons whose sides are polynomials, such as `i * n + j < size` or `i * step < n`. */
import { type Block, i64, type Value } from "@hedron/ir";
import { Affine, atLeast, IntegerSet, lessThan, Polyhedron } from "@hedron/polyhedra";
import type { Expression } from "@hedron/scop";
import type { Modelling } from "../modelling.ts";
import { comparison, integerLiteral, operation, scaledSum } from "../operations.ts";
import { Polynomial, varies } from "./polynomial.ts";
import { type Condition, constant, difference, type Symbolic } from "./symbolic.ts";

const largestOperand = 2n ** 62n;

/** A number, linear in the counters, that is negative exactly if the comparison does not have the outcome. */
export function marginOf(modelling: Modelling, test: Value, outcome: boolean, user: Block): Symbolic | undefined {
  const { region, evolution } = modelling;
  if (test.kind !== "instruction" || test.opcode !== "icmp" || region.isSealed(test)) return undefined;
  const [, sign, direction, strictness] = /^([su])([lg])([te])$/.exec(test.predicate) ?? [];
  const { type } = test.operands[0];
  if (!sign || type.kind !== "integer") return undefined;
  const [a, b] = test.operands.map((operand) => {
    const value = evolution.at(operand, region.loopOf(user));
    return value && evolution.arithmetic(type.bits, user).read(value, sign === "s" ? "signed" : "unsigned");
  });
  if (!a || !b) return undefined;
  const gap = (direction === "l") === outcome ? difference(b, a) : difference(a, b);
  const margin = difference(gap, constant((strictness === "t") === outcome ? 1n : 0n));
  return margin.pieces.every(({ value }) => value.isLinearInCounters) ? margin : undefined;
}

/**
 * Where a margin of the form span - 1 - step·q is not negative, if step and span are fixed and q is affine. For a
 * positive step that is q < ⌈span / step⌉, and the quotient becomes a parameter.
 */
export function withinSteps(modelling: Modelling, margin: Symbolic, domain: IntegerSet): Condition | undefined {
  const { parameters, premises } = modelling;
  const [{ where, value }, ...others] = margin.pieces;
  const moving = value.terms.find(({ factors }) => factors.some(varies));
  if (others.length > 0 || !moving || moving.coefficient > 0n) return undefined;
  const fixed = moving.factors.filter((factor) => !varies(factor));
  const stride = Polynomial.of([{ coefficient: -moving.coefficient, factors: fixed }]);
  const { quotient, remainder } = value.dividedBy(stride);
  if (remainder.varies) return undefined;
  const [step, span] = [stride, remainder.shifted(1n)].map((part) => parameters.linearize(part));
  if (!step || !span || step.hasFloors || span.hasFloors) return undefined;
  const steps = ceilingOf(modelling, span, step);
  if (premises.proves(domain, atLeast(span, 1))) premises.assume(atLeast(steps, 1), "the loops are entered");
  premises.assume(atLeast(step, 1), "each step is positive");
  const fits = [step, span].map((part) => ({
    where,
    value: Polynomial.from(part),
    least: -largestOperand,
    greatest: largestOperand,
  }));
  return {
    holds: IntegerSet.of(Polyhedron.of([lessThan(quotient.negated(), steps)])),
    needs: [...margin.needs, ...fits],
  };
}

/** A parameter for ⌈span / step⌉. It is computed before the step is tested, so it divides by at least 1. */
function ceilingOf({ invariants, parameters }: Modelling, span: Affine, step: Affine): Affine {
  const names = [...new Set([...span.variables(), ...step.variables()])];
  const [zero, one] = [0n, 1n].map((value) => integerLiteral(i64, value));
  const build = (values: readonly Expression[]): Expression => {
    const wide = values.map((value, k) =>
      value.type === i64 || parameters.get(names[k])?.signed ? value : operation("zext", i64, value),
    );
    const [dividend, divisor] = [span, step].map((part) => {
      const terms = names.map((name, k) => ({ index: wide[k], scale: part.coefficient(name) }));
      const used = terms.filter(({ scale }) => scale !== 0n);
      return operation("freeze", i64, scaledSum(part.constant, used));
    });
    const positive = operation("select", i64, comparison("sgt", divisor, zero), divisor, one);
    const isInexact = comparison("sgt", operation("srem", i64, dividend, positive), zero);
    return operation("add", i64, operation("sdiv", i64, dividend, positive), operation("zext", i64, isInexact));
  };
  const operands = names.map((name) => invariants.named(name));
  const steps = invariants.derived(`steps ${span.key} by ${step.key}`, i64, operands, build, "steps");
  parameters.of(steps);
  return Affine.variable(invariants.nameOf(steps));
}
