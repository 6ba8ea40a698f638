/** Plans a region for a device, beside whatever the CPU gets. */
import type { ImageFormat } from "@hedron/codegen";
import { plannerFor, planOffload } from "@hedron/schedule";
import { constantOf, forecastsOf, isAlwaysBelow, type Offload, type Selection } from "@hedron/scop";
import type { Options } from "../options/table.ts";
import type { FunctionContext } from "../regions/context.ts";
import { frameLimitOf, prefersSmallCode } from "../regions/demands.ts";
import type { ScopState, ScopTransform } from "../regions/scop-pass.ts";
import { mayMeasure } from "./scheduling.ts";

export function imageFormatOf(options: Options): ImageFormat {
  return options["polly-gpu-runtime"] === "libopencl" || options["polly-gpu-arch"].startsWith("spir") ? "spirv" : "ptx";
}

export const planForDevice: ScopTransform = (state, context) => {
  const { options, target } = context;
  const { scop } = state;
  const isHybrid = options["polly-target"] === "hybrid";
  const obstacle = obstacleFor(context);
  if (obstacle) return { kind: "changed", state: { ...state, device: obstacle } };
  const outcome = planOffload(scop, target, {
    isForced: options["polly-process-unprofitable"] && !isHybrid,
    keepsEveryStore: options["hedron-verify"],
  });
  if (outcome.kind === "declined") {
    const { culprit, hasFitParts } = outcome;
    const line = culprit?.origin && context.locate(culprit.origin)?.line;
    const reason = outcome.reason + (line ? ` (line ${line})` : "");
    if (hasFitParts && !isHybrid) return { kind: "declined", reason: notOnDevice(reason), tryParts: true };
    return { kind: "changed", state: { ...state, device: reason } };
  }
  const offload = { ...outcome.offload, scop: { ...outcome.offload.scop, site: scop.site } };
  if (!isHybrid) return { kind: "changed", state: { ...state, device: offload } };
  const { forecaster, workload } = plannerFor(scop, target);
  const cycles = forecaster.cyclesOf(forecaster.original, workload.large) / forecaster.workAt(workload.large);
  const contest = {
    ...outcome.costs(),
    onCpu: [{ amount: offload.work, rate: cycles }],
    isMeasured: mayMeasure(scop, context),
  };
  return { kind: "changed", state: { ...state, device: { ...offload, contest } } };
};

function obstacleFor(context: FunctionContext): string | undefined {
  const { fn, target } = context;
  if (!target.hasScratchMemory || target.architecture === "other" || frameLimitOf(fn) !== undefined)
    return "only hosted code on Linux for x86-64 or AArch64 can call a driver";
  if (fn.attributes.list.some(({ name }) => name.startsWith("sanitize_")))
    return "a sanitizer cannot see into a device";
  return prefersSmallCode(context) ? "the function is optimized for size" : undefined;
}

export function notOnDevice(reason: string): string {
  return `not on the device, since ${reason}`;
}

/**
 * The device's version, or why there is none. In a contest it must beat the best that is forecast for the CPU's
 * versions, so a call whose whole time there is less than the fixed costs never asks.
 */
export function deviceOf({ device, schedule }: ScopState): Offload | string | undefined {
  if (typeof device !== "object" || device.contest === undefined) return device;
  const { contest, work } = device;
  const cycles = Math.min(contest.onCpu[0].rate, bestRateOf(schedule?.planned?.selection));
  const fixed = contest.overhead.reduce((sum, term) => sum + Number(constantOf(term.amount) ?? 0) * term.rate, 0);
  const leastWork = Math.max(device.leastWork, Math.ceil(fixed / cycles));
  if (isAlwaysBelow(work, leastWork)) return "the CPU is predicted to be faster";
  const onCpu = [{ amount: work, rate: cycles }];
  // The contest prices the cells, and not their boxes. No copy moves more than a byte in a cycle.
  return { ...device, leastWork, mostBytes: onCpu, contest: { ...contest, onCpu } };
}

function bestRateOf(selection: Selection | undefined): number {
  const forecasts = selection ? forecastsOf(selection.decision) : [];
  return Math.min(...forecasts.map(({ favourite, cyclesPerWork }) => cyclesPerWork[favourite]));
}
