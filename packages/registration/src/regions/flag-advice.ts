/** The compiler flag that would lift a restriction on a region that is modelled. */
import { nodesOf } from "@hedron/scop";
import { adviceClause } from "@hedron/scop-detection";
import { reschedule } from "../passes/scheduling.ts";
import { spending, stepsPerRegion } from "./budget.ts";
import type { FunctionContext } from "./context.ts";
import type { Region } from "./region.ts";
import type { ScopState } from "./scop-pass.ts";

/**
 * A clause to append to the region's remark; empty if no flag would help. `errno` keeps calls in their order if they
 * could leave different values in it, and puts a test in front of each square root. Other calls cost the same without it.
 */
export function flagAdvice({ detected, state, outcome, context }: Region): string {
  const advice = adviceClause(context.fn, "no-math-errno");
  const callees = detected.scop.statements
    .flatMap(({ predicate, value }) => nodesOf(predicate, value))
    .flatMap((node) => (node.kind === "call" && node.effect === "errno" ? node.callee : []));
  const keepsOrder = detected.scop.statements.some(({ ordered }) => ordered);
  const callee = keepsOrder ? callees[0] : callees.find((name) => /^sqrtf?$/.test(name));
  if (!advice || callee === undefined) return "";
  const helps = outcome?.kind === "generated" || (keepsOrder && state.noGain && gainsInAnyOrder(state.scop, context));
  return helps ? `${advice}, since ${callee} may set errno` : "";
}

/** Plans the model again, on a budget of its own, as if its calls could run in any order. */
function gainsInAnyOrder(scop: ScopState["scop"], context: FunctionContext): boolean {
  const statements = scop.statements.map((statement) => ({ ...statement, ordered: undefined }));
  const options = { ...context.options, "hedron-tuning": "", "hedron-tuning-log": "" };
  const result = spending([{ stepsLeft: stepsPerRegion(options) }], () =>
    reschedule({ scop: { ...scop, statements } }, { ...context, options }),
  );
  return result?.kind === "changed" && result.state.schedule !== undefined;
}
