/** Builds all spellings into one program, plain and with Hedron, and runs them one at a time. */
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  buildProgram,
  capture,
  describeEnding,
  parseTrace,
  type Remark,
  requireTool,
  type Toolchain,
  UserError,
} from "@hedron/cli";

export const computations = ["product", "filter", "solve"] as const;
export type Computation = (typeof computations)[number];

/** n, m and p of `problem.h`. The matrix `a` is n × p, so p is m for a filter and n for a solve. */
export type Sizes = readonly [number, number, number];

export interface Spelling {
  readonly name: string;
  readonly computation: Computation;
  readonly file: string;
  /** The kernel lies strictly between these lines. */
  readonly lines: readonly [number, number];
}

export interface Program {
  readonly path: string;
  readonly remarks: readonly Remark[];
}

export interface Run {
  readonly hash: string;
  readonly seconds: number;
  /** The kernel ran new code, and never fell back. */
  readonly ranNewCode: boolean;
}

const sourceFolder = fileURLToPath(new URL(".", import.meta.url));
const kernelFiles = ["kernels.c", "kernels.cpp", "kernels.f90"];

export function allSpellings(): Spelling[] {
  return kernelFiles.flatMap((file) => {
    const lines = readFileSync(join(sourceFolder, file), "utf8").split("\n");
    return lines.flatMap((text, index): Spelling[] => {
      const name = /^(?:\/\/|!) == (\w+)$/.exec(text)?.[1];
      if (name === undefined) return [];
      const computation = computations.find((each) => name.startsWith(each));
      const end = lines.findIndex((line) => line.startsWith(`RUN(${name})`) || line.includes(`run_${name}(`));
      if (!computation || end < 0) throw new UserError(`${file}: ${name} lacks a known computation or run_${name}`);
      return [{ name, computation, file, lines: [index + 1, end + 1] }];
    });
  });
}

export function isIn({ file, lines }: Spelling, place: Pick<Remark, "file" | "line">): boolean {
  return basename(place.file) === file && lines[0] < place.line && place.line < lines[1];
}

/** Nothing is contracted, because flang and clang fuse different products: so all spellings give the same bits. */
export async function buildSpellings(
  toolchain: Toolchain,
  optimizer: "plain" | "hedron",
  folder: string,
  flags: readonly string[] = [],
): Promise<Program> {
  const objects = await Promise.all(
    ["driver.c", ...kernelFiles].map((file) =>
      buildProgram({
        toolchain,
        optimizer: file === "driver.c" ? "plain" : optimizer,
        sources: [join(sourceFolder, file)],
        flags: ["-c", "-O3", "-ffp-contract=off", "-fPIC", ...flags],
        options: ["-hedron-strict", "-hedron-trace"],
        output: join(folder, `${optimizer}-${file}.o`),
      }),
    ),
  );
  const path = join(folder, optimizer);
  const inputs = objects.map((object) => object.path);
  const link = await capture(requireTool(toolchain, "flang"), [...inputs, "-rdynamic", "-lstdc++", "-o", path]);
  if (link.status !== 0) throw new UserError(`linking the spellings ${describeEnding(link)}\n${link.stderr}`);
  return { path, remarks: objects.flatMap(({ remarks }) => remarks) };
}

export async function runSpelling(program: Program, spelling: Spelling, sizes: Sizes, repeats = 1): Promise<Run> {
  const run = await capture(program.path, [spelling.name, ...[...sizes, repeats].map(String)], { timeoutSeconds: 120 });
  if (run.status !== 0) throw new UserError(`${spelling.name} ${describeEnding(run)}\n${run.stderr}`);
  const [hash, seconds] = run.stdout.toString().split(" ");
  const counts = parseTrace(run.stderr).filter((count) => isIn(spelling, count));
  const ranNewCode = counts.some((count) => count.new > 0) && counts.every(({ fallback }) => fallback === 0);
  return { hash, seconds: Number(seconds), ranNewCode };
}
