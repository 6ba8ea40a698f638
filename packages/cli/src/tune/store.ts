/** The user's tuning file. */
import { existsSync } from "node:fs";
import type { Profile } from "@hedron/registration/profile";
import {
  type Entry,
  isSameFunction,
  isSameTarget,
  isUntuned,
  readTuningFile,
  type Tuning,
  TuningFileError,
  tuningFileText,
} from "@hedron/registration/tuning";
import { writeResult } from "../files.ts";
import { UserError } from "../user-error.ts";

export function savedTuning(path: string): Tuning {
  try {
    return existsSync(path) ? readTuningFile(path) : { nests: [], profiles: [] };
  } catch (error) {
    throw error instanceof TuningFileError ? new UserError(error.message) : error;
  }
}

/**
 * Replaces the entries of the functions that were built, for their target, and keeps all others. A function with a
 * tuned nest lists its other nests too, so that a build can tell when one of them has changed.
 */
export function saveEntries(path: string, built: readonly Entry[]): void {
  const belongTogether = (a: Entry, b: Entry): boolean => isSameFunction(a, b) && isSameTarget(a, b);
  const { nests, profiles } = savedTuning(path);
  const kept = nests.filter((old) => !built.some((entry) => belongTogether(entry, old)));
  const added = built.filter((entry) => built.some((other) => belongTogether(entry, other) && !isUntuned(other)));
  writeResult(path, tuningFileText([...kept, ...added], profiles));
}

/** Replaces the profile of the same run, and keeps all else. */
export function saveProfile(path: string, profile: Profile): void {
  const { nests, profiles } = savedTuning(path);
  writeResult(path, tuningFileText(nests, [...profiles.filter(({ run }) => run !== profile.run), profile]));
}
