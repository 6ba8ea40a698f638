import { buildAst, printAst } from "@hedron/codegen";
import type { Instruction } from "@hedron/ir";
import type { Assumption } from "@hedron/scop";
import { type FunctionContext, placeOfNest } from "../regions/context.ts";
import { type ScopState, scheduledOf } from "../regions/scop-pass.ts";
import { assignmentText, testText } from "./c-notation.ts";
import type { NestReport, Transformation } from "./format.ts";
import { pictureOf } from "./picture.ts";
import { SourceNames } from "./source-names.ts";

/** `state` is that from which the nest was regenerated, if it was. */
export function reportNest(context: FunctionContext, nest: Instruction, message: string, state?: ScopState): void {
  const { file = context.module.name, line = 0, column = 0 } = context.locate(placeOfNest(context, nest.parent)) ?? {};
  const transformation = state && transformationOf(state, context);
  const report: NestReport = { version: 1, file, line, column, message, transformation };
  context.print(`${JSON.stringify(report)}\n`, "stdout");
}

function transformationOf(state: ScopState, context: FunctionContext): Transformation {
  const scheduled = scheduledOf(state);
  const names = new SourceNames(scheduled.scop, context);
  const conditions = scheduled.scop.assumptions.map((assumption) => ({
    claim: claimOf(assumption, names),
    test: assumption.kind === "holds" ? inC(names.translate(testText(assumption.test))) : undefined,
  }));
  return {
    lines: [
      ...new Set(state.scop.site.nests.map(({ parent }) => context.locate(placeOfNest(context, parent))?.line ?? 0)),
    ],
    loops: inC(names.translate(printAst(buildAst(scheduled), assignmentText))),
    conditions: [...new Map(conditions.map((each) => [`${each.claim} ${each.test}`, each])).values()],
    picture: pictureOf(scheduled, (array) => names.translate(array)),
  };
}

export function claimOf(assumption: Assumption, names: SourceNames): string {
  if (assumption.kind === "holds") return assumption.reason;
  if (assumption.kind === "oneToOne") return `the rows of ${names.translate(assumption.array)} do not overlap`;
  return `${assumption.arrays.map((array) => names.translate(array)).join(" and ")} do not overlap`;
}

/** The notation of sets has words for its connectives, and leaves out the sign of a product. */
function inC(text: string): string {
  return text
    .replaceAll(" and ", " && ")
    .replaceAll(" + -", " - ")
    .replaceAll(" or ", " || ")
    .replace(/(?<![\w.])(\d+)(?!e[-+]\d)(?=[A-Za-z_(])/g, "$1*");
}
