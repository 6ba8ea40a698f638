import { Affine, type Atom, type Variable } from "../affine.ts";
import { spend } from "../budget.ts";
import type { Constraint } from "../constraint.ts";
import { add, type Int, narrow, negated, type Row, zeros } from "./row.ts";

/** Linear constraints on integer unknowns, and forms whose values are of interest. All rows have `width` entries. */
export interface System {
  readonly width: number;
  readonly equalities: readonly Row[];
  readonly inequalities: readonly Row[];
  readonly outputs: readonly Row[];
}

export interface Encoding extends System {
  /** The atom in each column, from column 1 on. */
  readonly atoms: readonly Atom[];
}

/**
 * Turns expressions into rows. A floor q = ⌊e/d⌋ becomes an unknown with 0 ≤ e - dq ≤ d - 1.
 * The `leading` variables get the first columns, in their order.
 */
export function encode(
  constraints: readonly Constraint[],
  outputs: readonly Affine[] = [],
  leading: readonly Variable[] = [],
): Encoding {
  const atoms: Atom[] = [];
  const columns = new Map<string, number>();
  const register = ({ terms }: Affine): void => {
    for (let i = 0; i < terms.length; i++) {
      const { atom } = terms[i];
      if (columns.has(atom.key)) continue;
      if (atom.kind === "floor") register(atom.numerator);
      columns.set(atom.key, atoms.push(atom));
    }
  };
  for (const name of leading) register(Affine.variable(name));
  for (let i = 0; i < constraints.length; i++) register(constraints[i].expression);
  for (const output of outputs) register(output);

  const width = atoms.length + 1;
  spend((1 + constraints.length + outputs.length) * (1 + (width >> 5)));
  const blank = zeros(width);
  const toRow = ({ terms, constant }: Affine): Int[] => {
    const row = blank.slice();
    row[0] = narrow(constant);
    for (let i = 0; i < terms.length; i++) row[columns.get(terms[i].atom.key) as number] = narrow(terms[i].coefficient);
    return row;
  };

  const equalities: Row[] = [];
  const inequalities: Row[] = [];
  for (let i = 0; i < constraints.length; i++) {
    const { kind, expression } = constraints[i];
    (kind === "zero" ? equalities : inequalities).push(toRow(expression));
  }
  atoms.forEach((atom, index) => {
    if (atom.kind !== "floor") return;
    const rest = toRow(atom.numerator);
    rest[index + 1] = narrow(-atom.denominator);
    const room = negated(rest);
    room[0] = add(room[0], narrow(atom.denominator - 1n));
    inequalities.push(rest, room);
  });
  return { width, equalities, inequalities, outputs: outputs.map(toRow), atoms };
}
