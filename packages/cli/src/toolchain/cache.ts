/** The user's private cache of compiled bridges. */
import { createHash, randomBytes } from "node:crypto";
import {
  accessSync,
  appendFileSync,
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { causeOf, UserError } from "../user-error.ts";
import { pollMilliseconds, tryLock } from "./lock.ts";

/** The path of the cached file of this name. If none is intact, `make` writes it under a draft name. */
export function cachedFile(name: string, make: (draft: string) => Promise<void>): Promise<string> {
  return cacheEntry(name, isIntact, (path) => ensureFile(path, make));
}

/** The path of this name in the first folder that is trusted, and that has the entry or in which it can be made. */
export async function cacheEntry(
  name: string,
  isReady: (path: string) => boolean,
  make: (path: string) => Promise<void> | void,
): Promise<string> {
  const problems: string[] = [];
  for (const folder of candidateFolders()) {
    const path = join(folder, name);
    const danger = whyUntrusted(folder);
    // A folder that the user named is not passed over in silence.
    if (danger && folder === chosenFolder()) throw new UserError(`HEDRON_CACHE cannot be ${folder}: ${danger}`);
    if (!danger && isReady(path)) return path;
    const problem = danger ?? whyUnwritable(folder);
    if (problem === undefined) {
      await make(path);
      return path;
    }
    problems.push(`${folder}: ${problem}`);
  }
  throw new UserError(`no usable cache folder (${problems.join("; ")}); name one in HEDRON_CACHE`);
}

/** The folder that `cachedFile` would write to, if there is one. */
export function writableCacheFolder(): string | undefined {
  return candidateFolders().find((folder) => !whyUntrusted(folder) && !whyUnwritable(folder));
}

function chosenFolder(): string | undefined {
  return process.env.HEDRON_CACHE ? resolve(process.env.HEDRON_CACHE) : undefined;
}

function candidateFolders(): string[] {
  const usual = resolve(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "hedron");
  return [chosenFolder() ?? usual, resolve(tmpdir(), `hedron-${process.getuid?.()}`)];
}

/** The compiler runs the code kept here, so nobody but the user and root may be able to change it. Makes the folder. */
function whyUntrusted(folder: string): string | undefined {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const target = statSync(folder);
    // The owner of a link could point it elsewhere later.
    const owners = [lstatSync(folder).uid, target.uid];
    if (owners.some((uid) => uid !== 0 && uid !== process.getuid?.())) return "it belongs to another user";
    return (target.mode & 0o022) === 0 ? undefined : "other users can write to it";
  } catch (error) {
    return causeOf(error);
  }
}

function whyUnwritable(folder: string): string | undefined {
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch (error) {
    return causeOf(error);
  }
}

/** A cached file ends in the digest of all before it. The loader of a library ignores such a tail. */
function sealOf(contents: Buffer): Buffer {
  return createHash("sha256").update(contents).digest();
}

const sealLength = 32;

function isIntact(path: string): boolean {
  try {
    const contents = readFileSync(path);
    return sealOf(contents.subarray(0, -sealLength)).equals(contents.subarray(-sealLength));
  } catch {
    return false;
  }
}

/** The rename keeps parallel callers correct; the lock only saves them from repeating the work. */
async function ensureFile(path: string, make: (draft: string) => Promise<void>): Promise<void> {
  while (!isIntact(path)) {
    const unlock = tryLock(`${path}.lock`);
    if (unlock === undefined) {
      await sleep(pollMilliseconds);
      continue;
    }
    // Containers that share a cache may have equal process numbers.
    const draft = `${path}.${randomBytes(6).toString("hex")}.tmp`;
    try {
      if (isIntact(path)) return;
      await make(draft);
      publish(draft, path);
      return;
    } finally {
      rmSync(draft, { force: true });
      unlock();
    }
  }
}

function publish(draft: string, path: string): void {
  try {
    appendFileSync(draft, sealOf(readFileSync(draft)));
    chmodSync(draft, 0o755);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) rmSync(path, { recursive: true });
    renameSync(draft, path);
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${causeOf(error)}`);
  }
}
