/** Region detection on one function: within a budget, and only if the user has not ruled the function out. */
import { type Instruction, isOptimized, terminatorOf } from "@hedron/ir";
import { BudgetExceeded, withBudget } from "@hedron/polyhedra";
import { type Detection, detectScops, type RejectionReason } from "@hedron/scop-detection";
import { whyFunctionIsCold, whyNestsNeedNoModel } from "../profile/heat.ts";
import { usualFusion } from "../target.ts";
import { overBudget, stepsPerRegion } from "./budget.ts";
import type { FunctionContext } from "./context.ts";
import { reportFault } from "./fault.ts";

export function detect(context: FunctionContext): Detection {
  const { fn, options, target, fusion, sequel, plainBuild } = context;
  const exclusion = whyExcluded(context) ?? whyFunctionIsCold(context);
  if (exclusion) return rejectAll(context, exclusion);
  const steps = stepsPerRegion(options);
  const backEnd = { fusion: fusion ?? usualFusion(target.fusedMultiplyAdd), sequel, plainBuild };
  // Both watch the stores to a buffer.
  const keepsAllocations =
    options["hedron-verify"] || fn.attributes.list.some(({ name }) => name.startsWith("sanitize_"));
  const settings = {
    stepsPerRegion: steps,
    ignoreAliasing: options["polly-ignore-aliasing"],
    backEnd,
    keepsAllocations,
    basic: context.hasBasicModels,
    whyUnwanted: (nests: readonly Instruction[]) => whyNestsNeedNoModel(nests, context),
  };
  try {
    // Detection tries smaller regions when one fails, so the function as a whole has a bound too.
    return withBudget(steps * (context.loops.topLevel.length + 1), () => detectScops(fn, settings));
  } catch (error) {
    if (error instanceof BudgetExceeded) return rejectAll(context, overBudget("polly-detect"), "too-complex");
    return rejectAll(context, reportFault(context, "polly-detect", error, "require<polly-detect>"));
  }
}

function whyExcluded({ fn, options, annotations }: FunctionContext): string | undefined {
  const matches = (pattern: RegExp): boolean => pattern.test(fn.name);
  const only = options["polly-only-func"];
  if (only.length > 0 && !only.some(matches)) return "the function does not match -polly-only-func";
  if (options["polly-ignore-func"].some(matches)) return "the function matches -polly-ignore-func";
  if (fn.attributes.has("polly.skip.fn") || annotations.includes("hedron.off")) return "the function opts out";
  return undefined;
}

function rejectAll(
  { loops }: FunctionContext,
  message: string,
  reason: RejectionReason = "unsupported-function",
): Detection {
  const nests = loops.topLevel.filter((loop) => !isOptimized(loop)).map(({ header }) => terminatorOf(header));
  return {
    scops: [],
    rejections: nests.map((nest) => ({ reason, nest, instruction: nest, message })),
  };
}
