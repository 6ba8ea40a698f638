/** Programs and libraries from conda-forge, for the scripts that set up tests. */
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inCheckout } from "./paths.ts";

/** Ends this process if the program fails. */
export function run(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): void {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  if (error) console.error(`cannot start ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

export function inCache(name: string): string {
  return inCheckout(`node_modules/.cache/${name}`);
}

/** Does nothing if an earlier call has filled the prefix. */
export function installFromCondaForge(prefix: string, packages: readonly string[]): void {
  const marker = join(prefix, "complete");
  if (existsSync(marker)) return;
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", ["create", "--quiet", "--yes", "--prefix", prefix, ...channel, ...packages]);
  writeFileSync(marker, "");
}
