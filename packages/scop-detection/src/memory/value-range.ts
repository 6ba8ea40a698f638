import type { Value } from "@hedron/ir";
import { type Affine, Polyhedron } from "@hedron/polyhedra";
import { Polynomial } from "../evolution/polynomial.ts";
import { intrinsicName } from "../idioms.ts";
import type { Modelling } from "../modelling.ts";

export type Range = readonly [least: bigint, greatest: bigint];

const deepestLook = 8;

/** Constant bounds on an integer read as signed, from its type and from the masks and clamps that produce it. */
export function rangeOf(value: Value, depth = 0): Range {
  if (value.kind === "integer") return [value.value, value.value];
  const half = 2n ** BigInt((value.type.kind === "integer" ? value.type.bits : 64) - 1);
  const found = depth < deepestLook ? derive(value, (operand) => rangeOf(operand, depth + 1)) : undefined;
  return found && found[0] >= -half && found[1] < half ? found : [-half, half - 1n];
}

/** For `x % n` without sign, or `x & (n - 1)`, as in a table of twiddle factors: the greatest value, for a fixed n. */
export function greatestRemainder(modelling: Modelling, value: Value): Affine | undefined {
  const { region, evolution, premises } = modelling;
  if (value.kind !== "instruction" || !region.contains(value.parent)) return undefined;
  const { opcode, operands } = value;
  if (opcode === "zext" || opcode === "sext") return greatestRemainder(modelling, operands[0]);
  for (const operand of opcode === "and" ? operands : opcode === "urem" ? [operands[1]] : []) {
    const found = evolution.at(operand, region.loopOf(value.parent));
    const size =
      found && evolution.arithmetic(region.facts.layout.bitsOf(value.type), value.parent).read(found, "signed");
    const bound = size?.pieces.length === 1 && !size.pieces[0].value.varies ? size.pieces[0].value.asAffine : undefined;
    if (!size || !bound) continue;
    const greatest = opcode === "urem" ? bound.minus(1) : bound;
    const isSize = { where: Polyhedron.universe, value: Polynomial.from(greatest), least: 0n };
    premises.require([...size.needs, isSize], modelling.control.reachOf(value.parent).domain);
    return greatest;
  }
  return undefined;
}

function spanOf(...values: bigint[]): Range {
  const sorted = values.sort((a, b) => Number(a - b));
  return [sorted[0], sorted[sorted.length - 1]];
}

function derive(value: Value, range: (operand: Value) => Range): Range | undefined {
  if (value.kind !== "instruction" || value.opcode === "load" || value.opcode === "phi") return undefined;
  const name = intrinsicName(value) || value.opcode;
  const [source] = value.operands;
  if (name === "select") return spanOf(...range(value.operands[1]), ...range(value.operands[2]));
  if (source?.type.kind !== "integer") return undefined;
  const [a, b = a] = value.operands.slice(0, 2).map(range);
  const largest = 2n ** BigInt(source.type.bits) - 1n;
  const shift = b[0] === b[1] && b[0] >= 0n && b[0] < source.type.bits ? b[0] : undefined;
  switch (name) {
    case "sext":
    case "trunc":
      return a;
    case "zext":
      return a[0] >= 0n ? a : [0n, largest];
    case "add":
      return [a[0] + b[0], a[1] + b[1]];
    case "sub":
      return [a[0] - b[1], a[1] - b[0]];
    case "mul":
      return spanOf(...a.flatMap((x) => b.map((y) => x * y)));
    case "or":
      return a[0] >= 0n && b[0] >= 0n ? [0n, a[1] + b[1]] : undefined;
    case "and":
    case "umin":
      return b[0] >= 0n ? [0n, b[1]] : a[0] >= 0n ? [0n, a[1]] : undefined;
    case "urem":
      return b[0] > 0n ? [0n, b[1] - 1n] : undefined;
    case "srem":
      return b[0] > 0n ? [1n - b[1], b[1] - 1n] : undefined;
    case "shl":
      return shift === undefined ? undefined : [a[0] << shift, a[1] << shift];
    case "ashr":
      return shift === undefined ? undefined : [a[0] >> shift, a[1] >> shift];
    case "lshr":
      return shift === undefined ? undefined : [0n, (a[0] >= 0n ? a[1] : largest) >> shift];
    case "smin":
      return [spanOf(a[0], b[0])[0], spanOf(a[1], b[1])[0]];
    case "smax":
      return [spanOf(a[0], b[0])[1], spanOf(a[1], b[1])[1]];
    default:
      return undefined;
  }
}
