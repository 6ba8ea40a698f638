/** Compiles the C++ bridge for a toolchain on first use. */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { bridgeSourceFolder, runtimeSourceFolder, serverBundle } from "../layout.ts";
import { delegate } from "../processes.ts";
import { UserError } from "../user-error.ts";
import { cachedFile } from "./cache.ts";
import { hasHeaders, installAdvice, requireTool, type Toolchain, testedVersions } from "./discovery.ts";

const compileFlags = ["-std=c++17", "-O1", "-fno-rtti", "-fPIC", "-shared"];

/** The path of the pass plugin for this toolchain and this copy of Hedron. */
export async function pluginPath(toolchain: Toolchain): Promise<string> {
  const { name, flags, sources } = bridgeFor(toolchain);
  return await cachedFile(name, (draft) => compile(toolchain, flags, sources, draft));
}

/** How the plugin is compiled, and a file name that changes with anything that goes into it. */
export function bridgeFor(toolchain: Toolchain): { name: string; flags: string[]; sources: string[] } {
  if (!existsSync(serverBundle)) throw new UserError(`${serverBundle} is missing; run \`npm run build\``);
  const sources = readdirSync(bridgeSourceFolder)
    .sort()
    .map((name) => join(bridgeSourceFolder, name));
  const flags = [
    ...compileFlags,
    `-DHEDRON_NODE=${JSON.stringify(process.execPath)}`,
    `-DHEDRON_SERVER=${JSON.stringify(serverBundle)}`,
    `-DHEDRON_CLANG=${JSON.stringify(requireTool(toolchain, "clang"))}`,
    `-DHEDRON_RUNTIME=${JSON.stringify(runtimeSourceFolder)}`,
  ];
  // An upgrade of LLVM replaces clang, and so changes the key.
  const { size, mtimeMs } = statSync(requireTool(toolchain, "clang"));
  const key = digest([toolchain.prefix, size, mtimeMs, flags, sources.map((path) => readFileSync(path, "utf8"))]);
  return { name: `bridge-${toolchain.version}-${key}.so`, flags, sources };
}

async function compile(toolchain: Toolchain, flags: string[], sources: string[], output: string): Promise<void> {
  const { version, prefix } = toolchain;
  if (!hasHeaders(toolchain)) {
    throw new UserError(`the headers of LLVM ${version} are missing; ${installAdvice([`llvm-${version}-dev`])}`);
  }
  const untested = testedVersions.includes(version) ? "" : ", a version that Hedron is not tested with";
  console.error(`hedron: compiling the bridge to LLVM ${version}${untested} (once, about half a minute)`);
  const units = sources.filter((path) => path.endsWith(".cpp"));
  const args = [...flags, "-I", join(prefix, "include"), ...units, "-o", output];
  // A signal goes on to clang++, so that it does not outlive us and the draft and the lock are removed.
  const { status, signal } = await delegate(requireTool(toolchain, "clang++"), ["-w", ...args], {});
  if (status !== 0) {
    throw new UserError(
      `the bridge to LLVM ${version} did not compile: clang++ ended with ${signal ?? `status ${status}`}`,
    );
  }
}

export function digest(parts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}
