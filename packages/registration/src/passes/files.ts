import { renameSync, rmSync, writeFileSync } from "node:fs";
import { messageOf } from "@hedron/pass-manager";
import { type FunctionContext, warn } from "../regions/context.ts";

/** Text from the user's program as one component of a path. A long one is shortened, and stays distinct. */
export function fileName(text: string): string {
  const plain = text.replace(/[/\\\p{Cc}\p{Cs}]/gu, "_");
  if (plain === text && Buffer.byteLength(text) <= 180) return text;
  const hash = Buffer.from(text).reduce((sum, byte) => (sum * 257 + byte) % 4_294_967_291, 0);
  return `${[...plain].slice(0, 40).join("")}.${hash.toString(16)}`;
}

/** Writes the whole file, or nothing and a warning. Returns whether it did. */
export function writeOutput(context: FunctionContext, path: string, text: string): boolean {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, path);
    context.print(`Writing '${path}'\n`, "stderr");
    return true;
  } catch (error) {
    try {
      rmSync(draft, { force: true });
    } catch {
      // There is no draft where there is no folder.
    }
    warn(context, `cannot write ${path}: ${causeOf(error)}`);
    return false;
  }
}

/** Node's message without its code and the name of the call: "no such file or directory". */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/^E[A-Z]+: (.*?), \w+.*$/s, "$1");
}
