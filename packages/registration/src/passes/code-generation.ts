import { buildAst, type GenerateOptions, generate, type Plan } from "@hedron/codegen";
import type { Value } from "@hedron/ir";
import { withinSteps } from "@hedron/polyhedra";
import { checkSchedule } from "@hedron/schedule";
import { type Versions, withoutFurtherVersions } from "@hedron/scop";
import { isProfiled, profilingOf } from "../profile/sites.ts";
import { type FunctionContext, fileAndLine, placeOfNest, warn } from "../regions/context.ts";
import { frameLimitOf, unmetDemand } from "../regions/demands.ts";
import { carryProhibitions } from "../regions/hints.ts";
import { isTooLarge } from "../regions/limits.ts";
import {
  type Declined,
  declined,
  type Generated,
  type ScopResult,
  type ScopState,
  type ScopTransform,
  scheduledOf,
  versionsOf,
} from "../regions/scop-pass.ts";
import { claimOf, claimWithTest, formulaText } from "../report/nest-report.ts";
import { SourceNames } from "../report/source-names.ts";
import { violationIn } from "./legality.ts";
import { deviceOf, imageFormatOf, notOnDevice, planForDevice } from "./offload.ts";

/** Regenerates the region whether or not a gain is predicted. No code is emitted for an unchecked schedule. */
export const generateCode: ScopTransform = (state, context) => withDeviceIfPossible(state, context, true);

/** The last pass of the default pipeline: without a predicted gain or a device, the nest stays untouched. */
export const generateCodeIfFaster: ScopTransform = (state, context) => {
  const { options } = context;
  const isForCpu = state.schedule !== undefined || options["polly-process-unprofitable"];
  const mode = options["polly-code-generation"];
  if (mode === "full" || !isForCpu)
    return withDeviceIfPossible(mode === "full" ? state : { ...state, device: undefined }, context, isForCpu);
  if (mode === "ast") buildAst(scheduledOf(state));
  return declined(`-polly-code-generation=${mode} stops before code`);
};

export const generateCodeForDevice: ScopTransform = (state, context) => {
  const planned = state.device === undefined ? planForDevice(state, context) : { kind: "changed" as const, state };
  return planned?.kind === "changed" ? generateCodeIfFaster(planned.state, context) : planned;
};

/** The steps that the device's code may take, so that the CPU's can still be made without it. */
const stepsForDevice = 2_000_000;

/** Whatever goes wrong with the device's version leaves the CPU's as they would be without it. */
function withDeviceIfPossible(state: ScopState, context: FunctionContext, isForCpu: boolean): ScopResult {
  const device = deviceOf(state);
  const both =
    typeof device === "object"
      ? withinSteps(stepsForDevice, () => generateFor({ ...state, device }, context, isForCpu))
      : undefined;
  if (both?.kind === "generated") return both;
  const alone = isForCpu
    ? generateFor({ ...state, device: undefined }, context, true)
    : declined(state.noGain ?? "no pass chose a new order");
  const reason = typeof device === "object" ? (both?.reason ?? "its code takes too many steps") : device;
  if (reason === undefined || (alone.kind === "declined" && alone.reason === reason)) return alone;
  const clause = `; ${notOnDevice(reason)}`;
  return alone.kind === "generated"
    ? { ...alone, summary: alone.summary + clause }
    : { ...alone, reason: alone.reason + clause };
}

function generateFor(state: ScopState, context: FunctionContext, isForCpu: boolean): Generated | Declined {
  const { options, module, target } = context;
  const { site } = state.scop;
  const limit = options["hedron-bisect"];
  if (limit !== undefined && module.regionsTransformed >= limit) return declined(`it is past -hedron-bisect=${limit}`);
  const demand = unmetDemand(state.scop, context);
  if (demand) return declined(demand);
  const refusal = refuseIfIllegal(state, context);
  if (refusal) return refusal;

  const places = (): string[] => site.nests.map(({ parent }) => fileAndLine(context, placeOfNest(context, parent)));
  const isWatched = options["hedron-trace"] || options["hedron-verify"] || isProfiled(context);
  const names = isWatched ? new SourceNames(state.scop, context) : undefined;
  const wording: GenerateOptions["verify"] = names && {
    nest: places()[0],
    nameOf: (array) => names.translate(array),
    variableOf: (value) => variableBehind(value, context),
    placeOf: (instruction) => (context.locate(instruction)?.line ? fileAndLine(context, instruction) : places()[0]),
  };
  const settings: GenerateOptions = {
    trace: options["hedron-trace"] ? [...new Set(places())] : undefined,
    mayTime: options["hedron-measure"],
    claimOf: names && ((assumption) => (isProfiled(context) ? claimWithTest : claimOf)(assumption, names)),
    lengthText: names && ((length) => formulaText(length, names)),
    verify: options["hedron-verify"] ? wording : undefined,
    threadCount: options["polly-num-threads"] || undefined,
    chunkSize: options["polly-scheduling-chunksize"] || undefined,
    mayAdapt: options["hedron-measure"] && !options["polly-parallel-force"] && !options["polly-process-unprofitable"],
    frameLimit: frameLimitOf(context.fn),
    backend: options["polly-omp-backend"],
  };
  let plan = versionsOf(state);
  const offload = typeof state.device === "object" ? { ...state.device, format: imageFormatOf(options) } : undefined;
  const planOf = (versions: Versions): Plan => ({ ...(isForCpu ? versions : { versions: [] }), offload });
  const emit = (versions: Versions): ReturnType<typeof generate> => {
    const whole = planOf(versions);
    const profiling = isProfiled(context) ? profilingOf(state, whole, summaryOf(whole), context) : undefined;
    return generate(whole, target, context.runtime, { ...settings, profiling });
  };
  let generated = emit(plan);
  if (plan.versions.length > 1 && (generated.kind === "declined" || isTooLarge(generated.edit))) {
    plan = withoutFurtherVersions(plan);
    generated = emit(plan);
  }
  if (offload && generated.kind === "generated" && isTooLarge(generated.edit))
    return declined("the code would be too large");
  const isUnchanged = state.schedule?.planned?.versions[0].tree === state.schedule?.tree;
  const plainer =
    isUnchanged && generated.kind !== "declined" && isTooLarge(generated.edit) && state.schedule?.plainer?.();
  if (plainer) {
    return generateFor({ ...plainer, device: undefined }, context, true);
  }
  if (generated.kind === "declined") return { ...generated, tryParts: true };
  // Inlined this early, the new loops would lose the attributes that keep LLVM from making library calls of them.
  const entry = options["polly-position"] === "early" && generated.edit.kernel.functions.get(generated.edit.entry);
  if (entry) entry.attributes = entry.attributes.with("noinline");
  carryProhibitions(site, generated.edit.kernel, context);
  if (++module.regionsTransformed === limit) {
    context.print(
      `hedron: region ${limit}, the last to be transformed, is at ${places()[0]} in ${context.fn.name}\n`,
      "stderr",
    );
  }
  return { ...generated, state: { ...state, isOnlyOnDevice: !isForCpu }, summary: summaryOf(planOf(plan)) };
}

function summaryOf({ versions: [first, ...others], offload }: Plan): string {
  const shapes = others.map(({ name }) => name).join(" and ");
  const onCpu =
    first && (others.length === 0 ? first.summary : `${first.summary}, with other loops for ${shapes} shapes`);
  if (offload === undefined) return onCpu;
  const onDevice = `on the device${offload.contest ? " where that is faster" : ""}, as ${offload.summary}`;
  return onCpu ? `${onDevice}; on the CPU ${onCpu}` : onDevice;
}

/** The source's name for a value, which may be a merge of named ones. */
function variableBehind(value: Value, context: FunctionContext, seen = new Set<Value>()): string | undefined {
  if (value.kind !== "instruction" || seen.has(value)) return undefined;
  seen.add(value);
  const merged = value.opcode === "phi" ? value.operands : [];
  return context.variableName(value) ?? merged.map((each) => variableBehind(each, context, seen)).find(Boolean);
}

function refuseIfIllegal(state: ScopState, context: FunctionContext): Declined | undefined {
  const [fault] = typeof state.device === "object" ? checkSchedule(state.device) : [];
  if (fault) throw new Error(`the device's schedule is illegal: ${fault}`);
  const violation = versionsOf(state).versions.map(violationIn).find(Boolean);
  if (violation === undefined) return undefined;
  if (!state.schedule || state.schedule.isOurs) throw new Error(violation);
  warn(context, `${fileAndLine(context, state.scop.site.nests[0].parent)}: ${violation}`);
  return declined(violation);
}
