/** Saves a failing program, with the command that showed the fault in its first line. */
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolchain } from "../support/programs.ts";
import { type Comparison, fuzzSettings, type Setting } from "./differential.ts";
import { compilers, generatedFolder, runtimeFlags, runtimeHeaders } from "./executables.ts";
import type { Language } from "./nest.ts";
import type { Failure } from "./outputs.ts";
import type { Program } from "./print-program.ts";

/** How the programs of a batch are built, and what becomes of their failures. */
export interface Trial extends Comparison {
  readonly seed: number;
  readonly flags: readonly string[];
  readonly options: readonly string[];
  /** The folder for failures. */
  readonly save: string;
  /** The most builds spent on shrinking one failure. */
  readonly shrink: number;
  /** The most failures that are shrunk in one file. */
  readonly mostFailures?: number;
}

export function saveFinding(
  trial: Trial,
  name: string,
  { language, text }: Program,
  setting: Setting,
  { kind, detail, traps }: Failure,
): void {
  const { command, extension, comment } = compilers[language];
  const words = ["-O3", ...trial.flags, "-hedron-strict", ...fuzzSettings[setting], ...trial.options];
  const runtime = `clang-${toolchain.version} ${runtimeFlags.join(" ")} ${runtimeHeaders[0]}`;
  const heading = [
    `Found as a ${kind} under: hedron ${command} --llvm ${toolchain.version} ${words.join(" ")}`,
    ...(language === "fortran" ? [`Link it with the object from: ${runtime}`] : []),
    ...(traps ? [`Run it with FUZZ_TRAPS=${traps}`] : []),
  ];
  const path = join(trial.save, `seed${trial.seed}-${name}${extension}`);
  mkdirSync(trial.save, { recursive: true });
  if (text.includes("run_calls(")) {
    for (const header of runtimeHeaders) copyFileSync(join(generatedFolder, header), join(trial.save, header));
  }
  writeFileSync(path, [...heading.map((line) => `${comment} ${line}`), text].join("\n"));
  console.log(`FAILED ${name} (${[language, setting, ...trial.flags].join(" ")}): ${kind}, saved as ${path}`);
  for (const line of detail.split("\n").slice(0, 12)) console.log(`    ${line}`);
}

/** Reads back the first line of a saved program. Hedron's options follow `-hedron-strict`. */
export function readFinding(text: string): { program: Program; flags: string[]; options: string[] } {
  const [, command, flags, options] = /under: hedron (\S+) --llvm \d+ (.*) -hedron-strict(.*)/.exec(text) ?? [];
  const language = (Object.keys(compilers) as Language[]).find((each) => compilers[each].command === command);
  if (!language) throw new Error(`not the first line of a finding: ${text.split("\n", 1)}`);
  const program = { language, text, nestAt: () => "finding" };
  return { program, flags: flags.split(" "), options: options.split(" ").filter(Boolean) };
}
