/** Builds one program in several ways, so that they can be compared. */
import { dirname, extname } from "node:path";
import { argumentsWith, type Driver, hedronInvocation, type Invocation } from "../driver/invocation.ts";
import { runtimeLibraries } from "../driver/openmp.ts";
import { capture, describeEnding } from "../processes.ts";
import { requireTool, type Toolchain } from "../toolchain/discovery.ts";
import { UserError } from "../user-error.ts";
import { parseRemarks, type Remark, remarkFlags, withoutRemarks } from "./reports.ts";

export type Optimizer = "plain" | "polly" | "hedron";

export interface BuildRequest {
  readonly toolchain: Toolchain;
  readonly optimizer: Optimizer;
  readonly sources: readonly string[];
  /** The compiler's flags. They follow the sources, so they may name libraries. */
  readonly flags: readonly string[];
  /** The optimizer's options. `HEDRON_OPTIONS` is not consulted. */
  readonly options?: readonly string[];
  readonly output: string;
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
}

export interface Build {
  readonly path: string;
  readonly compileSeconds: number;
  readonly remarks: readonly Remark[];
}

/** The compiler failed or ran out of time. */
export class BuildFailure extends UserError {}

export async function buildProgram(request: BuildRequest): Promise<Build> {
  const { optimizer, sources, flags, output, timeoutSeconds, signal } = request;
  // flang would leave its module files in the user's folder.
  const hasModuleFolder = flags.some((word) => /^-(J|module-dir)/.test(word));
  const moduleFlags = driverFor(sources) === "flang" && !hasModuleFolder ? ["-module-dir", dirname(output)] : [];
  const args = [...moduleFlags, ...sources, ...flags, "-o", output];
  const invocation = await invocationFor(request, args);
  const { program, env } = invocation;
  const result = await capture(program, argumentsWith(invocation, args), { env, timeoutSeconds, signal });
  if (result.status !== 0) {
    const diagnostics = withoutRemarks(result.stderr);
    throw new BuildFailure(
      `the ${optimizer} build of ${sources.join(" ")} ${describeEnding(result)}\n${diagnostics}`.trim(),
    );
  }
  return { path: output, compileSeconds: result.seconds, remarks: parseRemarks(result.stderr) };
}

async function invocationFor(request: BuildRequest, args: readonly string[]): Promise<Invocation> {
  const { toolchain, optimizer, sources, options = [] } = request;
  const driver = driverFor(sources);
  const plain = { program: requireTool(toolchain, driver), before: [], after: [], env: { HEDRON_OPTIONS: "" } };
  switch (optimizer) {
    case "plain":
      return plain;
    case "polly":
      return { ...plain, before: pollyFlags(options), after: runtimeLibraries(args, options) };
    case "hedron": {
      const invocation = await hedronInvocation(toolchain, driver, args, options);
      return { ...invocation, before: [...invocation.before, ...remarkFlags] };
    }
  }
}

/** Turns on LLVM's own Polly, with those of the options that are its. It has no devices. */
export function pollyFlags(options: readonly string[]): string[] {
  return ["-polly", ...options.filter((option) => /^--?polly-(?!target|gpu-)/.test(option))].flatMap((option) => [
    "-mllvm",
    option,
  ]);
}

export function driverFor(sources: readonly string[]): Driver {
  const hasExtension = (pattern: RegExp): boolean => sources.some((source) => pattern.test(extname(source)));
  if (hasExtension(/^\.(f(\d\d|or|tn|pp)?|cuf)$/i)) return "flang";
  return hasExtension(/^\.((cc|cpp|cxx|c\+\+)m?|C|CPP|cp|ii)$/) ? "clang++" : "clang";
}
