// Runs `npm ci` unless node_modules already matches the lock file. Plain JavaScript, since nothing is installed yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function isInstalled([folder, { version, optional, link }]) {
  const manifest = join(root, folder, "package.json");
  return optional || (existsSync(manifest) && (link || readJson(manifest).version === version));
}

if (!Object.entries(readJson(join(root, "package-lock.json")).packages).every(isInstalled)) {
  console.error("hedron: installing the npm dependencies");
  const args = ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"];
  process.exitCode = spawnSync("npm", args, { cwd: root, stdio: "inherit" }).status ?? 1;
}
