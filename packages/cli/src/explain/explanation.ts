/** Compiles sources under `-hedron-report`, and gathers what the optimizer says of their nests. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Profile } from "@hedron/registration/profile";
import { type NestReport, nestReport, sourcePath } from "@hedron/registration/report";
import { withEnvironmentOptions } from "../driver/arguments.ts";
import { hedronInvocation } from "../driver/invocation.ts";
import { shortPath } from "../files.ts";
import { driverFor } from "../measure/builds.ts";
import { remarkFlags, withoutRemarks } from "../measure/reports.ts";
import { capture, describeEnding } from "../processes.ts";
import type { Toolchain } from "../toolchain/discovery.ts";
import type { Compilation } from "./compilations.ts";
import { excerptAt } from "./excerpt.ts";
import { adviceOnModules } from "./modules.ts";
import { causeAndAdvice } from "./obstacles.ts";
import { shareOf } from "./shares.ts";

export interface Nest extends Omit<NestReport, "version"> {
  /** The nest's lines, from `line` on. */
  readonly source: readonly string[];
  /** Of the time, given a profile. */
  readonly share?: number;
}

export interface Obstacle {
  readonly cause: string;
  readonly advice?: string;
  readonly nests: number;
}

/** A source about which nothing can be said. */
export interface Problem {
  readonly file: string;
  readonly message: string;
}

/** What `--json` prints. */
export interface Explanation {
  readonly version: 1;
  readonly llvm: number;
  readonly nests: readonly Nest[];
  /** How many loops are not listed, because they hold no other loop and are left to LLVM. */
  readonly singleLoops: number;
  /** The commonest first. */
  readonly obstacles: readonly Obstacle[];
  readonly problems: readonly Problem[];
}

export interface Findings {
  readonly reports: readonly NestReport[];
  readonly problem?: Problem;
}

export async function examine(toolchain: Toolchain, compilation: Compilation, scratch: string): Promise<Findings> {
  const { directory, source, flags, options } = compilation;
  const shown = (file: string): string => shortPath(resolve(directory, file));
  const failed = (message: string): Findings => ({ reports: [], problem: { file: shown(source), message } });
  if (!existsSync(directory)) return failed(`its folder ${directory} does not exist`);
  const level = flags.findLast((word) => /^-O/.test(word)) ?? "-O0";
  if (!/^-O([2-9]|fast)$/.test(level))
    return failed(
      `it is compiled at ${level}, and Hedron works at -O2 and -O3; add \`-- -O3\` to see what it would do`,
    );
  const driver = driverFor([source]);
  // Names come from debug information, and ThinLTO would put off the loop passes.
  const own =
    driver === "flang" ? ["-module-dir", scratch] : ["-fno-lto", "-w", `-fmodules-cache-path=${scratch}/modules`];
  const output = join(scratch, "explained.o");
  rmSync(output, { force: true });
  const args = [...flags, ...own, "-g", ...remarkFlags, "-c", source, "-o", output];
  const allOptions = withEnvironmentOptions([...options, "-hedron-report"]);
  const { program, before, env } = await hedronInvocation(toolchain, driver, args, allOptions);
  const result = await capture(program, [...before, ...args], { env, cwd: directory });
  if (result.status !== 0)
    return failed(
      `${driver} ${describeEnding(result)}\n${withoutRemarks(result.stderr)}${adviceOnModules(result.stderr, directory)}`.trim(),
    );
  // The compiler takes a file of an unknown kind for the linker's, and passes over it.
  if (!existsSync(output))
    return failed(`${driver} compiled nothing; if this is a source, give its language, as in \`-- -x c\``);
  const lines = result.stdout.toString().split("\n");
  const reports = lines
    .filter((line) => line.startsWith('{"version"'))
    .map((line) => nestReport.parse(JSON.parse(line)));
  // flang gives only the last part of the source's path.
  const pathOf = (file: string): string =>
    driver === "flang" && file === basename(source) ? source : sourcePath(file, directory);
  return {
    reports: reports.map((report) => ({ ...report, file: shown(pathOf(report.file)) })),
  };
}

export function explanationOf(
  llvm: number,
  findings: readonly Findings[],
  profiles: readonly Profile[] = [],
): Explanation {
  // Inlining and headers give copies of a nest. It counts as transformed if any copy is.
  const byPlace = new Map<string, NestReport>();
  for (const report of findings.flatMap(({ reports }) => reports)) {
    const place = `${report.file}:${report.line}:${report.column}`;
    const isForeign = report.line === 0 || /^\/usr\/(include|lib)\//.test(resolve(report.file));
    if (!byPlace.get(place)?.transformation && (report.transformation || !isForeign)) byPlace.set(place, report);
  }
  const loops = [...byPlace.values()]
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column)
    .map(({ version: _, ...nest }) => ({
      ...nest,
      source: existsSync(nest.file) ? excerptAt(readFileSync(nest.file, "utf8"), nest.line) : [],
      share: shareOf(nest, profiles),
    }))
    .sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
  const nests = loops.filter((loop) => loop.share || !isSingleLoop(loop));
  const problems = findings.flatMap(({ problem }) => problem ?? []);
  return { version: 1, llvm, nests, singleLoops: loops.length - nests.length, obstacles: obstaclesOf(nests), problems };
}

function isSingleLoop({ transformation, message, source }: Nest): boolean {
  const heads = source.join("\n").match(/\b(for|while)\s*\(|^\s*do\s+\w/gim) ?? [];
  return !transformation && message.includes("single loop") && heads.length <= 1;
}

function obstaclesOf(nests: readonly Nest[]): Obstacle[] {
  const obstacles = new Map<string, Obstacle>();
  for (const { message, transformation } of nests) {
    if (transformation) continue;
    const { cause, advice } = causeAndAdvice(message);
    const key = `${cause}; ${advice}`;
    obstacles.set(key, { cause, advice, nests: (obstacles.get(key)?.nests ?? 0) + 1 });
  }
  return [...obstacles.values()].sort((a, b) => b.nests - a.nests);
}
