/**
 * distcc preprocesses on the client and compiles on a server, which gets neither the environment nor any other file. So
 * the client writes its settings into the preprocessor's output, and the server takes them from there. A server that
 * cannot make the same object fails with the reason, and distcc then compiles on the client.
 */
import { existsSync, readFileSync } from "node:fs";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import { inputOptions, isOneOf, outputOptions } from "@hedron/registration/options";
import * as z from "zod/mini";
import { readInput, writeResult } from "../files.ts";
import { digest } from "../toolchain/bridge.ts";
import { cacheEntry } from "../toolchain/cache.ts";
import { findToolchain, type Toolchain } from "../toolchain/discovery.ts";
import { releaseDigest } from "../toolchain/fingerprint.ts";
import { UserError } from "../user-error.ts";
import { valuesOf } from "./arguments.ts";
import { partsOf } from "./compiler-command.ts";

const parcel = z.object({
  llvm: z.number(),
  release: z.string(),
  options: z.array(z.string()),
  tuning: z.optional(z.string()),
});

/** Flags that put the settings into the preprocessor's output, through a line marker in `fingerprint.h`. */
export function flagsThatCarry(toolchain: Toolchain, options: readonly string[]): string[] {
  const local = options.find(needsClient);
  if (local) console.error(`hedron: note: this file is compiled locally, since ${local} uses files of this machine`);
  const path = valuesOf(options)["hedron-tuning"];
  const contents: z.infer<typeof parcel> = {
    llvm: toolchain.version,
    release: releaseDigest(toolchain),
    options: options.filter((word) => !isOneOf(["hedron-tuning"], word)),
    tuning: path ? readInput(path) : undefined,
  };
  const text = brotliCompressSync(JSON.stringify(contents)).toString("base64");
  if (text.length <= longestParcel) return ["-Xclang", `-DHEDRON_SETTINGS="<hedron settings ${text}>"`];
  console.error(`hedron: note: this file is compiled locally, since ${path} is too large to send`);
  return [];
}

/** Linux takes no argument of over 128 KiB. */
const longestParcel = 100_000;

/** On the server: the client's toolchain and options. */
export async function carriedIn(args: readonly string[]): Promise<{ toolchain: Toolchain; options: string[] }> {
  const sources = partsOf(args).inputs.filter(({ name }) => /\.ii?$/.test(name));
  const marker = sources
    .map(({ name }) => /^# 1 "<hedron settings ([\w+/=]+)>"/m.exec(readFileSync(name, "latin1"))?.[1])
    .find(Boolean);
  if (marker === undefined)
    throw refusal("the source brings no settings, as in pump mode or if it was preprocessed earlier");
  const { llvm, release, options, tuning } = parcel.parse(
    JSON.parse(brotliDecompressSync(Buffer.from(marker, "base64")).toString()),
  );
  const toolchain = findToolchain(`${llvm}`);
  if (release !== releaseDigest(toolchain)) throw refusal("the server has another release of Hedron or of LLVM");
  const local = options.find(needsClient);
  if (local) throw refusal(`${local} uses the client's files`);
  const tuned = tuning === undefined ? [] : [`-hedron-tuning=${await keptInCache(tuning)}`];
  return { toolchain, options: [...options, ...tuned] };
}

function needsClient(word: string): boolean {
  const isFileBound =
    isOneOf([...inputOptions, ...outputOptions, "polly-import"], word) || /jscop|dump|printer/.test(word);
  return isFileBound && !isOneOf(["hedron-tuning"], word) && !/=(false|0|)$/i.test(word);
}

function keptInCache(text: string): Promise<string> {
  const isReady = (path: string): boolean => existsSync(path) && readFileSync(path, "utf8") === text;
  return cacheEntry(`tuning-${digest([text])}.json`, isReady, (path) => writeResult(path, text));
}

function refusal(cause: string): UserError {
  return new UserError(`this file must be compiled locally: ${cause}`);
}
