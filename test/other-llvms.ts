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

run("npm", ["run", "--silent", "build"]);
const asked = process.argv.slice(2);
for (const version of asked.length > 0 ? asked : ["18", "20", "21"]) {
  if (!/^\d+$/.test(version)) throw new Error(`'${version}' is not a major version of LLVM`);
  const prefix = inCheckout(`node_modules/.cache/llvm-${version}`);
  const marker = join(prefix, "complete");
  if (!existsSync(marker)) {
    // Older versions of clang cannot read the headers of the newest C++ library.
    const platform = process.arch === "x64" ? "linux-64" : "linux-aarch64";
    const libraries = ["libstdcxx", "libgcc"].map((name) => `${name}-devel_${platform}=14`);
    const packages = [`clangxx=${version}`, `llvmdev=${version}`, ...libraries];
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
  const lib = join(prefix, "lib");
  const PATH = join(prefix, "bin") + delimiter + process.env.PATH;
  const env = { PATH, LIBRARY_PATH: lib, LD_RUN_PATH: lib, HEDRON_LLVM: version };
  run("npx", ["hedron", "plugin-path"], env);
  // These packages bring neither flang nor the library of LLVM's own profiles.
  run(
    "npx",
    ["vitest", "run", "results/traps", "commands/profile", "--bail=5", "-t", "^(?!.*(Fortran|LLVM's own))"],
    env,
  );
}
