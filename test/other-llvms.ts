/** `npm run test:llvm -- 18 20 21`: the traps on those versions of LLVM, which micromamba installs from conda-forge. */
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { inCheckout } from "./support/paths.ts";

function run(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): void {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  if (error) console.error(`cannot start ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

const asked = process.argv.slice(2);
for (const version of asked.length > 0 ? asked : ["18", "20", "21"]) {
  if (!/^\d+$/.test(version)) throw new Error(`'${version}' is not a major version of LLVM`);
  const prefix = inCheckout(`node_modules/.cache/llvm-${version}`);
  const marker = join(prefix, "complete");
  if (!existsSync(marker)) {
    const packages = ["clangxx", "llvmdev"].map((name) => `${name}=${version}`);
    run("micromamba", [
      "create",
      "--quiet",
      "--yes",
      "--prefix",
      prefix,
      "--override-channels",
      "--channel",
      "conda-forge",
      ...packages,
    ]);
    writeFileSync(marker, "");
  }
  const PATH = join(prefix, "bin") + delimiter + process.env.PATH;
  run("npx", ["vitest", "run", "test/results/traps", "test/commands/profile", "-t", "^(?!.*(Fortran|LLVM's own))"], {
    PATH,
    HEDRON_LLVM: version,
  });
}
