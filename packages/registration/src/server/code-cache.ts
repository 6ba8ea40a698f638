/** Loads a CommonJS bundle with V8's bytecode from an earlier process, which saves compiling its functions again. */
import { closeSync, fstatSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

export interface CachedBundle {
  readonly exports: unknown;
  /** Keeps the bytecode of the functions that have run so far, unless that was just loaded. */
  saveCode(): void;
}

export function loadWithCodeCache(path: string, load: NodeJS.Require): CachedBundle {
  // Otherwise V8 would run damaged bytecode.
  setFlagsFromString("--verify-snapshot-checksum");
  const file = openSync(path, "r");
  // V8 compares only the length of the source.
  const header = `hedron code cache 2 ${process.version} ${fstatSync(file).mtimeMs}`.padEnd(headerLength);
  const source = asciiSource(readFileSync(file, "latin1"));
  closeSync(file);
  const cachePath = `${path}.cache`;
  const cachedData = readCode(cachePath, header);
  const script = new Script(`(function (module, require) {${source}\n})`, { filename: path, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, load);
  let isSaved = cachedData !== undefined && !script.cachedDataRejected;
  return {
    exports: module.exports,
    saveCode() {
      if (!isSaved) writeCode(cachePath, header, script);
      isSaved = true;
    },
  };
}

/** The program with escapes for its few other characters. Decoding all of it as UTF-8 takes several times as long. */
function asciiSource(bytes: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return bytes.replace(/[\x80-\xff]+/g, (run) => Buffer.from(run, "latin1").toString().replace(/./gs, escaped));
}

const headerLength = 128;

function readCode(path: string, header: string): Buffer | undefined {
  try {
    const contents = readFileSync(path);
    return contents.toString("latin1", 0, headerLength) === header ? contents.subarray(headerLength) : undefined;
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
