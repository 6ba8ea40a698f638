/**
 * For a contiguous assumed-shape array, flang sums subscripts times strides in bytes, and shifts the sum to get
 * elements: (j·s₂ + k·s₃) >> 3. That is a polynomial, j·(s₂ >> 3) + k·(s₃ >> 3), if 8 divides each stride.
 */
import { type Instruction, i64, type Value } from "@hedron/ir";
import { Affine, Polyhedron, type Variable } from "@hedron/polyhedra";
import type { Modelling } from "../modelling.ts";
import { Polynomial, varies } from "./polynomial.ts";
import type { Need, Symbolic } from "./symbolic.ts";

const widestElementShift = 4n;
const reason = "each stride is a whole number of elements";

export function isScaledStride({ opcode, type, operands: [bytes, shift] }: Instruction): boolean {
  if (opcode !== "ashr" || type !== i64 || bytes.kind !== "instruction") return false;
  if (bytes.opcode === "mul" && bytes.operands[1].kind !== "integer") return true;
  return (
    bytes.opcode !== "load" && shift.kind === "integer" && shift.value <= widestElementShift && isSumOfStrides(bytes)
  );
}

/** Strides are loaded from a descriptor. Their multiples carry no `nsw`, unlike C's signed arithmetic. */
function isSumOfStrides(value: Value): boolean {
  if (value.kind !== "instruction") return false;
  const { opcode, operands, flags } = value;
  if (opcode === "add" || opcode === "sub") return operands.every(isSumOfStrides);
  const isMultiple = (opcode === "mul" || opcode === "shl") && !flags.has("nsw");
  return opcode === "load" || (isMultiple && operands.some(isSumOfStrides));
}

/** bytes / element, on the assumption that the element's size divides the stride in each term. */
export function inElements(modelling: Modelling, { pieces, needs }: Symbolic, element: bigint): Symbolic | undefined {
  if (pieces.length > 1) return undefined;
  let [{ value }] = pieces;
  const divisible: Need[] = [];
  while (value.content % element !== 0n) {
    const stride = likeliestStride(
      modelling,
      value.filter(({ coefficient }) => coefficient % element !== 0n),
    );
    if (stride === undefined) return undefined;
    const multiple = modelling.parameters.quotient(stride, element).times(element);
    const remainder = Polynomial.from(Affine.variable(stride).minus(multiple));
    divisible.push({ where: Polyhedron.universe, value: remainder, least: 0n, greatest: 0n, reason });
    value = value.substitute(new Map([[stride, multiple]]));
  }
  return {
    pieces: [{ where: pieces[0].where, value: value.mapCoefficients((coefficient) => coefficient / element) }],
    needs: [...needs, ...divisible],
    signed: true,
    unsigned: false,
  };
}

/** The parameter that is a factor of the most terms; of equals, one that is loaded as an `i64`. */
function likeliestStride({ invariants }: Modelling, { terms }: Polynomial): Variable | undefined {
  const names = terms.flatMap(({ factors }) =>
    factors.filter((atom) => atom.kind === "variable" && !varies(atom)).map(({ key }) => key),
  );
  const isLoaded = (name: Variable): boolean => {
    const { source, type } = invariants.named(name);
    const isLoad = source.kind === "host" && source.value.kind === "instruction" && source.value.opcode === "load";
    return type === i64 && (isLoad || source.kind === "cell");
  };
  const score = (name: Variable): number => 2 * names.filter((other) => other === name).length + Number(isLoaded(name));
  return names.toSorted((a, b) => score(b) - score(a))[0];
}
