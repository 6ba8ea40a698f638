import type { ModuleState } from "../host.ts";
import { type FunctionContext, remarkPass } from "../regions/context.ts";
import { readTuningFile, type Tuning, TuningFileError } from "./format.ts";

const nothing: Tuning = { nests: [], profiles: [] };
const byModule = new WeakMap<ModuleState, Tuning>();

/** The file is read at a module's first nest, so a build system's probes of the compiler do not need it. */
export function tuningFor({ module, options, remark }: Pick<FunctionContext, "module" | "options" | "remark">): Tuning {
  const path = options["hedron-tuning"];
  try {
    if (path && !byModule.has(module)) byModule.set(module, readTuningFile(path));
  } catch (error) {
    if (!(error instanceof TuningFileError)) throw error;
    byModule.set(module, nothing);
    remark({ kind: "error", pass: remarkPass, message: error.message });
  }
  return byModule.get(module) ?? nothing;
}

/** Each distinct note is given once for a module. */
export function noteOnTuning({ module, options, print }: FunctionContext, text: string, key = text): void {
  if (!module.warnings.has(key)) print(`hedron: note: ${options["hedron-tuning"]}: ${text}\n`, "stderr");
  module.warnings.add(key);
}
