/** Bundles the `hedron` command and the server that the bridge starts inside a compile. */
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { writeAtomically } from "../src/files.ts";
import { checkoutRoot, commandPath, serverBundle } from "../src/layout.ts";
import { listMachines } from "./list-machines.ts";
import { writeScreeningPolicy } from "./write-screening-policy.ts";

/** Lets esbuild leave out the modules of Hedron's packages whose exports are unused. */
const workspacesHaveNoSideEffects: Plugin = {
  name: "no-side-effects",
  setup: (builder) =>
    builder.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      sideEffects: false,
    })),
};

/** A compile may be running meanwhile, so each file is replaced whole and the entry point goes last. */
async function bundle(options: BuildOptions, entryFile: string): Promise<string[]> {
  const { outputFiles } = await build({
    ...options,
    absWorkingDir: checkoutRoot,
    bundle: true,
    platform: "node",
    target: "node20",
    logLevel: "warning",
    write: false,
  });
  outputFiles.sort((a, b) => Number(a.path === entryFile) - Number(b.path === entryFile));
  mkdirSync(dirname(entryFile), { recursive: true });
  for (const file of outputFiles) writeAtomically(file.path, file.contents);
  return outputFiles.map((file) => basename(file.path));
}

/**
 * `main.js` is all that `hedron cc` loads. It is bundled alone, so that it holds only what it uses of the modules
 * that it shares with the other commands. Those are behind `program.js`, in chunks that load on demand.
 */
async function bundleCommand(): Promise<void> {
  const outdir = join(checkoutRoot, "packages/cli/dist");
  const bundleEntry = (name: string, options: BuildOptions): Promise<string[]> =>
    bundle(
      { ...options, entryPoints: [`packages/cli/src/${name}.ts`], outdir, format: "esm" },
      join(outdir, `${name}.js`),
    );
  const written = [
    ...(await bundleEntry("program", { splitting: true, external: ["mathjs", "commander"] })),
    ...(await bundleEntry("main", { external: ["./program.js"], plugins: [workspacesHaveNoSideEffects] })),
  ];
  for (const name of readdirSync(outdir)) {
    if (name.endsWith(".js") && !written.includes(name)) rmSync(join(outdir, name), { force: true });
  }
}

async function bundleServer(): Promise<void> {
  const bundleEntry = (name: string, outfile: string): Promise<string[]> =>
    bundle({ entryPoints: [`packages/registration/src/server/${name}.ts`], outfile, format: "cjs" }, outfile);
  await bundleEntry("serve", join(dirname(serverBundle), "serve.cjs"));
  await bundleEntry("main", serverBundle);
}

function linkCommands(): void {
  for (const name of readdirSync(dirname(commandPath))) {
    const link = join(checkoutRoot, "node_modules/.bin", basename(name, ".js"));
    if (!existsSync(link)) symlinkSync(relative(dirname(link), join(dirname(commandPath), name)), link);
  }
}

try {
  listMachines();
  writeScreeningPolicy();
  await Promise.all([bundleCommand(), bundleServer()]);
  linkCommands();
} catch (error) {
  // esbuild has printed its own errors, with their positions.
  if (!(error instanceof Error && "errors" in error)) throw error;
  process.exitCode = 1;
}
