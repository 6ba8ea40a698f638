/** What this Hedron is timed against, beside its own LLVM: that of another built checkout, and GCC. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Build, capture, describeEnding, type Toolchain, UserError } from "@hedron/cli";
import { geometricMean } from "@hedron/cli/statistics";

export type OutsideBuilder = (args: readonly string[], output: string) => Promise<Build>;

/** Builds through that checkout's own `hedron cc`, with the same LLVM. Its bridge is compiled now, outside the timings. */
export async function openBaseline(toolchain: Toolchain, checkout: string): Promise<OutsideBuilder> {
  const command = resolve(checkout, "packages/cli/bin/hedron.js");
  if (![command, resolve(checkout, "packages/cli/dist")].every(existsSync)) {
    throw new UserError(`${checkout} is not a built checkout of Hedron; run \`npm ci && npm run build\` there`);
  }
  const hedron = async (args: readonly string[]): Promise<number> => {
    const env = { HEDRON_LLVM: `${toolchain.version}`, HEDRON_OPTIONS: "" };
    const result = await capture(process.execPath, [command, ...args], { env });
    if (result.status === 0) return result.seconds;
    throw new UserError(`the baseline's hedron ${args.join(" ")} ${describeEnding(result)}\n${result.stderr}`.trim());
  };
  await hedron(["flags"]);
  return async (args, path) => ({ path, compileSeconds: await hedron(["cc", ...args, "-o", path]), remarks: [] });
}

export function gccBuilder(program: string): OutsideBuilder {
  return async (args, path) => {
    const result = await capture(program, [...args, "-o", path]);
    if (result.status === 0) return { path, compileSeconds: result.seconds, remarks: [] };
    throw new UserError(`${program} ${args.join(" ")} ${describeEnding(result)}\n${result.stderr}`.trim());
  };
}

/** `ratios` has, for each program, this Hedron's speed over the baseline's, or nothing if either went wrong. */
export function judgeAgainstBaseline(
  ratios: ReadonlyMap<string, number | undefined>,
  least = 0,
): { readonly verdict: string; readonly passes: boolean } {
  const failed = [...ratios].flatMap(([name, ratio]) => (ratio === undefined ? name : []));
  if (failed.length > 0) return { verdict: `No comparison with the baseline for: ${failed.join(", ")}`, passes: false };
  const mean = geometricMean([...ratios.values()].flatMap((ratio) => ratio ?? []));
  const passes = mean >= least;
  const verdict = `Hedron has ${mean.toFixed(3)} of the baseline's speed, as a geometric mean`;
  return { verdict: passes ? `${verdict}.` : `${verdict}, which is under ${least}.`, passes };
}
