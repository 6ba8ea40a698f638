/**
 * A model with parameters in place of constant sizes. The host passes those constants, so the parameters never have
 * other values, and whatever is proved for all values holds for them.
 */
import { i64, integerConstant } from "@hedron/ir";
import { Affine, atLeast, type Constraint, Polyhedron } from "@hedron/polyhedra";
import { affineFormula, constantOf, type Formula, isCounter, type Scop, type ScopArray } from "@hedron/scop";
import { withRolledCopies } from "./rolled-copies.ts";

export class GeneralModel {
  /** The constant lengths of its loops and rows, in an order that depends only on the rest of the model. */
  readonly sizes: bigint[] = [];
  private readonly scop: Scop;

  constructor(given: Scop) {
    const rolled = withRolledCopies(given);
    const byTerms = (a: Constraint, b: Constraint): number => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b));
    const statements = rolled.statements.map((statement) => ({
      ...statement,
      domain: Polyhedron.of(statement.domain.constraints.toSorted(byTerms)),
    }));
    this.scop = { ...rolled, statements };
    withSizes(this.scop, (size) => {
      this.sizes.push(size);
      return Affine.constant(size);
    });
  }

  /** With a parameter for each place in `sizes` that gets a number here. Equal numbers need equal sizes. */
  withParameters(numberAt: (place: number) => number | undefined): Scop {
    const values = new Map<string, bigint>();
    let prefix = "size";
    while (
      [...this.scop.inputs, ...this.scop.parameters, ...this.scop.arrays].some(({ name }) => name.startsWith(prefix))
    )
      prefix += "_";
    let place = 0;
    const scop = withSizes(this.scop, (size) => {
      const number = numberAt(place++);
      if (number === undefined) return Affine.constant(size);
      values.set(`${prefix}${number}`, size);
      return Affine.variable(`${prefix}${number}`);
    });
    const names = [...values.keys()];
    const inputs = [...values].map(([name, size]) => ({
      name,
      type: i64,
      source: { kind: "host", value: integerConstant(i64, size) } as const,
    }));
    return {
      ...scop,
      inputs: [...inputs, ...scop.inputs],
      parameters: [...scop.parameters, ...names.map((name) => ({ name, input: name, signed: true }))],
      context: scop.context.and(...names.map((name) => atLeast(Affine.variable(name), 2))),
    };
  }
}

/** Larger ones come from the range of a type. */
const largestSize = 1n << 24n;

function keyOf({ expression }: Constraint): string {
  return expression.minus(expression.constant).key;
}

function withSizes(scop: Scop, replace: (size: bigint) => Affine): Scop {
  const bounded = (constraint: Constraint): Constraint => {
    const { terms, constant } = constraint.expression;
    const isEnd =
      constraint.kind === "nonNegative" &&
      terms.length === 1 &&
      terms[0].coefficient === -1n &&
      isCounter(terms[0].atom.key);
    if (!isEnd || constant < 1n || constant >= largestSize) return constraint;
    return { ...constraint, expression: constraint.expression.minus(constant + 1n).plus(replace(constant + 1n)) };
  };
  return {
    ...scop,
    statements: scop.statements.map((each) => ({
      ...each,
      domain: Polyhedron.of(each.domain.constraints.map(bounded)),
    })),
    arrays: scop.arrays.map((array) => withRowLengths(array, replace)),
  };
}

function withRowLengths(array: ScopArray, replace: (size: bigint) => Affine): ScopArray {
  const { storage } = array;
  if (storage.kind !== "memory") return array;
  const strides = [...storage.strides];
  for (let d = strides.length - 2; d >= 0; d--) {
    const [outer = 0n, inner = 0n] = [storage.strides[d], storage.strides[d + 1]].map(constantOf);
    if (inner > 0n && outer > inner && outer % inner === 0n)
      strides[d] = scaled(strides[d + 1], replace(outer / inner));
  }
  return { ...array, storage: { ...storage, strides } };
}

function scaled(stride: Formula, length: Affine): Formula {
  const bytes = constantOf(stride);
  if (bytes !== undefined) return affineFormula(length.times(bytes));
  return { kind: "product", operands: [affineFormula(length), stride] };
}
