/** Under `-hedron-profile`: describes each place that the program reports from, and probes the nests that stay as they are. */
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { hostSizes, type Label, loopProbe, type Profiling } from "@hedron/codegen";
import { digest, type Instruction, type Loop } from "@hedron/ir";
import { forecastsOf, type Versions } from "@hedron/scop";
import { causeOf } from "../passes/files.ts";
import { type FunctionContext, placeOfNest, warn } from "../regions/context.ts";
import { loopsOf } from "../regions/hints.ts";
import type { ScopState } from "../regions/scop-pass.ts";
import { SourceNames } from "../report/source-names.ts";
import { sourceName, withSourceNames } from "../report/symbols.ts";
import type { ProbedNest, SiteLabel, SiteLine } from "./format.ts";
import { hostIdentity, loopNumbers } from "./heat.ts";

export function isProfiled({ options, prober, target }: FunctionContext): boolean {
  return options["hedron-profile"] !== "" && prober !== undefined && target.hasScratchMemory;
}

/** A function that is listed and never runs is cold, so one without its probes must not be listed. */
export function listFunction(context: FunctionContext): void {
  if (isProfiled(context) && context.promising)
    context.prober?.onceEdited(() => log({ kind: "function", ...hostIdentity(context) }, context));
}

/** What new code for a tree that the user has asked for is taken to gain. */
const assumedGain = 10;

export function profilingOf(
  state: ScopState,
  { selection }: Pick<Versions, "selection">,
  summary: string,
  context: FunctionContext,
): Profiling {
  const { site } = state.scop;
  const gains =
    selection &&
    forecastsOf(selection.decision).map(({ favourite, cyclesPerWork }) => cyclesPerWork[0] / cyclesPerWork[favourite]);
  const gain = Math.round(gains ? Math.max(1, ...gains) : assumedGain);
  return profilingFor({ ...describe(site.nests, loopsOf(site, context), summary, context), gain }, state, context);
}

/** `state` is that of a nest that has a model. */
export function probeNest(
  nest: Instruction,
  message: string,
  state: ScopState | undefined,
  context: FunctionContext,
): void {
  const loop = context.loops.loopAt(nest.parent);
  if (!isProfiled(context) || loop === undefined) return;
  const sizes = state ? hostSizes(state.scop) : [];
  const profiling = profilingFor(describe([nest], [loop], message, context), state, context);
  context.prober?.probe(loop.header, loopProbe(context.fn, sizes, context.runtime, profiling));
}

function describe(
  nests: readonly Instruction[],
  loops: readonly Loop[],
  message: string,
  context: FunctionContext,
): ProbedNest {
  const places = nests.map(({ parent }) => placeOfNest(context, parent));
  const { folder = "", inlinedFrom = context.fn.name } = context.prober?.originOf(places[0]) ?? {};
  const file = context.locate(places[0])?.file ?? context.module.name;
  return {
    file: resolve(folder, file),
    lines: [...new Set(places.map((place) => context.locate(place)?.line ?? 0))],
    // What follows a dot marks a copy, or the body of an OpenMP region.
    function: sourceName(inlinedFrom.replace(/(?<=.)\..*/, ""), context),
    message: withSourceNames(message, context),
    host: hostIdentity(context),
    loops: loopNumbers(loops, context),
    isBehind: context.isBehind ?? false,
  };
}

function profilingFor(described: ProbedNest, state: ScopState | undefined, context: FunctionContext): Profiling {
  const { model, trees } = state?.identity ?? {};
  // Trees that gave no code are searched for again, which leads on to the region's parts.
  const nest = { ...described, model, trees: described.gain === undefined && trees?.length ? undefined : trees };
  const names = state && new SourceNames(state.scop, context);
  const named = (name: string): string => withSourceNames(names?.translate(name) ?? name, context);
  const wording = (label: Label): SiteLabel => {
    if (label.kind === "trips") return { ...label, text: "" };
    if (label.kind === "bytes") return { kind: label.kind, text: label.isSent ? "to it" : "back" };
    if (label.kind === "distance") return { kind: label.kind, text: label.arrays.map(named).reverse().join(" - ") };
    return { kind: label.kind, text: named(label.name), number: state?.identity?.numbers.get(label.name) };
  };
  const of = keyOf(nest);
  return {
    path: resolve(context.options["hedron-profile"]),
    keyOf(station, given) {
      const labels = given.map(wording);
      const text =
        station.kind === "version" ? station.name : "fate" in station ? withSourceNames(station.fate, context) : "";
      const key = station.kind === "nest" ? of : keyOf([of, text, labels]);
      log(
        station.kind === "nest" ? { kind: "nest", key, labels, nest } : { kind: station.kind, key, labels, of, text },
        context,
      );
      return BigInt(key);
    },
  };
}

function keyOf(description: object): string {
  return `${(BigInt(`0x${digest(JSON.stringify(description))}`) >> 1n) | (1n << 62n)}`;
}

/** Each line is one append, so the compilers of a parallel build can share the file. */
function log(line: SiteLine, context: FunctionContext): void {
  const path = `${context.options["hedron-profile"]}.sites`;
  try {
    appendFileSync(path, `${JSON.stringify(line)}\n`);
  } catch (error) {
    warn(context, `cannot write ${path}: ${causeOf(error)}`);
  }
}
