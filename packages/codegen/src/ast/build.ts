import type { ScheduledScop } from "@hedron/scop";

export type Ast = ScheduledScop;

export function buildAst(scheduled: ScheduledScop): Ast {
  return scheduled;
}
