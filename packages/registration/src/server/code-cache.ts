/** Loads a CommonJS bundle with V8's bytecode from an earlier process, which saves compiling its functions again. */
import { closeSync, fstatSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";

export interface CachedBundle {
  readonly exports: unknown;
  /** Keeps the bytecode of the functions that have run so far, unless that was just loaded. */
  saveCode(): void;
}

export function loadWithCodeCache(path: string, load: NodeJS.Require): CachedBundle {
  const file = openSync(path, "r");
  const stamp = `${process.version} ${fstatSync(file).mtimeMs}`;
  const source = readFileSync(file, "utf8");
  closeSync(file);
  const cachePath = `${path}.cache`;
  const cachedData = readCode(cachePath, stamp);
  const script = new Script(`(function (module, require) {${source}\n})`, { filename: path, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, load);
  let isSaved = cachedData !== undefined && !script.cachedDataRejected;
  return {
    exports: module.exports,
    saveCode() {
      if (!isSaved) writeCode(cachePath, stamp, script);
      isSaved = true;
    },
  };
}

/** V8 checks only the length of the source, and trusts the bytecode, so the header vouches for both. */
function headerOf(stamp: string, code: Buffer): string {
  let sum = 0;
  const words = new DataView(code.buffer, code.byteOffset, code.length);
  for (let at = 0; at + 4 <= code.length; at += 4) sum = (Math.imul(sum, 31) + words.getInt32(at, true)) | 0;
  return `hedron code cache 1 ${stamp} ${code.length} ${sum}`.padEnd(headerLength);
}

const headerLength = 128;

function readCode(path: string, stamp: string): Buffer | undefined {
  try {
    const contents = readFileSync(path);
    const code = contents.subarray(headerLength);
    return contents.toString("latin1", 0, headerLength) === headerOf(stamp, code) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCode(path: string, stamp: string, script: Script): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, "");
  } catch {
    return; // A read-only installation only starts a little later.
  }
  try {
    const code = script.createCachedData();
    writeFileSync(draft, Buffer.concat([Buffer.from(headerOf(stamp, code)), code]));
    renameSync(draft, path);
  } catch {
    rmSync(draft, { force: true });
  }
}
