/** Requests for cache lines. A request never faults, so its cell need not exist. */
import { i32, integerConstant, type Type, voidType } from "@hedron/ir";
import { Affine } from "@hedron/polyhedra";
import { type Access, substituteAccess } from "@hedron/scop";
import { addressOf, layoutOf, plainRowLoader } from "./addresses.ts";
import type { Frame } from "./frame.ts";
import { accessInLane, variesByLane } from "./lanes.ts";
import type { Memory } from "./memory.ts";

/**
 * Asks for the line of the first lane, unless the array lacks a base address of the program's: the pointer of a row
 * that does not exist may not be loaded, and a buffer has other indices than the temporary in it.
 */
export function prefetch(frame: Frame, cells: Access, use: "read" | "write"): void {
  if (layoutOf(frame.kernel, cells.array).base.kind !== "input") return;
  const address = addressOf(frame, accessInLane(cells, 0), plainRowLoader(frame));
  const [writes, secondLevel, data] = [use === "write" ? 1 : 0, 2, 1].map((value) => integerConstant(i32, value));
  frame.writer.ir.callNamed("llvm.prefetch.p0", voidType, [address, writes, secondLevel, data]);
}

/** Asks for the cells that the next tile will hold. */
export function prefetchNextTile({ frame, transfers }: Memory, accumulators: readonly Access[], type: Type): void {
  const [first] = accumulators;
  const moving = [...frame.integers.variables.keys()].findLast((name) =>
    first.subscripts.some((subscript) => subscript.mentions(name)),
  );
  if (moving === undefined || !variesByLane(first) || transfers.isScattered(first, type)) return;
  const next = new Map([[moving, Affine.variable(moving).plus(1)]]);
  for (const cells of accumulators) prefetch(frame, substituteAccess(cells, next), "write");
}
