/** `hedron doctor`: checks each step from the compiler to a running optimized program. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import colors from "picocolors";
import { withEnvironmentOptions } from "../driver/arguments.ts";
import { withScratchFolder } from "../files.ts";
import { buildProgram } from "../measure/builds.ts";
import { parseDeviceTrace, parseTrace, type Remark } from "../measure/reports.ts";
import { capture, describeEnding } from "../processes.ts";
import { pluginPath } from "../toolchain/bridge.ts";
import { checkCcache } from "../toolchain/ccache.ts";
import { checkCmake } from "../toolchain/cmake.ts";
import {
  findToolchain,
  installedToolchains,
  requireTool,
  type Toolchain,
  testedRange,
  testedVersions,
} from "../toolchain/discovery.ts";
import { UserError } from "../user-error.ts";

/** A check gives what it found, or throws a `UserError` that says what to do. */
interface Check {
  readonly subject: string;
  /** What a failure is called, if Hedron works in spite of it. */
  readonly verdict?: "optional" | "warning";
  run(): string | Promise<string>;
}

const probe = `
double a[64][64];
volatile int size = 64;
__attribute__((noinline)) void scale(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = 2 * a[i][j] + i;
}
int main(void) {
  a[5][7] = 3;
  scale(size);
  return a[5][7] != 11 || a[63][63] != 63;
}
`;

export async function doctor(llvm: string | undefined): Promise<number> {
  const toolchain = (): Toolchain => findToolchain(llvm);
  const checks: Check[] = [
    { subject: "Node", run: () => `${process.version} at ${process.execPath}` },
    { subject: "options", run: () => withEnvironmentOptions([]).join(" ") || "HEDRON_OPTIONS is not set" },
    { subject: "LLVM", run: () => describeLlvm(toolchain()) },
    { subject: "bridge", run: () => pluginPath(toolchain()) },
    { subject: "compile", run: () => tryProbe(toolchain(), []) },
    { subject: "threads", verdict: "optional", run: () => tryProbe(toolchain(), ["-polly-parallel"]) },
    { subject: "CUDA", verdict: "optional", run: () => tryDevice(toolchain(), "libcudart") },
    { subject: "OpenCL", verdict: "optional", run: () => tryDevice(toolchain(), "libopencl") },
    { subject: "opt", verdict: "optional", run: () => requireTool(toolchain(), "opt") },
    { subject: "Fortran", verdict: "optional", run: () => requireTool(toolchain(), "flang") },
    { subject: "CMake", verdict: "warning", run: () => checkCmake(toolchain()) },
    { subject: "ccache", verdict: "warning", run: checkCcache },
  ];
  for (const { subject, verdict, run } of checks) {
    const report = (label: string, text: string): void => console.log(`${label}  ${subject.padEnd(8)} ${text}`);
    try {
      report(colors.green("ok      "), await run());
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      report(verdict ? colors.yellow(verdict.padEnd(8)) : colors.red("failed  "), error.message);
      if (!verdict) return 1;
    }
  }
  return 0;
}

function describeLlvm({ version, prefix }: Toolchain): string {
  const others = installedToolchains().filter((other) => other.version !== version);
  const notes = [
    ...(testedVersions.includes(version) ? [] : [`only ${testedRange} are tested`]),
    ...(others.length > 0 ? [`--llvm also takes ${others.map((other) => other.version).join(", ")}`] : []),
  ];
  return [`${version} in ${prefix}`, ...notes].join("; ");
}

async function tryProbe(toolchain: Toolchain, extraOptions: readonly string[]): Promise<string> {
  const { remarks, trace } = await runProbe(toolchain, extraOptions);
  if (!parseTrace(trace).some((count) => count.new > 0)) {
    throw new UserError(["the test nest ran no new code", ...remarks.map(({ message }) => message)].join("; "));
  }
  return `a test nest was transformed and ran correctly${extraOptions.map((option) => ` under ${option}`).join("")}`;
}

async function tryDevice(toolchain: Toolchain, runtime: string): Promise<string> {
  const { remarks, trace } = await runProbe(toolchain, ["-polly-target=gpu", `-polly-gpu-runtime=${runtime}`]);
  const { name, calls, stayed } = parseDeviceTrace(trace);
  if (calls > 0) return `a test nest ran correctly on ${name}`;
  const refusals = remarks.flatMap(({ message }) => /not on the device, since (.*)/.exec(message)?.[1] ?? []);
  throw new UserError(`nests stay on the CPU, since ${[...Object.keys(stayed), ...refusals][0]}`);
}

function runProbe(
  toolchain: Toolchain,
  extraOptions: readonly string[],
): Promise<{ remarks: readonly Remark[]; trace: string }> {
  return withScratchFolder(async (folder) => {
    const source = join(folder, "probe.c");
    writeFileSync(source, probe);
    const options = ["-hedron-strict", "-hedron-trace", "-polly-process-unprofitable", ...extraOptions];
    const output = join(folder, "probe");
    const { remarks } = await buildProgram({
      toolchain,
      optimizer: "hedron",
      sources: [source],
      flags: ["-O2"],
      options,
      output,
    });
    const run = await capture(output, [], { timeoutSeconds: 60 });
    if (run.status !== 0) throw new UserError(`the test program ${describeEnding(run)}\n${run.stderr}`.trim());
    return { remarks, trace: run.stderr };
  });
}
