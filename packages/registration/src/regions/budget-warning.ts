import type { Instruction } from "@hedron/ir";
import type { Detection } from "@hedron/scop-detection";
import { sourceName } from "../report/symbols.ts";
import { type FunctionContext, fileAndLine, placeOfNest, warn } from "./context.ts";
import type { Region } from "./region.ts";

/** Warns, once for a module, of a nest on which the budget ran out, unless some part of it may yet be transformed. */
export function warnOfBudget(context: FunctionContext, { rejections }: Detection, tried: readonly Region[]): void {
  if (context.module.hasRunOut || !context.promising) return;
  const alive = tried.filter(({ outcome }) => outcome?.kind !== "declined");
  const holdsAlive = ({ parent }: Instruction): boolean =>
    alive.some(({ detected }) => context.loops.loopAt(parent)?.contains(detected.scop.site.nests[0].parent));
  const [nest] = [
    ...rejections.flatMap(({ reason, nest }) => (reason === "too-complex" && !holdsAlive(nest) ? nest : [])),
    ...tried
      .filter(({ hasRunOut, family }) => hasRunOut && !alive.some((other) => other.family === family))
      .map(({ detected }) => detected.scop.site.nests[0]),
  ];
  if (nest === undefined) return;
  context.module.hasRunOut = true;
  const place = fileAndLine(context, placeOfNest(context, nest.parent));
  warn(
    context,
    `${place}: the step budget ran out, so a nest in '${sourceName(context.fn.name, context)}' stays as it was; see -hedron-budget`,
  );
}
