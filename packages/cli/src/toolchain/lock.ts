/** A lock between processes: a file that holds its owner's number, and that the owner keeps fresh. */
import { readFileSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { causeOf, UserError } from "../user-error.ts";

export const pollMilliseconds = 100;
const heartbeatMilliseconds = 1000;
/** The number of a dead owner may be in use again, as it always is in a new container. */
const staleMilliseconds = 30_000;

/** Returns the way to unlock, or nothing if the lock is held. An abandoned one is broken for the next try. */
export function tryLock(lock: string): (() => void) | undefined {
  const remove = (): void => rmSync(lock, { force: true, recursive: true });
  try {
    writeFileSync(lock, String(process.pid), { flag: "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw new UserError(`cannot write ${lock}: ${causeOf(error)}`);
    if (isAbandoned(lock)) remove();
    return undefined;
  }
  const heartbeat = setInterval(() => utimes(lock, new Date(), new Date(), () => {}), heartbeatMilliseconds);
  return () => {
    clearInterval(heartbeat);
    remove();
  };
}

function isAbandoned(lock: string): boolean {
  try {
    const age = Math.abs(Date.now() - statSync(lock).mtimeMs);
    const owner = Number(readFileSync(lock, "utf8"));
    // A new lock is empty for a moment.
    if (owner > 0) process.kill(owner, 0);
    return age > staleMilliseconds;
  } catch (error) {
    return codeOf(error) !== "ENOENT";
  }
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}
