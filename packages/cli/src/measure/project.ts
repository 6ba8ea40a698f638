/** Builds a project by its own command, once for each optimizer. Each build has a copy of the project's folder. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { compilerCommands } from "../commands/compile.ts";
import { withAbsoluteTuningPath } from "../driver/arguments.ts";
import type { Driver } from "../driver/invocation.ts";
import { runtimeLibraries } from "../driver/openmp.ts";
import { optionsText } from "../driver/option-text.ts";
import { commandPath } from "../layout.ts";
import { capture, describeEnding } from "../processes.ts";
import { shellWords } from "../shell-words.ts";
import { findTool, type Toolchain } from "../toolchain/discovery.ts";
import { UserError } from "../user-error.ts";
import { BuildFailure, type Optimizer, pollyFlags } from "./builds.ts";
import { copyProject } from "./project-copy.ts";
import { parseRemarks, type Remark, remarkFlags, withoutRemarks } from "./reports.ts";

export interface ProjectRequest {
  readonly toolchain: Toolchain;
  readonly optimizer: Optimizer;
  readonly command: string;
  /** Added to each run of a compiler. */
  readonly flags: readonly string[];
  readonly options: readonly string[];
  /** A folder for this build alone, which does not exist yet. */
  readonly scratch: string;
  readonly signal?: AbortSignal;
}

const variables: Record<Driver, string> = { clang: "CC", "clang++": "CXX", flang: "FC" };

export async function buildProject(request: ProjectRequest): Promise<{ folder: string; remarks: Remark[] }> {
  const { toolchain, optimizer, command, flags, options, scratch, signal } = request;
  const folder = join(scratch, "project");
  mkdirSync(scratch);
  copyProject(process.cwd(), folder, join(scratch, "linked"));
  const marker = join(scratch, "compiled");
  const env: Record<string, string> = {
    HEDRON_OPTIONS: optimizer === "hedron" ? optionsText(withAbsoluteTuningPath(options)) : "",
    // The compiler commands look for Node there.
    PATH: `${process.env.PATH}${delimiter}${dirname(process.execPath)}`,
  };
  for (const [name, driver] of compilerCommands) {
    const program = findTool(toolchain, driver);
    if (program === undefined) continue;
    const threads = runtimeLibraries(["a.o"], options);
    const words = {
      plain: [program],
      polly: [
        program,
        ...(driver === "flang" ? pollyFlags(options) : mayBeUnused([...pollyFlags(options), ...threads])),
      ],
      hedron: ["/bin/sh", commandPath, name, `--llvm=${toolchain.version}`, ...remarkFlags],
    }[optimizer];
    const launcher = join(scratch, name);
    const script = `#!/bin/sh\n: > ${shellWords(marker)}\nexec ${shellWords(...words)} "$@" ${shellWords(...flags)}\n`;
    writeFileSync(launcher, script, { mode: 0o755 });
    env[variables[driver]] = launcher;
  }
  // A compiler cache would hide the remarks, and cannot tell what is behind a launcher.
  const result = await capture("sh", ["-c", command], { cwd: folder, env: { ...env, CCACHE_DISABLE: "1" }, signal });
  const output = `${result.stdout}${result.stderr}`;
  if (result.status !== 0)
    throw new BuildFailure(`the ${optimizer} build ${describeEnding(result)}\n${withoutRemarks(output)}`.trim());
  if (!existsSync(marker))
    throw new UserError(
      "the --build command ran none of $CC, $CXX and $FC; it must compile afresh with them, as in 'make -B CC=$CC'",
    );
  return { folder, remarks: parseRemarks(output.replaceAll(`${folder}/`, "")) };
}

/** The library comes before the objects that need it, and a command may only compile or only link. */
function mayBeUnused(flags: readonly string[]): string[] {
  const kept = flags.map((flag) =>
    flag.startsWith("-l") ? `-Wl,--push-state,--no-as-needed,${flag},--pop-state` : flag,
  );
  return ["--start-no-unused-arguments", ...kept, "--end-no-unused-arguments"];
}
