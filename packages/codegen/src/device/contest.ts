/** Under `hybrid`: asks `runtime/contest.c` whether this call should go to the device. */
import { i64, type Module, ptr, type Value, zeroOf } from "@hedron/ir";
import type { Contest, Cost, Offload } from "@hedron/scop";
import { addChoiceSite, classesOf, type RoughSizes } from "../emit/choice.ts";
import { callRuntime } from "../emit/runtime.ts";
import { int64, type Writer } from "../emit/writer.ts";
import type { DeviceCalls } from "./runtime-calls.ts";

/** The bits after the point in a rate below 1. */
const fractionBits = 12;

export function contestSite(module: Module, contest: Contest | undefined): Value | undefined {
  return contest?.isMeasured ? addChoiceSite(module, "hedron.contest") : undefined;
}

/** Gives a ticket of the measured choice, whose version is 1 for the device. */
export function emitContest(
  writer: Writer,
  sizes: RoughSizes,
  offload: Offload,
  contest: Contest,
  device: DeviceCalls,
  site?: Value,
): Value {
  const costs = [contest.onCpu, contest.overhead, contest.throughput].map((cost) => totalOf(writer, sizes, cost));
  const shape = device.listOf(classesOf(sizes, offload));
  return callRuntime({ writer }, "contest_begin", i64, [
    device.driver,
    device.program,
    site ?? zeroOf(ptr),
    ...costs,
    shape,
  ]);
}

export function totalOf(writer: Writer, sizes: RoughSizes, cost: Cost): Value {
  return cost
    .map(({ amount, rate }) => {
      const shift = rate < 100 ? fractionBits : 0;
      const count = writer.intrinsic("llvm.smax", [sizes.formula(amount), int64(0)]);
      return writer.binary("lshr", writer.binary("mul", count, int64(Math.ceil(rate * 2 ** shift))), int64(shift));
    })
    .reduce((a, b) => writer.binary("add", a, b), int64(0));
}
