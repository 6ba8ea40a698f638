// Builds what the package ships. npm runs this on `npm ci`, on `npm pack`, and in its clone of a git URL.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cwd = fileURLToPath(new URL("../../..", import.meta.url));
const steps = [
  ["--import=tsx", "packages/cli/scripts/build.ts"],
  ["--import=tsx", "packages/cli/scripts/build-library.ts"],
];

if (!existsSync(join(cwd, "node_modules/tsx"))) {
  // Under -g, npm installs the dependencies of its clone of a git URL in the wrong place.
  console.error("hedron: error: the build tools are not installed. In a checkout, run `npm ci`.");
  console.error("For a global install from a git URL, run `npm pack URL`, and then `npm install -g` on that tarball.");
  process.exit(1);
}

// `npx hedron` in a checkout links it into npm's cache, which also runs this, perhaps in the middle of a build.
if (process.env.npm_command !== "exec") {
  for (const args of steps) {
    const { status } = spawnSync(process.execPath, args, { cwd, stdio: "inherit" });
    if (status !== 0) process.exit(status ?? 1);
  }
}
