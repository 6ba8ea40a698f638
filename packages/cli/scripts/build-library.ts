/** Builds the entry points that the package exports, and their type declarations. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { checkoutRoot } from "../src/layout.ts";

const outdir = join(checkoutRoot, "packages/cli/dist/library");
const types = join(outdir, "types");

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: checkoutRoot,
  entryPoints: { pass: "packages/registration/src/pass-api.ts", polyhedra: "packages/polyhedra/src/index.ts" },
  outdir,
  bundle: true,
  splitting: true,
  // Its class is part of the interface, so it must be the user's own copy.
  external: ["fraction.js"],
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});
const project = join(checkoutRoot, "packages/cli/scripts/tsconfig.library.json");
execFileSync(join(checkoutRoot, "node_modules/.bin/tsc"), ["-p", project, "--outDir", types], { stdio: "inherit" });

// An installed package has no workspaces, so declarations name each other by path.
for (const name of readdirSync(types, { recursive: true, encoding: "utf8" })) {
  if (!name.endsWith(".d.ts")) continue;
  const file = join(types, name);
  const text = readFileSync(file, "utf8")
    .replace(
      /"@hedron\/([\w-]+)"/g,
      (_, workspace) => `"./${relative(dirname(file), join(types, workspace))}/src/index.ts"`,
    )
    .replace(/("\.[^"]*)\.ts"/g, '$1.js"');
  writeFileSync(file, text);
}
