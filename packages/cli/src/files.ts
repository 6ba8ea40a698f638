import {
  closeSync,
  mkdtempSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { causeOf, UserError } from "./user-error.ts";

/** Reads a file that the user named, without its byte-order mark. */
export function readInput(path: string): string {
  try {
    return readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${causeOf(error)}`);
  }
}

/** Writes a file that the user asked for. */
export function writeResult(destination: string, text: string): void {
  try {
    writeAtomically(destination, text);
  } catch (error) {
    throw new UserError(`cannot write ${destination}: ${causeOf(error)}`);
  }
}

export function writeAtomically(destination: string, contents: string | Uint8Array): void {
  fillAtomically(destination, (descriptor) => writeFileSync(descriptor, contents));
}

/** Readers see the old file or the whole new one, never a part. A link is followed, and a device or pipe just written. */
export function fillAtomically(destination: string, fill: (descriptor: number) => void): void {
  const fillFile = (file: string): void => {
    const descriptor = openSync(file, "w");
    try {
      fill(descriptor);
    } finally {
      closeSync(descriptor);
    }
  };
  const existing = statSync(destination, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) {
    fillFile(destination);
    return;
  }
  const path = existing ? realpathSync(destination) : destination;
  const draft = `${path}.${process.pid}.tmp`;
  try {
    fillFile(draft);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Lends `use` a new private folder, and removes it afterwards. */
export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "hedron-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** An absolute path as it is shown to the user. */
export function shortPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("../..") ? path : near;
}
