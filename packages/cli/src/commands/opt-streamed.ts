/** `hedron opt -stream`: neither the input nor the output is ever in memory as a whole. */
import { closeSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { type OptOptions, runOptStreamed } from "@hedron/pass-manager";
import { fillAtomically } from "../files.ts";
import { causeOf, UserError } from "../user-error.ts";
import type { OptChoices } from "./opt-syntax.ts";

export function optimizeStreamed(input: string, { S, o, disableOutput }: OptChoices, options: OptOptions): void {
  if (input === "-" || statSync(input, { throwIfNoEntry: false })?.isFile() === false) {
    throw new UserError("-stream reads its input twice, so that must be a regular file");
  }
  if (!S && !disableOutput) throw new UserError("-stream writes only text; add -S");
  const run = (emit: (text: string) => void): void => runOptStreamed(() => linesOf(input), emit, options);
  try {
    if (disableOutput) run(() => {});
    else if (o === "-") run((text) => process.stdout.write(text));
    else fillAtomically(o, (descriptor) => run((text) => writeFileSync(descriptor, text)));
  } catch (error) {
    throw isSystemError(error) ? new UserError(`cannot write ${o}: ${causeOf(error)}`) : error;
  }
}

function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}

function* linesOf(path: string): Generator<string> {
  const decoder = new TextDecoder();
  const block = Buffer.alloc(1 << 16);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    let unfinished = "";
    for (let size = readSync(descriptor, block); size > 0; size = readSync(descriptor, block)) {
      if (block.subarray(0, size).includes(0)) throw new UserError(`${path} is not text; -stream reads no bitcode`);
      // A carriage return at the end of a block waits for the line feed that may follow it.
      const lines = (unfinished + decoder.decode(block.subarray(0, size), { stream: true })).split(/\r?\n|\r(?!$)/);
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
    yield unfinished;
  } catch (error) {
    throw isSystemError(error) ? new UserError(`cannot read ${path}: ${causeOf(error)}`) : error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
