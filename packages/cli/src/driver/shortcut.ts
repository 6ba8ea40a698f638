/** Notes how a compiler is run, so that `launcher/launch.sh` can run it next time without starting Node. */
import { randomUUID } from "node:crypto";
import { type BigIntStats, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { bridgeSourceFolder, serverBundle } from "../layout.ts";
import { shellWords } from "../shell-words.ts";
import { filesBehindChoice, foldersOnPath } from "../toolchain/discovery.ts";
import { valuesOf } from "./arguments.ts";
import { links, onlyPreprocesses } from "./compiler-command.ts";
import type { PluginInvocation } from "./invocation.ts";

/** The script asks for a note only if the arguments are of the kind that it can pass on by itself. */
export interface NoteRequest {
  readonly path: string;
  readonly heading: string;
  /** The settings for which the note holds. */
  readonly key: string;
}

export function noteShortcut(
  { path, heading, key }: NoteRequest,
  invocation: PluginInvocation,
  args: readonly string[],
  options: readonly string[],
): void {
  // The plugin's folder is known to be private.
  if (resolve(dirname(path)) !== dirname(invocation.plugin)) return;
  // The script's reading of the arguments is rough, and a note serves other commands than this one.
  if (basename(path).endsWith("-E") !== onlyPreprocesses(args)) return;
  if (args.some((word) => word.startsWith("-flto")) && links(args)) return;
  // With threads, the libraries depend on the arguments.
  if (valuesOf(options)["polly-parallel"] && !onlyPreprocesses(args)) return;
  const files = [...new Set(filesThatDecide(invocation))].filter((file) => dirname(file) !== bridgeSourceFolder);
  if (files.some((file) => /[\t\n]/.test(file)) || !canNoteFingerprint(invocation, options)) return;
  try {
    writePrivately(path, `${[heading, ...files].join("\t")}\n{ ${shellFunction(invocation, key, files)}; }\n`);
  } catch {
    // With a read-only cache, each command starts Node.
  }
}

function canNoteFingerprint({ fingerprint }: PluginInvocation, options: readonly string[]): boolean {
  if (fingerprint === undefined) return true;
  // A new file may change what a pass's imports mean.
  if (fingerprint.hasSideOutputs || valuesOf(options)["hedron-load"].length > 0) return false;
  // A file that has changed since this command began may have a newer stamp than the contents in the digest.
  return fingerprint.files.every((file) => (statusOf(file)?.ctimeMs ?? Infinity) < performance.timeOrigin);
}

/** It returns if the key or a file has changed. The script finds the bridge's sources and the PATH by itself. */
function shellFunction({ program, before, env }: PluginInvocation, key: string, files: readonly string[]): string {
  const bridgeSources = readdirSync(bridgeSourceFolder).filter((name) => !name.startsWith("."));
  const stamped = [...bridgeSources.sort().map((name) => join(bridgeSourceFolder, name)), ...files, ...foldersOnPath()];
  return `hedron_run_as_noted() {
  [ "$hedron_key" = ${shellWords(key)} ] || return
  [ "$hedron_stamps" = ${shellWords(stamped.map(stampOf).join(""))} ] || return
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

function filesThatDecide({ program, plugin, fingerprint }: PluginInvocation): string[] {
  return [
    ...filesBehindChoice(),
    program,
    join(dirname(program), "clang"),
    plugin,
    process.execPath,
    serverBundle,
    ...(fingerprint?.files ?? []),
  ];
}

/** What the script's `stat` prints: mode, owner, inode, size and time of the last change, or nothing. */
function stampOf(file: string): string {
  const status = statusOf(file);
  if (status === undefined) return "";
  const { mode, uid, ino, size, ctimeNs } = status;
  return `${(mode & 0o7777n).toString(8)},${uid},${ino},${size},${`${ctimeNs}`.replace(/\d{9}$/, ".$&")} `;
}

function statusOf(file: string): BigIntStats | undefined {
  try {
    return statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}
