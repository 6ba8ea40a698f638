/** Loads a CommonJS bundle with V8's bytecode from an earlier process, which saves compiling its functions again. */
import { closeSync, fstatSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

export interface CachedBundle {
  readonly exports: unknown;
  /** Keeps the bytecode of the functions that have run so far, in this process and in earlier ones. */
  saveCode(): void;
}

/** One compile runs only some of the functions, so each of the first few adds those that it ran. */
const mostSaves = 6;

export function loadWithCodeCache(path: string, load: NodeJS.Require): CachedBundle {
  // Otherwise V8 would run damaged bytecode.
  setFlagsFromString("--verify-snapshot-checksum");
  const file = openSync(path, "r");
  // V8 compares only the length of the source.
  const stamp = `hedron code cache 3 ${process.version} ${fstatSync(file).mtimeMs}`.padEnd(headerLength - 1);
  const source = asciiSource(readFileSync(file, "latin1"));
  closeSync(file);
  const cachePath = `${path}.cache`;
  const cache = readCode(cachePath, stamp);
  const script = new Script(`(function (module, require) {${source}\n})`, { filename: path, cachedData: cache?.code });
  const module = { exports: {} };
  script.runInThisContext()(module, load);
  const saves = cache && !script.cachedDataRejected ? cache.saves : 0;
  let isSaved = saves >= mostSaves;
  return {
    exports: module.exports,
    saveCode() {
      if (!isSaved) writeCode(cachePath, `${stamp}${saves + 1}`, script);
      isSaved = true;
    },
  };
}

/** The program with escapes for its few other characters. Decoding all of it as UTF-8 takes several times as long. */
function asciiSource(bytes: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return bytes.replace(/[\x80-\xff]+/g, (run) => Buffer.from(run, "latin1").toString().replace(/./gs, escaped));
}

/** The stamp, and one digit that counts the saves. */
const headerLength = 128;

function readCode(path: string, stamp: string): { code: Buffer; saves: number } | undefined {
  try {
    const contents = readFileSync(path);
    const header = contents.toString("latin1", 0, headerLength);
    if (!header.startsWith(stamp)) return undefined;
    return { code: contents.subarray(headerLength), saves: Number(header.at(-1)) || 0 };
  } catch {
    return undefined;
  }
}

function writeCode(path: string, header: string, script: Script): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, "");
  } catch {
    return; // A read-only installation only starts a little later.
  }
  try {
    writeFileSync(draft, Buffer.concat([Buffer.from(header), script.createCachedData()]));
    renameSync(draft, path);
  } catch {
    rmSync(draft, { force: true });
  }
}
