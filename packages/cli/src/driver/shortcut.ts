/** Notes how a compiler is run, so that `launcher/shortcut.sh` can run it next time without starting Node. */
import { randomUUID } from "node:crypto";
import { readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { bridgeSourceFolder, serverBundle } from "../layout.ts";
import { shellWords } from "../shell-words.ts";
import { filesBehindChoice } from "../toolchain/discovery.ts";
import { valuesOf } from "./arguments.ts";
import type { PluginInvocation } from "./invocation.ts";

const requestVariables = ["HEDRON_SHORTCUT", "HEDRON_SHORTCUT_HEADING", "HEDRON_SHORTCUT_KEY"];

/** The script asks for a note only if the arguments are of the kind that it can pass on by itself. */
export function noteShortcut(invocation: PluginInvocation, options: readonly string[]): void {
  const [path, heading, key] = requestVariables.map((name) => process.env[name]);
  for (const name of requestVariables) delete process.env[name];
  if (!path || !heading || !key) return;
  // The plugin's folder is known to be private. With threads, the libraries depend on the arguments.
  if (resolve(dirname(path)) !== dirname(invocation.plugin) || valuesOf(options)["polly-parallel"]) return;
  try {
    writePrivately(path, `${heading}\n{ ${shellFunction(invocation, key)}; }\n`);
  } catch {
    // With a read-only cache, each command starts Node.
  }
}

/** It returns if the key or a file has changed. In another locale, `stat` may print a decimal comma. */
function shellFunction({ program, plugin, before, env }: PluginInvocation, key: string): string {
  const files = [...new Set(filesThatDecide(program, plugin))];
  return `hedron_run_as_noted() {
  [ "$HEDRON_SHORTCUT_KEY" = ${shellWords(key)} ] || return
  hedron_stamps=$(LC_ALL=C exec stat -L --printf '%i,%s,%.9Z ' -- ${shellWords(...files)} 2>/dev/null)
  [ "$hedron_stamps" = ${shellWords(files.map(stampOf).join(""))} ] || return
  unset ${requestVariables.join(" ")}
  export HEDRON_OPTIONS=${shellWords(env.HEDRON_OPTIONS)}
  exec ${shellWords(program, ...before)} "$@"
}`;
}

/** Only its owner may change a script, whatever the umask. Containers that share a cache may have equal process ids. */
function writePrivately(path: string, script: string): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, script, { mode: 0o600, flag: "wx" });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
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

/** What the note's `stat` prints: inode, size and time of the last change, or nothing. */
function stampOf(file: string): string {
  try {
    const { ino, size, ctimeNs } = statSync(file, { bigint: true });
    return `${ino},${size},${`${ctimeNs}`.replace(/\d{9}$/, ".$&")} `;
  } catch {
    return "";
  }
}
