/** Notes how a compiler is run, so that `launcher/shortcut.sh` can run it next time without starting Node. */
import { readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { writeAtomically } from "../files.ts";
import { bridgeSourceFolder, serverBundle } from "../layout.ts";
import { filesBehindChoice } from "../toolchain/discovery.ts";
import { valuesOf } from "./arguments.ts";
import type { PluginInvocation } from "./invocation.ts";

/** The script asks for a note only if the arguments are of the kind that it can pass on by itself. */
export function noteShortcut({ program, plugin, before, env }: PluginInvocation, options: readonly string[]): void {
  const { HEDRON_SHORTCUT: path, HEDRON_SHORTCUT_KEY: key } = process.env;
  delete process.env.HEDRON_SHORTCUT;
  delete process.env.HEDRON_SHORTCUT_KEY;
  // The plugin's folder is known to be private. With threads, the libraries depend on the arguments.
  if (!path || !key || resolve(dirname(path)) !== dirname(plugin) || valuesOf(options)["polly-parallel"]) return;
  const files = filesThatDecide(program, plugin);
  const command = [program, ...before];
  const lines = [key, files.join(":"), files.map(stampOf).join(""), env.HEDRON_OPTIONS, command.join(":")];
  if ([...files, ...command].some((word) => word.includes(":")) || lines.some((line) => line.includes("\n"))) return;
  try {
    writeAtomically(path, `${lines.join("\n")}\n`);
  } catch {
    // With a read-only cache, each command starts Node.
  }
}

function filesThatDecide(program: string, plugin: string): string[] {
  return [
    ...filesBehindChoice(),
    program,
    join(dirname(program), "clang"),
    plugin,
    process.execPath,
    serverBundle,
    ...readdirSync(bridgeSourceFolder).map((name) => join(bridgeSourceFolder, name)),
  ];
}

/** What the script's `stat` prints: inode, size and time of the last change, or nothing. */
function stampOf(file: string): string {
  try {
    const { ino, size, ctimeNs } = statSync(file, { bigint: true });
    return `${ino},${size},${`${ctimeNs}`.replace(/\d{9}$/, ".$&")} `;
  } catch {
    return "";
  }
}
