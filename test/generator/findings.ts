/** Saves a failing program, with the command that showed the fault in its first line. */
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolchain } from "../support/programs.ts";
import { type Failure, fuzzSettings, type Setting } from "./differential.ts";
import { generatedFolder, runtimeHeader } from "./print-program.ts";

/** What all the batches of a run share. */
export interface Trial {
  readonly seed: number;
  readonly flags: readonly string[];
  readonly options: readonly string[];
  /** The folder for failures. */
  readonly save: string;
  /** The most builds spent on shrinking one failure. */
  readonly shrink: number;
}

export function saveFinding(
  trial: Trial,
  name: string,
  text: string,
  setting: Setting,
  { kind, detail }: Failure,
): void {
  const words = ["-O3", ...trial.flags, "-hedron-strict", ...fuzzSettings[setting], ...trial.options];
  const path = join(trial.save, `seed${trial.seed}-${name}.c`);
  mkdirSync(trial.save, { recursive: true });
  if (text.includes(runtimeHeader)) copyFileSync(join(generatedFolder, runtimeHeader), join(trial.save, runtimeHeader));
  writeFileSync(path, `// Found as a ${kind} under: hedron cc --llvm ${toolchain.version} ${words.join(" ")}\n${text}`);
  console.log(`FAILED ${name} (${setting}): ${kind}, saved as ${path}`);
  for (const line of detail.split("\n").slice(0, 12)) console.log(`    ${line}`);
}
