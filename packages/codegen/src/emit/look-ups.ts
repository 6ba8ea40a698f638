/** Accesses at addresses from data. Lanes whose cells are adjacent take one load, and any others one each. */
import { type IntegerType, i64, type Value, vectorType } from "@hedron/ir";
import {
  addressSumOf,
  type Expression,
  type IndirectAccess,
  type IndirectRead,
  type IndirectWrite,
  subscriptFromTable,
} from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import type { AffineMap } from "../ast/coordinates.ts";
import { Decline } from "../decline.ts";
import { layoutOf } from "./addresses.ts";
import type { Frame } from "./frame.ts";
import { inLane, lane, progression } from "./lanes.ts";
import { anyLane } from "./masks.ts";
import type { Memory } from "./memory.ts";
import { truthOf } from "./writer.ts";

interface Lanes {
  readonly count: number;
  readonly at: AffineMap;
  readonly active: Value;
  readonly testsForRuns: boolean;
  evaluate(node: Expression): Value;
}

function addressIn(frame: Frame, { array }: IndirectAccess, bytes: Value): Value {
  const { base } = layoutOf(frame.kernel, array);
  if (base.kind !== "input") throw new Decline(`${array} is accessed indirectly, but has no single base address`);
  return frame.writer.offset(frame.valueFor(`input ${base.name}`), bytes);
}

export function emitScatter(memory: Memory, node: IndirectWrite, bytes: Value, value: Value, active: Value): void {
  const { frame, transfers } = memory;
  frame.writer.when(active, () => transfers.storeAt(addressIn(frame, node, bytes), value, node.array));
}

export function emitLookUp({ frame, transfers }: Memory, read: IndirectRead, lanes: Lanes): Value {
  const { writer, integers, kernel } = frame;
  const { array, type } = read;
  const { count, active, evaluate } = lanes;
  const addressAt = (bytes: Value): Value => addressIn(frame, read, bytes);
  const oneByOne = (): Value => transfers.loadAt(addressAt(evaluate(read.operands[0])), type, array, active);
  const { dataLayout } = kernel.module;
  const size = BigInt(dataLayout.sizeOf(type));
  if (count === 1 || BigInt(dataLayout.bitsOf(type)) !== 8n * size) return oneByOne();

  const sum = addressSumOf(read);
  const affine = lanes.at(sum.affine);
  const moving = sum.others.filter((term) => evaluate(term).type.kind === "vector");
  const inOneLoad = (): Value => {
    const firsts = sum.others.map((term) => writer.lane(evaluate(term), 0));
    const bytes = firsts.reduce(
      (a, b) => writer.binary("add", a, b),
      integers.wrapped(integers.affine(inLane(affine, 0)), i64),
    );
    return transfers.loadAdjacent(addressAt(bytes), vectorType(type, count), array, active);
  };
  if (moving.length === 0 && !occursInFloor(affine, lane) && affine.coefficient(lane) === size) return inOneLoad();
  const subscript = moving.length === 1 && !affine.mentions(lane) ? subscriptFromTable(moving[0], size) : undefined;
  if (!subscript || !lanes.testsForRuns || !truthOf(active)) return oneByOne();
  const subscripts = evaluate(subscript);
  const first = writer.lane(subscripts, 0);
  const run = writer.binary(
    "add",
    writer.splat(first, count),
    progression(subscript.type as IntegerType, 0n, 1n, count),
  );
  const isBroken = anyLane(writer, writer.compare("ne", subscripts, run));
  const wraps = writer.compare("slt", writer.lane(run, count - 1), first);
  return writer.choose(writer.any([isBroken, wraps]), oneByOne, inOneLoad);
}
