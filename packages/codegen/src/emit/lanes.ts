/** Expressions of one vector of points. They mention the variable `lane`, with 0 ≤ lane < lanes. */
import { type IntegerType, i32, poison, textConstant, type Value, vectorType } from "@hedron/ir";
import { Affine, abs, type Constraint, floorDiv, gcd, type IntegerSet } from "@hedron/polyhedra";
import type { Access } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { type AffineMap, mapAccess } from "../ast/coordinates.ts";
import type { Tile } from "../ast/nodes.ts";
import { withoutConstant } from "../formulas.ts";
import type { Frame } from "./frame.ts";
import { constant } from "./integers.ts";
import { truthOf, type Writer } from "./writer.ts";

export const lane = "#lane";

export function upTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** The variable that holds the place of that point, in a dimension that repeats. */
export function repeatedPoint(variable: string, index: number): string {
  return `${variable}#${index}`;
}

/** For each vector of the tile, in order, the map that puts its points in place of the tile's variables. */
export function vectorsOf({ dimensions, lanes }: Tile): AffineMap[] {
  let points = [new Map<string, Affine>()];
  for (const [index, { variable, size, repeats }] of dimensions.entries()) {
    const width = index === dimensions.length - 1 ? lanes : 1;
    const first = width === 1 ? Affine.zero : Affine.variable(lane);
    const places = upTo(size / width).map((k) =>
      repeats ? Affine.variable(repeatedPoint(variable, k)) : first.plus(k * width),
    );
    points = points.flatMap((point) => places.map((place) => new Map(point).set(variable, place)));
  }
  return points.map((point) => (value) => withoutIdleLanes(value.substitute(point), lanes));
}

/** Drops the lane from floors that it cannot change: with 8 lanes, ⌊(8t + lane)/32⌋ is ⌊t/4⌋. */
function withoutIdleLanes(value: Affine, lanes: number): Affine {
  return value.replaceAtoms((atom) => {
    if (atom.kind !== "floor" || !atom.numerator.mentions(lane)) return undefined;
    const numerator = withoutIdleLanes(atom.numerator, lanes);
    const first = inLane(numerator, 0);
    const grain = gcd(first.content(), atom.denominator);
    const last = first.constant + numerator.coefficient(lane) * BigInt(lanes - 1);
    const isIdle = !occursInFloor(numerator, lane) && floorDiv(first.constant, grain) === floorDiv(last, grain);
    return (isIdle ? first : numerator).floorDiv(atom.denominator);
  });
}

export function inLane(value: Affine, index: number): Affine {
  return value.substitute(new Map([[lane, Affine.constant(index)]]));
}

export function accessInLane(access: Access, index: number): Access {
  return mapAccess(access, (subscript) => inLane(subscript, index));
}

export function variesByLane({ subscripts }: Access): boolean {
  return subscripts.some((subscript) => subscript.mentions(lane));
}

/** What each subscript gains from one lane to the next, if that is the same for all lanes. */
export function laneSteps({ subscripts }: Access): bigint[] | undefined {
  if (subscripts.some((subscript) => occursInFloor(subscript, lane))) return undefined;
  return subscripts.map((subscript) => subscript.coefficient(lane));
}

export function assemble({ ir }: Writer, elements: readonly Value[]): Value {
  const empty: Value = poison(vectorType(elements[0].type, elements.length));
  return elements.reduce((vector, element, index) => ir.insertElement(vector, element, index), empty);
}

export function progression(type: IntegerType, start: bigint, step: bigint, lanes: number): Value {
  const elements = upTo(lanes).map((index) => `${type.text} ${BigInt.asIntN(type.bits, start + step * BigInt(index))}`);
  return textConstant(vectorType(type, lanes), `<${elements.join(", ")}>`);
}

/** The value modulo 2^bits: a scalar if all lanes agree. */
export function laneValues({ writer, integers }: Frame, value: Affine, type: IntegerType, lanes: number): Value {
  const at = (index: number): Value => integers.wrapped(integers.affine(inLane(value, index)), type);
  if (!value.mentions(lane)) return at(0);
  if (occursInFloor(value, lane)) return assemble(writer, upTo(lanes).map(at));
  return writer.binary("add", writer.splat(at(0), lanes), progression(type, 0n, value.coefficient(lane), lanes));
}

/** Where a constraint holds: an `i1` if all lanes agree. */
export function lanesWhere(frame: Frame, { kind, expression }: Constraint, lanes: number): Value {
  const { writer, integers } = frame;
  const at = (index: number): Value => integers.holds({ kind, expression: inLane(expression, index) });
  if (!expression.mentions(lane)) return at(0);
  const step = expression.coefficient(lane);
  // Narrow lanes compare faster. The common part is clamped to where the outcome no longer changes.
  const limit = 1n << 30n;
  if (occursInFloor(expression, lane) || abs(expression.constant) + abs(step) * BigInt(lanes) >= limit) {
    return assemble(writer, upTo(lanes).map(at));
  }
  const common = integers.affine(withoutConstant(inLane(expression, 0)));
  const clamped = integers.extremum("max", integers.extremum("min", common, constant(limit)), constant(-limit));
  const thresholds = progression(i32, -expression.constant, -step, lanes);
  return writer.compare(
    kind === "zero" ? "eq" : "sge",
    writer.splat(integers.wrapped(clamped, i32), lanes),
    thresholds,
  );
}

/** Joins conditions, of which some may be vectors. */
export function combine(writer: Writer, kind: "all" | "any", conditions: readonly Value[]): Value {
  const vectors = conditions.filter(({ type }) => type.kind === "vector");
  const scalar = writer[kind](conditions.filter(({ type }) => type.kind !== "vector"));
  if (vectors.length === 0 || truthOf(scalar) === (kind === "any")) return scalar;
  return writer[kind](truthOf(scalar) === undefined ? [...vectors, writer.shapedLike(vectors[0], scalar)] : vectors);
}

export function lanesWithin(frame: Frame, set: IntegerSet, map: AffineMap, lanes: number): Value {
  const holds = ({ kind, expression }: Constraint): Value =>
    lanesWhere(frame, { kind, expression: map(expression) }, lanes);
  return combine(
    frame.writer,
    "any",
    set.pieces.map(({ constraints }) => combine(frame.writer, "all", constraints.map(holds))),
  );
}
