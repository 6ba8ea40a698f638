/** Texts that outlive the process. Each has a seal, so a damaged or outdated one is made again. */
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "@hedron/ir";

/** A file with another `stamp` is replaced. Nothing is kept in a folder that is not safe from other users. */
export function cached(folder: string | undefined, name: string, stamp: string, make: () => string): string {
  const path = folder && isPrivate(folder) && join(folder, name);
  const kept = path && readSealed(path, stamp);
  if (kept) return kept;
  const text = make();
  if (path) writeSealed(path, stamp, text);
  return text;
}

/** Changes when the file is written or replaced. */
export function stampOf(path: string): string {
  const status = statSync(path, { throwIfNoEntry: false });
  return `${status?.size} ${status?.mtimeMs} ${status?.ctimeMs}`;
}

function isPrivate(folder: string): boolean {
  const status = statSync(folder, { throwIfNoEntry: false });
  return status !== undefined && [0, process.getuid?.()].includes(status.uid) && (status.mode & 0o022) === 0;
}

function sealOf(stamp: string, text: string): string {
  return `; ${digest(stamp + text)}\n`;
}

function readSealed(path: string, stamp: string): string | undefined {
  try {
    const contents = readFileSync(path, "utf8");
    const text = contents.slice(contents.indexOf("\n") + 1);
    return contents.startsWith(sealOf(stamp, text)) ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Parallel compiles write equal files, each in one step. A cache that is full or read-only costs only time. */
function writeSealed(path: string, stamp: string, text: string): void {
  const draft = `${path}.${process.pid}-${process.hrtime.bigint()}.tmp`;
  try {
    writeFileSync(draft, sealOf(stamp, text) + text, { flag: "wx", mode: 0o644 });
    renameSync(draft, path);
  } catch {
    if (statSync(draft, { throwIfNoEntry: false })) rmSync(draft);
  }
}
