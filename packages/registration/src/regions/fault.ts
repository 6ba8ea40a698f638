/** Faults of our own: the nest stays as it was, and the build goes on unless `-hedron-strict` is set. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf } from "@hedron/pass-manager";
import { wordsOf } from "../options/parse.ts";
import type { Options } from "../options/table.ts";
import { type FunctionContext, remarkPass, warn } from "./context.ts";

const reproducerName = "function.ll";

type FaultContext = Pick<FunctionContext, "module" | "options" | "remark" | "text">;

/** Reports the first fault in a module, and returns the reason for the nest's remark. `passes` are those that ran. */
export function reportFault(context: FaultContext, where: string, error: unknown, passes = "hedron"): string {
  const reason = `internal error in ${where}: ${messageOf(error).split("\n")[0]}`;
  if (context.module.hasFault) return reason;
  context.module.hasFault = true;
  const details = error instanceof Error ? error.stack : error;
  const path = saveReproducer(`RUN: ${commandFor(passes, context.options)}\n${reason}\n${details}`, context);
  const saved = path ? `; a reproducer is in ${path}` : "";
  if (context.options["hedron-strict"]) {
    context.remark({ kind: "error", pass: remarkPass, message: `${reason}${saved}\n${details}` });
  } else {
    warn(context, `${context.module.name}: ${reason}; the nest stays as it was${saved}`);
  }
  return reason;
}

/** For a shell in the reproducer's folder. The count of `-hedron-bisect` was over the whole module. */
function commandFor(passes: string, options: Options): string {
  const own = wordsOf({
    ...options,
    "hedron-strict": true,
    "hedron-bisect": undefined,
    "hedron-load": options["hedron-load"].map((path) => resolve(path)),
  });
  return ["hedron", "opt", reproducerName, "-disable-output", `-passes=${passes}`, ...own].map(shellWord).join(" ");
}

function shellWord(word: string): string {
  return /^[\w=,./+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function saveReproducer(comment: string, context: FaultContext): string | undefined {
  try {
    const text = `${comment.replace(/^/gm, "; ")}\n${context.text()}`;
    const path = join(mkdtempSync(join(tmpdir(), "hedron-fault-")), reproducerName);
    writeFileSync(path, text);
    return path;
  } catch {
    return undefined; // The fault itself is still worth reporting.
  }
}
