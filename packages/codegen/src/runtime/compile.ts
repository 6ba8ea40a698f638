/** Runs clang: on a file of the C runtime, once for each clang and target, and on the kernels for a device. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { digest } from "@hedron/ir";
import { Decline } from "../decline.ts";
import { cached, stampOf } from "./cache.ts";

export interface RuntimeTools {
  readonly clang: string;
  /** The folder of the C files. */
  readonly sources: string;
  /** A folder. Without one that is safe from other users, each process compiles what it needs. */
  readonly cache?: string;
  /** The file that this code was bundled into. With it, the cache also keeps what this code makes of clang's IR. */
  readonly bundle?: string;
}

const commonFlags = [
  ...["--no-default-config", "-w", "-std=gnu17", "-ffreestanding", "-nostdlibinc", "-fno-stack-protector"],
  ...["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-mno-outline-atomics"],
  // Their intrinsics differ between versions of LLVM.
  ...["-Xclang", "-disable-lifetime-markers"],
  ...["-S", "-emit-llvm", "-o", "-"],
];

/** It takes milliseconds to load, and most compiles do not need it. */
const processes = (): typeof import("node:child_process") => createRequire(process.execPath)("node:child_process");

export function digestOf(...parts: readonly unknown[]): string {
  return digest(JSON.stringify(parts));
}

export class RuntimeCompiler {
  private readonly paths: readonly string[];
  private knownVersion: string | undefined;

  constructor(private readonly tools: RuntimeTools) {
    this.paths = readdirSync(tools.sources)
      .sort()
      .map((name) => join(tools.sources, name));
  }

  /** Changes with any of the C files. */
  get version(): string {
    this.knownVersion ??= digestOf(this.paths.map((path) => [basename(path), readFileSync(path, "latin1")]));
    return this.knownVersion;
  }

  /** What `make` derives from a compiled file. An earlier process's result spares reading the C files and parsing the IR. */
  derived(file: string, variant: string, make: () => string): string {
    const { clang, sources, cache, bundle } = this.tools;
    if (bundle === undefined) return make();
    const name = `runtime-${file}-${digestOf(clang, sources, bundle, variant)}.json`;
    return cached(cache, name, [clang, bundle, ...this.paths].map(stampOf).join(), make);
  }

  compile(file: string, flags: readonly string[]): string {
    const { clang, cache } = this.tools;
    const args = [...commonFlags, ...flags, `${file}.c`];
    // An upgrade of LLVM replaces clang.
    const stamp = statSync(clang, { throwIfNoEntry: false });
    const key = digestOf(this.version, args, clang, stamp?.size, stamp?.mtimeMs);
    return cached(cache, `runtime-${file}-${key}.ll`, "", () => this.runClang(args));
  }

  /** Variables such as `CPATH` must not reach it, since they are not in the cache's key. */
  private runClang(args: readonly string[]): string {
    const { clang, sources } = this.tools;
    const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
    const { status, stdout, stderr, error } = processes().spawnSync(clang, args, {
      cwd: sources,
      env,
      encoding: "utf8",
    });
    if (status === 0) return stdout;
    const cause = error?.message ?? /error: (.*)/.exec(stderr)?.[1] ?? "it was stopped";
    throw new Decline(`the new code needs Hedron's runtime, which ${clang} could not compile: ${cause}`);
  }
}

export interface DeviceTarget {
  readonly triple: string;
  /** For `clang -cc1`. */
  readonly flags: readonly string[];
}

/** In a process of its own, a back end that fails or is missing costs only the device's version. */
export function compileForDevice(clang: string, text: string, { triple, flags }: DeviceTarget): Uint8Array {
  const args = ["-cc1", "-triple", triple, "-w", "-ffp-contract=off", ...flags, "-x", "ir", "-o", "-", "-"];
  const env = { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, LLVM_DISABLE_SYMBOLIZATION: "1" };
  const { status, stdout, stderr, error } = processes().spawnSync(clang, args, {
    input: text,
    env,
    maxBuffer: Infinity,
  });
  if (status === 0) return stdout;
  const cause = /error: (.*)/i.exec(`${stderr}`)?.[1] ?? error?.message ?? "it was stopped";
  if (/No available targets|unknown target/.test(cause))
    throw new Decline(`this LLVM has no back end for ${triple}; use LLVM 22`);
  throw new Decline(`${clang} could not compile for ${triple}: ${cause}`);
}
