/** `hedron opt`: the files and messages around the TypeScript host. */
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { IrSyntaxError, IrVerifyError } from "@hedron/ir";
import {
  cpuTarget,
  describePasses,
  describePipeline,
  messageOf,
  type OptOptions,
  PassError,
  PipelineError,
  type Plugin,
  PluginError,
  RemarkError,
  runOpt,
  UnknownPassError,
} from "@hedron/pass-manager";
import { hedronPlugin, loadUserPlugin, parseOptions } from "@hedron/registration";
import { withEnvironmentOptions } from "../driver/arguments.ts";
import { writeAtomically } from "../files.ts";
import { capture } from "../processes.ts";
import { demanglerOf } from "../toolchain/demangler.ts";
import { findToolchain, requireTool } from "../toolchain/discovery.ts";
import { runtimeTools } from "../toolchain/runtime.ts";
import { causeOf, UserError } from "../user-error.ts";
import { optimizeStreamed } from "./opt-streamed.ts";
import type { OptChoices } from "./opt-syntax.ts";

export async function opt(input: string, choices: OptChoices, ownOptions: readonly string[]): Promise<void> {
  const file = input === "-" ? "<stdin>" : input;
  const options = { ...hostOptions(choices, withEnvironmentOptions(ownOptions)), file };
  try {
    if (choices.printPasses) return write("-", describePasses(options));
    // This also reports a bad pipeline before anything waits for input.
    const pipeline = describePipeline(options);
    if (choices.printPipelinePasses) return write("-", pipeline);
    if (choices.stream) return optimizeStreamed(input, choices, options);
    const writesBitcode = !choices.S && !choices.disableOutput;
    if (writesBitcode && choices.o === "-" && process.stdout.isTTY) {
      throw new UserError("bitcode is not written to a terminal; add -S, -o FILE or -disable-output");
    }
    const bytes = await read(input);
    const text = isBitcode(bytes) ? await convert(bytes, ["-S"], `${file} is bitcode`, choices.llvm) : bytes;
    const result = runOpt(text.toString().replace(/^\uFEFF/, ""), options);
    if (writesBitcode) write(choices.o, await convert(result, [], "without -S the output is bitcode", choices.llvm));
    else if (!choices.disableOutput) write(choices.o, result);
  } catch (error) {
    throw forUser(error, file);
  }
}

function hostOptions(choices: OptChoices, words: readonly string[]): OptOptions {
  const { options, notices } = parseOptions(words);
  const noInliner = options["polly-run-inliner"] ? ["-polly-run-inliner has no effect: this host has no inliner"] : [];
  for (const notice of [...notices, ...noInliner]) console.error(`hedron: note: ${notice}`);
  const userPlugins = [...options["hedron-load"], ...(choices.loadPassPlugin ?? [])].map(load);
  const { verifyEach, debugPassManager, printAfter, printAfterAll, timePasses, mcpu, mattr } = choices;
  const caches = options["hedron-caches"];
  return {
    passes: choices.O ? `default<O${choices.O}>` : choices.passes,
    plugins: [hedronPlugin(options, () => runtimeTools(choices.llvm), demanglerOf(choices.llvm)), ...userPlugins],
    target: mcpu || mattr || caches ? cpuTarget({ cpu: mcpu, features: mattr, caches }) : undefined,
    remarks: { passed: choices.passRemarks, missed: choices.passRemarksMissed, analysis: choices.passRemarksAnalysis },
    verifyEach,
    debugPassManager,
    printAfter,
    printAfterAll,
    timePasses,
  };
}

function load(path: string): Plugin {
  try {
    return loadUserPlugin(path);
  } catch (error) {
    throw new UserError(messageOf(error));
  }
}

function forUser(error: unknown, file: string): unknown {
  if (error instanceof IrSyntaxError) {
    return new UserError(`${error.message}\n${excerptAt(error.sourceLine, error.column)}`);
  }
  if (error instanceof IrVerifyError) {
    return new UserError(`a pass broke the IR of ${file}, and -verify-each would name it: ${error.message}`);
  }
  const isExpected = [PipelineError, UnknownPassError, PluginError, PassError, RemarkError].some(
    (kind) => error instanceof kind,
  );
  return isExpected ? new UserError(messageOf(error)) : error;
}

/** The line with a caret under the column. A file that is not IR at all may have huge lines, and control characters. */
function excerptAt(line: string, column: number): string {
  const start = Math.max(0, column - 160);
  const shown = line.slice(start, column + 80).replace(/[^\t\P{Cc}]/gu, "?");
  return `${shown}\n${shown.slice(0, column - 1 - start).replace(/[^\t]/g, " ")}^`;
}

async function read(input: string): Promise<Buffer> {
  try {
    return input === "-" ? await buffer(process.stdin) : readFileSync(input);
  } catch (error) {
    throw new UserError(`cannot read ${input}: ${causeOf(error)}`);
  }
}

function write(output: string, contents: string | Uint8Array): void {
  try {
    if (output === "-") process.stdout.write(contents);
    else writeAtomically(output, contents);
  } catch (error) {
    throw new UserError(`cannot write ${output}: ${causeOf(error)}`);
  }
}

/** Bare, or in the wrapper that Apple's targets use. */
function isBitcode(bytes: Buffer): boolean {
  return ["4243c0de", "dec0170b"].includes(bytes.toString("hex", 0, 4));
}

/** Between text and bitcode, by LLVM's own opt. */
async function convert(input: string | Buffer, flags: readonly string[], why: string, llvm?: string): Promise<Buffer> {
  try {
    const { status, stdout, stderr } = await capture(requireTool(findToolchain(llvm), "opt"), flags, { input });
    if (status !== 0) throw new UserError(stderr.trim());
    return stdout;
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${why}, and LLVM could not convert it: ${error.message}`) : error;
  }
}
