/** Schedules a nest as the file of `-hedron-tuning` says, where it has a valid entry, and otherwise by default. */
import { appendFileSync } from "node:fs";
import { type Outcome, optimize, type ScheduleOptions } from "@hedron/schedule";
import { childrenOf, depthOf, type ScheduleTree } from "@hedron/scop";
import type { ModuleState } from "../host.ts";
import { causeOf } from "../passes/files.ts";
import { type FunctionContext, remarkPass, warn } from "../regions/context.ts";
import type { ScopState } from "../regions/scop-pass.ts";
import { optimizeAsChosen } from "./choice.ts";
import {
  type Entry,
  isDefault,
  isSameFunction,
  isSameNest,
  isSameTarget,
  readTuningFile,
  type Sighting,
  TuningFileError,
} from "./format.ts";
import { defaultEntryOf, scheduleDigest } from "./identity.ts";

export function optimizeAsTuned(state: ScopState, context: FunctionContext, given: ScheduleOptions): Outcome {
  const { options, target } = context;
  if (!options["hedron-tuning"] && !options["hedron-tuning-log"]) return optimize(state.scop, target, given);

  const nest = defaultEntryOf(state, context);
  const ofFunction = entriesFor(context).filter((each) => isSameFunction(each, nest));
  const entry = ofFunction.find((each) => isSameNest(each, nest));
  if (entry && !isDefault(entry.choice)) {
    // Entries of earlier releases were measured with tiles from zero.
    for (const tilesFromZero of [false, true]) {
      const outcome = optimizeAsChosen(state.scop, target, { ...given, tilesFromZero }, entry.choice);
      if (entry.schedule !== undefined && entry.schedule !== scheduleDigest(outcome)) continue;
      log(state, context, { ...nest, choice: entry.choice }, outcome);
      return outcome.kind === "optimized" ? { ...outcome, summary: `${outcome.summary}, as tuned` } : outcome;
    }
    notice(context, nest, "these options, or this release of Hedron, do not give the schedule that was measured");
  }
  // This comes first: a region that runs out of steps here has no entry, though its parts may.
  const outcome = optimize(state.scop, target, given);
  if (!entry && ofFunction.length > 0) notice(context, nest, whyNoneFits(ofFunction, nest));
  log(state, context, nest, outcome);
  return outcome;
}

/** A tuned function has an entry for each of its nests, so one without is new or has changed. */
function whyNoneFits(ofFunction: readonly Entry[], nest: Entry): string {
  if (ofFunction.some((each) => isSameTarget(each, nest))) return "a nest has changed since it was tuned";
  const describe = ({ cpu, parallel }: Entry): string => (parallel ? `${cpu} with threads` : cpu);
  return `it was tuned for ${[...new Set(ofFunction.map(describe))].join(" and ")}, not for ${describe(nest)}`;
}

function notice({ module, options, print }: FunctionContext, nest: Entry, reason: string): void {
  const message = `${options["hedron-tuning"]}: an entry for ${nest.function} in ${nest.file} is ignored: ${reason}`;
  if (!module.warnings.has(message)) print(`hedron: note: ${message}; run \`hedron tune\` again\n`, "stderr");
  module.warnings.add(message);
}

const entriesByModule = new WeakMap<ModuleState, readonly Entry[]>();

/** The file is read at a module's first nest, so a build system's probes of the compiler do not need it. */
function entriesFor({ module, options, remark }: FunctionContext): readonly Entry[] {
  const path = options["hedron-tuning"];
  try {
    if (path && !entriesByModule.has(module)) entriesByModule.set(module, readTuningFile(path));
  } catch (error) {
    if (!(error instanceof TuningFileError)) throw error;
    entriesByModule.set(module, []);
    remark({ kind: "error", pass: remarkPass, message: error.message });
  }
  return entriesByModule.get(module) ?? [];
}

/** Each line is one append, so the compilers of a parallel build can share the file. */
function log({ scop }: ScopState, context: FunctionContext, entry: Entry, outcome: Outcome): void {
  const path = context.options["hedron-tuning-log"];
  if (!path) return;
  const seen: Sighting = {
    entry: { ...entry, schedule: scheduleDigest(outcome) },
    depth: Math.max(0, ...scop.statements.map(depthOf)),
    lanes: outcome.kind === "optimized" ? mostLanes(outcome.scheduled.tree) : 1,
    caches: [...context.target.caches],
  };
  try {
    appendFileSync(path, `${JSON.stringify(seen)}\n`);
  } catch (error) {
    warn(context, `cannot write ${path}: ${causeOf(error)}`);
  }
}

function mostLanes(tree: ScheduleTree): number {
  return Math.max(tree.kind === "jam" ? tree.lanes : 1, ...childrenOf(tree).map(mostLanes));
}
