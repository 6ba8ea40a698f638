/** Interval arithmetic on the integer operations of the model, with ends that are computed at run time. */
import { type Expression, operandsOf } from "@hedron/scop";
import type { Frame } from "../emit/frame.ts";
import { constant, type Integer } from "../emit/integers.ts";

/** Holds each value of an integer, read as signed. */
export type Interval = readonly [least: Integer, greatest: Integer];

export function bitsOf({ type }: Expression): bigint {
  return BigInt(type.kind === "integer" ? type.bits : 64);
}

export function typeInterval(node: Expression): Interval {
  const half = 1n << (bitsOf(node) - 1n);
  return [constant(-half), constant(half - 1n)];
}

/** The interval of an operation's exact result, from those of its operands. */
type Rule = (frame: Frame, operand: (index: number) => Interval) => Interval;

export function ruleFor(node: Expression): Rule | undefined {
  const name = node.kind === "call" ? node.callee.split(".")[1] : node.kind === "operation" ? node.opcode : node.kind;
  const [source, second] = operandsOf(node);
  const literal = second?.kind === "constant" && /^\d+$/.test(second.text) ? BigInt(second.text) : undefined;
  const shift = literal !== undefined && literal < bitsOf(node) ? 1n << literal : undefined;
  const isDisjointOr = name === "or" && node.kind === "operation" && node.flags.includes("disjoint");
  switch (isDisjointOr ? "add" : name) {
    case "sext":
    case "trunc":
      return (_, operand) => operand(0);
    case "zext":
      return ({ integers }, operand) => {
        const [least, greatest] = operand(0);
        const isSame = integers.atMost(constant(0), least);
        const top = constant((1n << bitsOf(source)) - 1n);
        return [integers.select(isSame, least, constant(0)), integers.select(isSame, greatest, top)];
      };
    case "add":
      return ({ integers }, operand) => mapEnds(operand(0), (end, side) => integers.add(end, operand(1)[side]));
    case "sub":
      return ({ integers }, operand) => [
        integers.subtract(operand(0)[0], operand(1)[1]),
        integers.subtract(operand(0)[1], operand(1)[0]),
      ];
    case "mul":
      return (frame, operand) =>
        hull(
          frame,
          operand(0).flatMap((a) => operand(1).map((b) => frame.integers.multiply(a, b))),
        );
    case "shl":
      return shift === undefined
        ? undefined
        : ({ integers }, operand) => mapEnds(operand(0), (end) => integers.multiply(end, constant(shift)));
    case "ashr":
      return shift === undefined
        ? undefined
        : ({ integers }, operand) => mapEnds(operand(0), (end) => integers.floorDivide(end, shift));
    case "lshr":
      return shift === undefined ? undefined : () => [constant(0), constant(((1n << bitsOf(node)) - 1n) / shift)];
    case "and":
    case "urem":
    case "umin":
      return literal === undefined ? undefined : () => [constant(0), constant(literal)];
    case "smin":
    case "smax":
      return ({ integers }, operand) =>
        mapEnds(operand(0), (end, side) => integers.extremum(name === "smin" ? "min" : "max", end, operand(1)[side]));
    case "select":
    case "conditional":
      return (frame, operand) => hull(frame, [...operand(1), ...operand(2)]);
    case "piecewise":
      return (frame, operand) =>
        hull(
          frame,
          operandsOf(node).flatMap((_, index) => operand(index)),
        );
    default:
      return undefined;
  }
}

function mapEnds([least, greatest]: Interval, map: (end: Integer, side: 0 | 1) => Integer): Interval {
  return [map(least, 0), map(greatest, 1)];
}

export function hull({ integers }: Frame, values: readonly Integer[]): Interval {
  const extreme = (kind: "min" | "max"): Integer => values.reduce((a, b) => integers.extremum(kind, a, b));
  return [extreme("min"), extreme("max")];
}
