/** Faults of our own: the nest stays as it was, and the build goes on unless `-hedron-strict` is set. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@hedron/pass-manager";
import { type FunctionContext, remarkPass, warn } from "./context.ts";

type FaultContext = Pick<FunctionContext, "module" | "options" | "remark" | "text">;

/** Reports the first fault in a module, and returns the reason for the nest's remark. */
export function reportFault(context: FaultContext, where: string, error: unknown): string {
  const reason = `internal error in ${where}: ${messageOf(error).split("\n")[0]}`;
  if (context.module.hasFault) return reason;
  context.module.hasFault = true;
  const details = error instanceof Error ? error.stack : error;
  const path = saveReproducer(`${reason}\n${details}`, context);
  const saved = path ? `; a reproducer is in ${path}` : "";
  if (context.options["hedron-strict"]) {
    context.remark({ kind: "error", pass: remarkPass, message: `${reason}${saved}\n${details}` });
  } else {
    warn(context, `${context.module.name}: ${reason}; the nest stays as it was${saved}`);
  }
  return reason;
}

function saveReproducer(comment: string, context: FaultContext): string | undefined {
  try {
    const text = `${comment.replace(/^/gm, "; ")}\n${context.text()}`;
    const path = join(mkdtempSync(join(tmpdir(), "hedron-fault-")), "function.ll");
    writeFileSync(path, text);
    return path;
  } catch {
    return undefined; // The fault itself is still worth reporting.
  }
}
