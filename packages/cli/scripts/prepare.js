// Builds what the package ships. npm runs this on `npm ci`, on `npm pack`, and in its clone of a git URL.
// Plain JavaScript, since the build tools may not be installed yet.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = realpathSync(fileURLToPath(new URL("../../..", import.meta.url)));
const { name, dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

function run(program, args) {
  const { status } = spawnSync(program, args, { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

function npmIn(folder, ...args) {
  const locally = ["--global=false", "--location=project", `--prefix=${folder}`];
  run("npm", [...args, ...locally, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
}

/**
 * To build its temporary clone of a git URL, npm runs `npm install` there. Under -g that command inherits the flag, so
 * it installs no build tools, and replaces the package's global folder by a link to the clone, which is soon deleted.
 */
function misplacedLink() {
  const { _PACOTE_NO_PREPARE_: isInClone, npm_config_global_prefix: prefix } = process.env;
  if (!isInClone || !prefix) return undefined;
  const path = join(prefix, "lib/node_modules", name);
  return existsSync(path) && lstatSync(path).isSymbolicLink() && realpathSync(path) === root ? path : undefined;
}

/** What npm had unpacked there went with the folder. It may still be unpacking the same files, so none is removed. */
function restoreDependencies(folder) {
  const staging = mkdtempSync(join(root, "node_modules/.staging-"));
  npmIn(staging, "install", "--no-bin-links", ...Object.entries(dependencies).map((pair) => pair.join("@")));
  cpSync(join(staging, "node_modules"), join(folder, "node_modules"), { recursive: true });
}

// `npx hedron` in a checkout links it into npm's cache, which also runs this, perhaps in the middle of a build.
if (process.env.npm_command !== "exec") {
  const globalFolder = misplacedLink();
  if (globalFolder) {
    unlinkSync(globalFolder);
    mkdirSync(globalFolder, { recursive: true });
  }
  if (!existsSync(join(root, "node_modules/tsx"))) npmIn(root, "ci", "--include=dev");
  for (const script of ["build.ts", "build-library.ts"]) {
    run(process.execPath, ["--import=tsx", join("packages/cli/scripts", script)]);
  }
  if (globalFolder) restoreDependencies(globalFolder);
}
