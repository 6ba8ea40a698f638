/** The user's private cache of compiled bridges. */
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { causeOf, UserError } from "../user-error.ts";

/** `HEDRON_CACHE` if set; else the usual cache folder or, where that cannot be written, one under /tmp. */
export function cacheFolder(): string {
  const { HEDRON_CACHE, XDG_CACHE_HOME } = process.env;
  const candidates = HEDRON_CACHE
    ? [resolve(HEDRON_CACHE)]
    : [join(XDG_CACHE_HOME || join(homedir(), ".cache"), "hedron"), join(tmpdir(), `hedron-${process.getuid?.()}`)];
  const problems: string[] = [];
  for (const folder of candidates) {
    const problem = prepare(folder);
    if (problem === undefined) return folder;
    problems.push(`${folder}: ${problem}`);
  }
  throw new UserError(`no usable cache folder (${problems.join("; ")}); name one in HEDRON_CACHE`);
}

/** The compiler runs the code kept here, so nobody else may be able to write it. */
function prepare(folder: string): string | undefined {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    const { uid, mode } = statSync(folder);
    if (uid !== process.getuid?.()) return "it belongs to another user";
    return (mode & 0o022) === 0 ? undefined : "other users can write to it";
  } catch (error) {
    return causeOf(error);
  }
}

const pollMilliseconds = 100;
const longestWaitMilliseconds = 10 * 60 * 1000;

/**
 * Makes sure that `path` exists, having `make` write it under a draft name if not.
 * The rename keeps parallel callers correct; the lock only saves them from repeating the work.
 */
export async function ensureFile(path: string, make: (draft: string) => Promise<void>): Promise<void> {
  const lock = `${path}.lock`;
  while (!existsSync(path)) {
    if (!tryLock(lock)) {
      await sleep(pollMilliseconds);
      continue;
    }
    const draft = `${path}.${process.pid}.tmp`;
    try {
      if (existsSync(path)) return;
      await make(draft);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
      rmSync(lock, { force: true });
    }
  }
}

function tryLock(lock: string): boolean {
  try {
    writeFileSync(lock, String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw new UserError(`cannot write ${lock}: ${causeOf(error)}`);
    if (isAbandoned(lock)) rmSync(lock, { force: true });
    return false;
  }
}

function isAbandoned(lock: string): boolean {
  try {
    const age = Date.now() - statSync(lock).mtimeMs;
    const owner = Number(readFileSync(lock, "utf8"));
    // A new lock is empty for a moment.
    if (!(owner > 0)) return age > 10 * pollMilliseconds;
    process.kill(owner, 0);
    return age > longestWaitMilliseconds;
  } catch (error) {
    return codeOf(error) !== "ENOENT";
  }
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}
