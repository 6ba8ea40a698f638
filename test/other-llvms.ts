/** `npm run test:llvm -- 18 20 21`: the traps on those versions of LLVM, which micromamba installs from conda-forge. */
import { delimiter, join } from "node:path";
import { inCache, installFromCondaForge, run } from "./support/conda.ts";

run("npm", ["run", "--silent", "build"]);
const asked = process.argv.slice(2);
for (const version of asked.length > 0 ? asked : ["18", "20", "21"]) {
  if (!/^\d+$/.test(version)) throw new Error(`'${version}' is not a major version of LLVM`);
  const prefix = inCache(`llvm-${version}`);
  // Older versions of clang cannot read the headers of the newest C++ library.
  const platform = process.arch === "x64" ? "linux-64" : "linux-aarch64";
  const libraries = ["libstdcxx", "libgcc"].map((name) => `${name}-devel_${platform}=14`);
  installFromCondaForge(prefix, [`clangxx=${version}`, `llvmdev=${version}`, ...libraries]);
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
