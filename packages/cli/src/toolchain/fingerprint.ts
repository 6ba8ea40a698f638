/** What decides an object file but is in neither the compiler's arguments nor the sources. */
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { isOneOf, outputOptions, parseOptions } from "@hedron/registration/options";
import { runtimeSourceFolder, serverBundle } from "../layout.ts";
import { causeOf } from "../user-error.ts";
import { bridgeFor, digest } from "./bridge.ts";
import { requireTool, type Toolchain } from "./discovery.ts";

export interface Fingerprint {
  /** Sixteen hexadecimal digits. */
  readonly digest: string;
  /** It stands while these files stay as they are, and these folders keep their JSCoP files. */
  readonly files: readonly string[];
  /** The options ask for files besides the object, which a build cache would not give back. */
  readonly hasSideOutputs: boolean;
}

/** Something that the optimizer reads. */
interface Input {
  readonly files: readonly string[];
  readonly contents: string;
}

export function fingerprint(toolchain: Toolchain, words: readonly string[]): Fingerprint {
  const { name, sources } = bridgeFor(toolchain);
  const { options } = parseOptions(words);
  const tuning = options["hedron-tuning"];
  const importsSchedules = options["polly-import"] || options["hedron-passes"]?.includes("import-jscop");
  const inputs = [
    ...[...ownFiles(), ...(tuning ? [tuning] : [])].map(fileAt),
    ...options["hedron-load"].flatMap((path) => [fileAt(path), passAt(path)]),
    ...(importsSchedules ? schedulesIn(options["polly-import-jscop-dir"]) : []),
  ];
  return {
    digest: digest([name, process.env.HEDRON_NODE ?? "", words, inputs.map(({ contents }) => contents)]),
    files: [...new Set([requireTool(toolchain, "clang"), ...sources, ...inputs.flatMap(({ files }) => files)])],
    hasSideOutputs: words.some((word) => isOneOf(outputOptions, word) && !/=(false|0|)$/i.test(word)),
  };
}

function ownFiles(): string[] {
  const runtime = readdirSync(runtimeSourceFolder).sort();
  return [
    serverBundle,
    join(dirname(serverBundle), "serve.cjs"),
    ...runtime.map((file) => join(runtimeSourceFolder, file)),
  ];
}

/** The same on every machine that has this Hedron and this LLVM, wherever they lie. */
export function releaseDigest(toolchain: Toolchain): string {
  const files = [
    ...ownFiles(),
    ...bridgeFor(toolchain).sources,
    join(toolchain.prefix, "include/llvm/Config/llvm-config.h"),
  ];
  return digest(files.map((file) => fileAt(file).contents));
}

/** What a build cache is told. It never sees the same key twice where the compile itself must run. */
export function cacheKey({ digest, hasSideOutputs }: Fingerprint): string {
  return hasSideOutputs ? randomBytes(8).toString("hex") : digest;
}

/** It is for the compile to report a file that cannot be read. */
function input(path: string, read: () => Input): Input {
  try {
    return read();
  } catch (error) {
    return { files: [path], contents: causeOf(error) };
  }
}

function fileAt(path: string): Input {
  return input(path, () => ({ files: [path], contents: readFileSync(path, "latin1") }));
}

function schedulesIn(folder: string): Input[] {
  const listing = input(folder, () => {
    const names = readdirSync(folder).filter((name) => name.includes(".jscop"));
    return { files: [folder, ...names.sort().map((name) => join(folder, name))], contents: names.join("/") };
  });
  return [listing, ...listing.files.slice(1).map(fileAt)];
}

/** A user's pass with all that it imports, bundled as the server will do it. */
function passAt(path: string): Input {
  return input(path, () => {
    const { buildSync }: typeof import("esbuild") = createRequire(import.meta.url)("esbuild");
    const folder = dirname(resolve(path));
    const { outputFiles, metafile } = buildSync({
      entryPoints: [resolve(path)],
      absWorkingDir: folder,
      bundle: true,
      format: "cjs",
      platform: "node",
      external: ["@hedron/*", "hedron-loop-optimizer/*"],
      logLevel: "silent",
      metafile: true,
      write: false,
    });
    return { files: Object.keys(metafile.inputs).map((file) => join(folder, file)), contents: outputFiles[0].text };
  });
}
