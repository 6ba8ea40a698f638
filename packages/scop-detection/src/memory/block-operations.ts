/** `memset`, `memcpy` and `memmove` as loops over the cells and rows that the array's other accesses use. */
import { type Call, callArgumentAttributes, integerType, type Type } from "@hedron/ir";
import { Affine, atLeast, atMost, gcd, type IntegerSet, lessThan, Polyhedron } from "@hedron/polyhedra";
import { counter } from "@hedron/scop";
import { Polynomial } from "../evolution/polynomial.ts";
import type { Base } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";
import { Declined } from "../rejection.ts";
import { affinePointer, notAffine, type Reference } from "./references.ts";
import { shapeOf } from "./shapes.ts";

export interface BlockOperation {
  /** The number of loops that the call adds. The references' domains include them. */
  readonly loops: number;
  readonly target: Reference;
  readonly source?: Reference;
}

interface Place {
  readonly base: Base;
  readonly offset: Polynomial;
  readonly alignment: number;
}

export function expandBlockOperation(
  modelling: Modelling,
  call: Call,
  operation: "memset" | "memcpy" | "memmove",
  others: readonly Reference[],
): BlockOperation {
  const { region, control, parameters } = modelling;
  const outside = control.reachOf(call.parent).domain;
  const places = (operation === "memset" ? [0] : [0, 1]).map((argument) => placeOf(modelling, call, argument));
  const length = lengthOf(modelling, call);
  const siblings = places
    .map(({ base }) => others.filter((other) => other.base.key === base.key))
    .find((references) => references.length > 0);
  const type = cellType(modelling, length, places, siblings?.[0].type);
  const bytes = BigInt(region.facts.layout.sizeOf(type));
  const alike = siblings?.filter((other) => other.bytes === bytes) ?? [];
  const rows = alike.length > 0 ? shapeOf(modelling, alike, { lenient: true }).dimensions : [];

  const extents: { count: Affine; stride: Polynomial }[] = [];
  let rest = length;
  for (const { stride } of rows.slice(0, -1)) {
    const count = rest.affineRatio(stride);
    if (!count || count.equals(Affine.constant(1))) continue;
    // A negative number of rows of negative length would be a positive length.
    modelling.premises.require([{ where: Polyhedron.universe, value: stride, least: 0n }], outside);
    extents.push({ count, stride });
    rest = stride;
  }
  const cells = rest.content % bytes === 0n && parameters.linearize(rest.mapCoefficients((value) => value / bytes));
  if (!cells) throw new Declined("irregular-shape", call);
  if (!cells.equals(Affine.constant(1))) extents.push({ count: cells, stride: Polynomial.constant(bytes) });

  const depth = region.depthOf(region.loopOf(call.parent));
  const isBackward = operation === "memmove" && mustRunBackward(modelling, call, places, outside);
  let domain = outside;
  let within = Polynomial.zero;
  for (const [index, { count, stride }] of extents.entries()) {
    const step = Affine.variable(counter(depth + index));
    const position = isBackward ? step.negated() : step;
    domain = domain.intersect(Polyhedron.of([atLeast(position, 0), lessThan(position, count)]));
    within = within.plus(Polynomial.from(position).times(stride));
  }
  const [target, source] = places.map(
    ({ base, offset, alignment }, index): Reference => ({
      instruction: call,
      base,
      offset: offset.plus(within),
      where: Polyhedron.universe,
      domain,
      type,
      bytes,
      alignment: Math.min(alignment, Number(bytes)),
      writes: index === 0,
    }),
  );
  return { loops: extents.length, target, source };
}

function placeOf(modelling: Modelling, call: Call, argument: number): Place {
  const pointer = call.operands[argument];
  const [piece, ...more] = affinePointer(modelling, pointer, call)?.pieces ?? [];
  if (!piece?.base || more.length > 0) throw notAffine(modelling, pointer, call);
  const alignment = Number(callArgumentAttributes(call, argument).get("align") ?? 1);
  return { base: piece.base, offset: piece.value, alignment };
}

function lengthOf({ region, control, evolution, premises }: Modelling, call: Call): Polynomial {
  const { domain } = control.reachOf(call.parent);
  const operand = call.operands[2];
  const bits = evolution.at(operand, region.loopOf(call.parent));
  const number =
    bits && evolution.arithmetic(region.facts.layout.bitsOf(operand.type), call.parent).read(bits, "unsigned");
  const length = number && premises.prune(number, domain);
  if (length?.pieces.length !== 1) throw new Declined("unknown-trip-count", call, "in a copy or fill", "");
  premises.require(length.needs, domain);
  return length.pieces[0].value;
}

/** The type of the other accesses, or else the widest integer that divides the length and the offsets. */
function cellType({ region }: Modelling, length: Polynomial, places: readonly Place[], used: Type | undefined): Type {
  const { layout } = region.facts;
  if (used && layout.bitsOf(used) === 8 * layout.sizeOf(used)) return used;
  const bytes = places.reduce((common, { offset }) => gcd(common, offset.content), gcd(length.content, 8n));
  return integerType(8 * Number(bytes));
}

/** A move within one array must read each cell before it overwrites it. */
function mustRunBackward(
  { premises }: Modelling,
  call: Call,
  [to, from]: readonly Place[],
  domain: IntegerSet,
): boolean {
  if (to.base.key !== from.base.key) return false;
  const shift = to.base.kind === "fixed" ? to.offset.minus(from.offset).asAffine : undefined;
  if (shift && premises.proves(domain, atMost(shift, 0))) return false;
  if (shift && premises.proves(domain, atLeast(shift, 0))) return true;
  throw new Declined("unsupported-instruction", call, "memmove in an unknown direction");
}
