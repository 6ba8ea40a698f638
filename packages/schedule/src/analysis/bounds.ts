import {
  Affine,
  abs,
  type Bounds,
  boundsOn,
  type Constraint,
  equal,
  type Polyhedron,
  type Variable,
} from "@hedron/polyhedra";
import { affineFormula, counter, countersOf, type Formula, isCounter, type Statement } from "@hedron/scop";
import { memo } from "../memo.ts";

/** Functions of the parameters between which `value` stays over the statement's domain. */
export function rangeOver(statement: Statement, value: Affine): Bounds {
  const name = "(value)";
  const image = statement.domain.and(equal(Affine.variable(name), value)).shadow(countersOf(statement));
  return boundsOn(image.constraints, name);
}

/** At least the number of values that `value` takes over the statement's domain, if that is not empty. */
export function spanOver(statement: Statement, value: Affine): Formula | undefined {
  return leastOf(lengthsBetween(rangeOver(statement, value)));
}

/** The length of a loop whose two ends slide along with an outer one, such as 2w + 1 for i - w ≤ j ≤ i + w. */
export function widthOfBand(statement: Statement, depth: number): Formula | undefined {
  return memo(bandWidths, statement, () => countersOf(statement).map((name) => slidingLength(statement, name)))[depth];
}

/** Whether a bound ties the counter to another. */
export function followsOtherLoop(statement: Statement, depth: number): boolean {
  const isTied = (name: Variable): boolean =>
    statement.domain.constraints.some(
      ({ expression }) => expression.mentions(name) && expression.variables().filter(isCounter).length > 1,
    );
  return memo(ties, statement, () => countersOf(statement).map(isTied))[depth];
}

/** The share of the points between the bounds that the domain has: ½ under `(i + j) % 2 == 0`. */
export function densityOf({ domain }: Statement): number {
  return memo(densities, domain, () => domain.constraints.reduce((share, each) => share * shareMeeting(each), 1));
}

/** Whether such a condition leaves holes in that direction. One on the parity of a time step leaves none in a row. */
export function hasHolesAlong({ domain }: Statement, direction: readonly number[]): boolean {
  const moves = ({ expression }: Constraint): boolean =>
    direction.some((step, d) => step !== 0 && expression.mentions(counter(d)));
  return domain.constraints.some((each) => shareMeeting(each) < 1 && moves(each));
}

/** For a constraint on a remainder, such as `(i + j) mod 2 = 0` or `i mod 4 >= 1`, the share of the values that meet it. */
function shareMeeting({ kind, expression }: Constraint): number {
  for (const { atom, coefficient } of expression.terms) {
    if (atom.kind !== "floor" || abs(coefficient) !== atom.denominator) continue;
    if (!atom.numerator.variables().some(isCounter)) continue;
    const modulus = Number(atom.denominator);
    if (kind === "zero") return 1 / modulus;
    const sign = coefficient < 0n ? 1 : -1;
    const rest = expression.minus(atom.numerator.mod(atom.denominator).times(sign));
    if (!rest.isConstant) continue;
    const count = Number(rest.constant) + (sign > 0 ? modulus : 1);
    return Math.min(1, Math.max(1, count) / modulus);
  }
  return 1;
}

const densities = new WeakMap<Polyhedron, number>();
const ties = new WeakMap<Statement, readonly boolean[]>();
const bandWidths = new WeakMap<Statement, readonly (Formula | undefined)[]>();

function slidingLength({ domain }: Statement, name: Variable): Formula | undefined {
  const { lower, upper } = boundsOn(domain.constraints, name);
  const slides = (value: Affine): boolean => value.variables().some(isCounter);
  const lengths = lengthsBetween({ lower: lower.filter(slides), upper: upper.filter(slides) });
  return leastOf(lengths.filter((length) => !slides(length)));
}

function lengthsBetween({ lower, upper }: Bounds): Affine[] {
  return upper.flatMap((greatest) => lower.map((least) => greatest.minus(least).plus(1)));
}

function leastOf(values: readonly Affine[]): Formula | undefined {
  const operands = values.map(affineFormula);
  return operands.length > 1 ? { kind: "min", operands } : operands[0];
}
