/** What the profiles, ours and LLVM's, say of a region: whether it is worth new code, and at which sizes it runs. */
import type { Instruction, Loop } from "@hedron/ir";
import { parameterNumbers, type ScheduleOptions } from "@hedron/schedule";
import { countersOf, isCounter, type Scop, type Site } from "@hedron/scop";
import type { Heat } from "../host.ts";
import type { FunctionContext } from "../regions/context.ts";
import { optimizedForSize } from "../regions/demands.ts";
import { loopsOf } from "../regions/hints.ts";
import { functionIdentity, modelDigest } from "../tuning/identity.ts";
import { noteOnTuning, tuningFor } from "../tuning/module-tuning.ts";
import { deservesOwnVersion, type ProfiledFunction, type Usage } from "./format.ts";

const coldFunction: Record<NonNullable<Heat["coldness"]>, string | undefined> = {
  attribute: optimizedForSize,
  profile: "the function was cold in the profile",
  counts: "the function was cold in LLVM's profile",
  settled: undefined,
};

export function whyFunctionIsCold({ heat }: FunctionContext): string | undefined {
  return heat?.coldness && coldFunction[heat.coldness];
}

export function whyRegionIsCold(site: Pick<Site, "nests">, context: FunctionContext): string | undefined {
  return whyLoopsAreCold(loopsOf(site, context), context);
}

/** The time of a hot loop may be that of the nests inside it, so only a model can tell of those. */
export function whyNestsNeedNoModel(nests: readonly Instruction[], context: FunctionContext): string | undefined {
  if (!context.promising) return undefined;
  const around = (loop: Loop | undefined): Loop[] => (loop ? [loop, ...around(loop.parent)] : []);
  const outer = around(context.loops.loopAt(nests[0].parent)?.parent);
  return whyLoopsAreCold([...outer, ...loopsOf({ nests }, context)], context);
}

function whyLoopsAreCold(loops: readonly Loop[], context: FunctionContext): string | undefined {
  const { heat, options, annotations } = context;
  if (!heat || options["polly-process-unprofitable"] || annotations.includes("hedron.require")) return undefined;
  if (loops.length > 0 && loops.every(({ header }) => heat.counts.get(header)?.isCold))
    return "the nest was cold in LLVM's profile";
  const entries = entriesFor(context);
  if (entries.length === 0) return undefined;
  const own = functionIdentity(context);
  const isTuned = tuningFor(context).nests.some((nest) => nest.function === own.function);
  const isHot = loopNumbers(loops, context).some((number) => entries.some(({ hot }) => hot.includes(number)));
  return isHot || isTuned ? undefined : "the nest was cold in the profile";
}

/** How a profile names the loops of a function. */
export function loopNumbers(some: readonly Loop[], { fn, loops }: FunctionContext): number[] {
  const headers = fn.blocks.filter((block) => loops.loopAt(block));
  return some.map(({ header }) => headers.indexOf(header));
}

export function hostIdentity(
  context: FunctionContext,
): Pick<ProfiledFunction, "file" | "function" | "shape" | "settings"> {
  const { home = "", shape = "", settings } = context.heat ?? {};
  return { file: home, function: functionIdentity(context).function, shape, settings };
}

/** Those of the function as it is now. The build for a new profile heeds no old one. */
function entriesFor(context: FunctionContext): ProfiledFunction[] {
  if (!context.heat || context.options["hedron-profile"]) return [];
  const { profiles } = tuningFor(context);
  const own = hostIdentity(context);
  const named = profiles.flatMap(({ functions }) =>
    functions.filter((each) => each.file === own.file && each.function === own.function),
  );
  const current = named.filter(({ shape }) => shape === own.shape);
  if (profiles.length > 0 && current.length === 0) {
    const cause = named.length > 0 ? "has changed since it was profiled, or has other flags" : "is in no profile";
    const subject = `${own.function} in ${functionIdentity(context).file}`;
    noteOnTuning(context, `${subject} ${cause}, and gets the default; run \`hedron profile\` again`, cause);
  }
  return current;
}

const plannedShapes = ["large", "small", "skinny"];

/** The sizes of the profile in which the region took the most time, and the versions of all. */
export function usageOf(scop: Scop, context: FunctionContext): Usage | undefined {
  const regions = entriesFor(context).flatMap(({ regions = [], settings }) =>
    settings === context.heat?.settings ? regions : regions.map((each) => ({ ...each, trees: undefined })),
  );
  const model = regions.length > 0 && modelDigest(scop);
  const usages = regions.filter((each) => each.model === model).sort((a, b) => b.share - a.share);
  if (usages.length === 0) return undefined;
  const trees = usages.flatMap((each) => each.trees ?? []);
  return {
    ...usages[0],
    versions: usages.flatMap((each) => each.versions),
    failsGuard: usages.find((each) => each.failsGuard)?.failsGuard,
    trees: usages.every((each) => each.trees)
      ? plannedShapes.flatMap((shape) => trees.find(({ name }) => name === shape) ?? [])
      : undefined,
  };
}

export function usualCalls(scop: Scop, usage: Usage | undefined, context: FunctionContext): ScheduleOptions["usual"] {
  if (usage) {
    const known = [...parameterNumbers(scop)].filter(([, number]) => number in usage.sizes);
    const sizes = new Map(known.map(([name, number]) => [name, usage.sizes[number]]));
    return { sizes, versions: usage.versions, isMinor: !deservesOwnVersion(usage) };
  }
  const sizes = sizesByCounts(scop, context);
  return sizes.size > 0 ? { sizes } : undefined;
}

/** A loop `0 ≤ i < n + c` that LLVM's profile has seen to make t trips on average tells that n is t - c. */
function sizesByCounts({ statements, site }: Scop, context: FunctionContext): Map<string, number> {
  const sizes = new Map<string, number>();
  const { heat } = context;
  if (!heat || heat.counts.size === 0 || !site) return sizes;
  const inRegion = loopsOf(site, context);
  for (const statement of statements) {
    const block = statement.origin?.parent;
    const around = inRegion.filter((loop) => block && loop.contains(block));
    const counters = countersOf(statement);
    if (around.length !== counters.length) continue;
    const bounds = statement.domain.constraints.map(({ expression }) => expression);
    for (const [depth, name] of counters.entries()) {
      const own = bounds.filter(
        (bound) => bound.mentions(name) && !bound.variables().some((other) => counters.indexOf(other) > depth),
      );
      const end = own.find((bound) => bound.coefficient(name) === -1n && bound.terms.length === 2);
      const size = end?.variables().find((variable) => !isCounter(variable) && end.coefficient(variable) === 1n);
      const isFromZero = own.length === 2 && own.some((bound) => bound.terms.length === 1 && bound.constant === 0n);
      const trips = heat.counts.get(around[depth].header)?.trips;
      if (end && size && isFromZero && trips) sizes.set(size, Math.round(trips) - 1 - Number(end.constant));
    }
  }
  return sizes;
}
