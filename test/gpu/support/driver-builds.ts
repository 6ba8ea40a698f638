/** Builds the libraries in `drivers/`. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { requireTool } from "@hedron/cli";
import { inCheckout } from "../../support/paths.ts";
import { toolchain } from "../../support/programs.ts";

export const driverSources: string = inCheckout("test/gpu/drivers");
export const clang: string = requireTool(toolchain, "clang");

export function textsIn(folder: string): string[] {
  return readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
}

/** Each of `strings` becomes a macro. */
export function buildDriver(
  source: string,
  library: string,
  strings: Readonly<Record<string, string>>,
  flags: readonly string[] = [],
): void {
  const macros = Object.entries(strings).map(([name, value]) => `-D${name}=${JSON.stringify(value)}`);
  const common = ["-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-pthread", "-Wl,-z,nodelete"];
  execFileSync(clang, [...common, ...macros, ...flags, join(driverSources, source), "-ldl", "-lm", "-o", library]);
}
