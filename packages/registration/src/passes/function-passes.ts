import { basename, dirname, extname, join } from "node:path";
import type { FunctionContext } from "../regions/context.ts";
import { fileName, writeOutput } from "./files.ts";

/** Splits the entry block after its allocas, unless only a jump follows them. */
export function prepare({ fn, submit }: FunctionContext): void {
  const before = fn.blocks[0].instructions.find(({ opcode }) => opcode !== "alloca");
  const onlyJumps = before?.opcode === "br" && before.blocks.length === 1;
  if (before && !onlyJumps) submit({ kind: "split-block", before, name: "entry.split" });
}

export function dumpFunction(context: FunctionContext, moment: "before" | "after"): void {
  const { options, module, fn } = context;
  const stem = (path: string): string => basename(path, extname(path));
  const named = options[`polly-dump-${moment}-file`].map((path) =>
    join(dirname(path), `${stem(path)}-${fileName(fn.name)}.ll`),
  );
  const usual = `${stem(module.name)}-${fileName(fn.name)}-${moment}.ll`;
  const paths = options[`polly-dump-${moment}`] || named.length === 0 ? [usual, ...named] : named;
  for (const path of paths) writeOutput(context, path, context.text());
}
