import { buildAst, type GenerateOptions, generate } from "@hedron/codegen";
import type { Value } from "@hedron/ir";
import { type Versions, withoutFurtherVersions } from "@hedron/scop";
import { isProfiled, profilingOf } from "../profile/sites.ts";
import { type FunctionContext, fileAndLine, placeOfNest, warn } from "../regions/context.ts";
import { frameLimitOf, unmetDemand } from "../regions/demands.ts";
import { carryProhibitions } from "../regions/hints.ts";
import { isTooLarge } from "../regions/limits.ts";
import {
  declined,
  type ScopResult,
  type ScopState,
  type ScopTransform,
  scheduledOf,
  versionsOf,
} from "../regions/scop-pass.ts";
import { claimOf, claimWithTest, formulaText } from "../report/nest-report.ts";
import { SourceNames } from "../report/source-names.ts";
import { violationIn } from "./legality.ts";

/** Regenerates the region whether or not a gain is predicted. No code is emitted for an unchecked schedule. */
export const generateCode: ScopTransform = (state, context) => {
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
  const emit = (versions: Versions): ReturnType<typeof generate> => {
    const profiling = isProfiled(context) ? profilingOf(state, versions, summaryOf(versions), context) : undefined;
    return generate(versions, target, context.runtime, { ...settings, profiling });
  };
  let generated = emit(plan);
  if (plan.versions.length > 1 && (generated.kind === "declined" || isTooLarge(generated.edit))) {
    plan = withoutFurtherVersions(plan);
    generated = emit(plan);
  }
  const isUnchanged = state.schedule?.planned?.versions[0].tree === state.schedule?.tree;
  const plainer =
    isUnchanged && generated.kind !== "declined" && isTooLarge(generated.edit) && state.schedule?.plainer?.();
  if (plainer) {
    const result = generateCode(plainer, context);
    return result?.kind === "generated" ? { ...result, state: plainer } : result;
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
  return { ...generated, summary: summaryOf(plan) };
};

/** The last pass of the default pipeline: without a predicted gain, the nest stays untouched. */
export const generateCodeIfFaster: ScopTransform = (state, context) => {
  const { options } = context;
  if (!state.schedule && !options["polly-process-unprofitable"])
    return declined(state.noGain ?? "no pass chose a new order");
  const mode = options["polly-code-generation"];
  if (mode === "ast") buildAst(scheduledOf(state));
  return mode === "full" ? generateCode(state, context) : declined(`-polly-code-generation=${mode} stops before code`);
};

function summaryOf({ versions: [first, ...others] }: Versions): string {
  const shapes = others.map(({ name }) => name).join(" and ");
  return others.length === 0 ? first.summary : `${first.summary}, with other loops for ${shapes} shapes`;
}

/** The source's name for a value, which may be a merge of named ones. */
function variableBehind(value: Value, context: FunctionContext, seen = new Set<Value>()): string | undefined {
  if (value.kind !== "instruction" || seen.has(value)) return undefined;
  seen.add(value);
  const merged = value.opcode === "phi" ? value.operands : [];
  return context.variableName(value) ?? merged.map((each) => variableBehind(each, context, seen)).find(Boolean);
}

function refuseIfIllegal(state: ScopState, context: FunctionContext): ScopResult | undefined {
  const violation = versionsOf(state).versions.map(violationIn).find(Boolean);
  if (violation === undefined) return undefined;
  if (!state.schedule || state.schedule.isOurs) throw new Error(violation);
  warn(context, `${fileAndLine(context, state.scop.site.nests[0].parent)}: ${violation}`);
  return declined(violation);
}
