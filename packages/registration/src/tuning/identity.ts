/** What tells nests, and their schedules, apart from one compile to the next. */
import { basename } from "node:path";
import type { Outcome } from "@hedron/schedule";
import { printScheduleTree, printScop } from "@hedron/scop";
import { type FunctionContext, fileAndLine, placeOfNest } from "../regions/context.ts";
import type { ScopState } from "../regions/scop-pass.ts";
import { type Entry, originalLoops } from "./format.ts";

/** Lines take no part in it: most builds have none, and an edit elsewhere moves them. */
export function defaultEntryOf({ scop }: ScopState, context: FunctionContext): Entry {
  const { fn, module, target, options } = context;
  return {
    file: basename(fn.parent.sourceFilename ?? module.name),
    // ThinLTO appends a hash of the module to the names of local functions that it exports.
    function: fn.name.replace(/\.llvm\.\d+$/, ""),
    place: basename(fileAndLine(context, placeOfNest(context, scop.site.nests[0].parent))),
    cpu: target.cpu,
    parallel: options["polly-parallel"],
    model: digest(printScop(scop)),
    choice: {},
  };
}

export function scheduleDigest(outcome: Outcome): string {
  return outcome.kind === "declined" ? originalLoops : digest(printScheduleTree(outcome.scheduled.tree));
}

/** FNV-1a in 64 bits, which spares every compile the loading of `node:crypto`. */
function digest(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, "0");
}
