/** Builds a generated program, plain or with the Hedron of any checkout, and runs it. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BuildFailure, capture, describeEnding, parseRemarks, type Remark, requireTool } from "@hedron/cli";
import { inCheckout, testProgram } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";
import type { Program } from "./print-program.ts";

/** Holds the headers that the programs include, and the cases that are kept as tests. */
export const generatedFolder: string = testProgram("generated");
export const runtimeHeaders: readonly string[] = ["fuzz-runtime.h", "fuzz-types.h"];
/** They make the first header an object for Fortran, whose functions promise nothing about `errno`. */
export const runtimeFlags: readonly string[] = ["-O2", "-fno-math-errno", "-c", "-x", "c"];

export const compilers = {
  c: { tool: "clang", command: "cc", extension: ".c", comment: "//" },
  "c++": { tool: "clang++", command: "c++", extension: ".cpp", comment: "//" },
  fortran: { tool: "flang", command: "fc", extension: ".f90", comment: "!" },
} as const;

export function commandIn(checkout: string): string {
  return join(checkout, "packages/cli/bin/hedron.js");
}

export interface Run {
  readonly output: string;
  readonly messages: string;
  /** How the program failed, with what it said. */
  readonly ending?: string;
}

export interface Executable {
  readonly remarks: readonly Remark[];
  /** `traps` has a digit for each call. */
  run(traps?: string): Promise<Run>;
}

const runEnvironment = {
  OMP_NUM_THREADS: "3",
  // Idle threads sleep, since there may be fewer cores than threads.
  OMP_WAIT_POLICY: "passive",
  // The first report ends the run, so that the last line of output names its call.
  TSAN_OPTIONS: "halt_on_error=1 atexit_sleep_ms=0",
};

/** One program in a scratch folder. Each build with Hedron replaces the last. */
export class Workbench {
  private readonly source: string;
  private runtimeObject: Promise<unknown> | undefined;
  private unoptimized: Promise<string> | undefined;

  constructor(
    private readonly folder: string,
    readonly program: Program,
    private readonly flags: readonly string[],
  ) {
    this.source = `program${compilers[program.language].extension}`;
    writeFileSync(join(folder, this.source), program.text);
  }

  buildPlain(): Promise<Executable> {
    return this.build("plain", requireTool(toolchain, compilers[this.program.language].tool), []);
  }

  /** LLVM may drop an operation whose result goes unused. Its flags are the program's own all the same. */
  unoptimizedOutput(): Promise<string> {
    const compiler = requireTool(toolchain, compilers[this.program.language].tool);
    this.unoptimized ??= this.build("unoptimized", compiler, [], ["-O0"]).then(async ({ run }) => (await run()).output);
    return this.unoptimized;
  }

  buildWithHedron(options: readonly string[], checkout: string = inCheckout(".")): Promise<Executable> {
    const command = [commandIn(checkout), compilers[this.program.language].command, "--llvm", `${toolchain.version}`];
    const reports = ["-hedron-strict", "-hedron-trace", "-Rpass=polly", "-Rpass-missed=polly"];
    return this.build("hedron", process.execPath, [...command, ...reports, ...options]);
  }

  private async build(
    name: string,
    compiler: string,
    before: readonly string[],
    after: readonly string[] = [],
  ): Promise<Executable> {
    const runtime = this.program.language === "fortran" ? [await this.runtimeForFortran()] : ["-I", generatedFolder];
    const args = [...before, this.source, ...runtime, "-O3", ...this.flags, ...after, "-lm", "-lpthread", "-o", name];
    const remarks = parseRemarks(await this.compile(name, compiler, args));
    return { remarks, run: (traps) => this.run(name, traps) };
  }

  private async runtimeForFortran(): Promise<string> {
    const args = [...runtimeFlags, join(generatedFolder, runtimeHeaders[0]), "-o", "runtime.o"];
    this.runtimeObject ??= this.compile("runtime's", requireTool(toolchain, "clang"), args);
    await this.runtimeObject;
    return "runtime.o";
  }

  private async compile(name: string, compiler: string, args: readonly string[]): Promise<string> {
    const result = await capture(compiler, args, {
      cwd: this.folder,
      env: { HEDRON_OPTIONS: "" },
      timeoutSeconds: 1200,
    });
    if (result.status === 0) return result.stderr;
    const diagnostics = result.stderr.replace(/^.*remark: .*\n(?: .*\n)*/gm, "");
    throw new BuildFailure(`the ${name} build ${describeEnding(result)}\n${diagnostics}`.trim());
  }

  private async run(name: string, traps: string = ""): Promise<Run> {
    const env = { ...runEnvironment, FUZZ_TRAPS: traps };
    const run = await capture(join(this.folder, name), [], { env, cwd: this.folder, timeoutSeconds: 300 });
    const ending = run.status === 0 ? undefined : `${describeEnding(run)}\n${run.stderr}`.trim();
    return { output: run.stdout.toString("latin1"), messages: run.stderr, ending };
  }
}
