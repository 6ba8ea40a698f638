import { type Ast, buildAst, longEnough, printAst, trafficOf } from "@hedron/codegen";
import type { Instruction } from "@hedron/ir";
import { Affine } from "@hedron/polyhedra";
import {
  type Assumption,
  affineFormula,
  type Formula,
  nodesOf,
  type Offload,
  printFormula,
  printTest,
  type ScheduledScop,
  type Scop,
  type Selection,
  type Test,
} from "@hedron/scop";
import { type FunctionContext, placeOfNest } from "../regions/context.ts";
import { type ScopState, versionsOf } from "../regions/scop-pass.ts";
import { assignmentText } from "./c-notation.ts";
import { choiceText } from "./choice-text.ts";
import { withoutRepetition } from "./conditions.ts";
import type { NestReport, Transformation } from "./format.ts";
import { pictureOf } from "./picture.ts";
import { SourceNames } from "./source-names.ts";
import { withSourceNames } from "./symbols.ts";

/** `state` is that from which the nest was regenerated, if it was. */
export function reportNest(context: FunctionContext, nest: Instruction, message: string, state?: ScopState): void {
  const { file = context.module.name, line = 0, column = 0 } = context.locate(placeOfNest(context, nest.parent)) ?? {};
  const transformation = state && transformationOf(state, context);
  const report: NestReport = { version: 1, file, line, column, message, transformation };
  context.print(`${JSON.stringify(report)}\n`, "stdout");
}

function transformationOf(state: ScopState, context: FunctionContext): Transformation {
  const { versions, selection } = versionsOf(state);
  const { device, isOnlyOnDevice } = state;
  const [first, ...others] = versions;
  const names = new SourceNames(first.scop, context);
  const loopsOf = (version: ScheduledScop, before = "", after = ""): string => {
    const ast = buildAst(version);
    const own = version === first ? names : new SourceNames(version.scop, context);
    const text = own.translate(printAst({ ...ast, body: withoutEqualArms(ast.body) }, assignmentText));
    return withSourceNames(own.translate(before) + inC(text) + own.translate(after), context);
  };
  return {
    lines: [
      ...new Set(state.scop.site.nests.map(({ parent }) => context.locate(placeOfNest(context, parent))?.line ?? 0)),
    ],
    loops: isOnlyOnDevice ? "" : loopsOf(first),
    device: typeof device === "object" ? loopsOf(device, ...copiesText(device)) : undefined,
    versions: others.map((version) => ({ name: version.name, summary: version.summary, loops: loopsOf(version) })),
    choice: selection && choiceText(selection.decision, versions, (size) => formulaText(size, names)),
    isMeasured: selection?.isMeasured ?? false,
    conditions: conditionsOf(withSizeTest(first.scop, selection), names),
    picture: isOnlyOnDevice ? undefined : pictureOf(first, (array) => names.translate(array)),
  };
}

/** What precedes the launches, and what follows them. */
function copiesText(offload: Offload): [string, string] {
  const traffic = trafficOf(offload);
  const values = offload.scop.statements.flatMap(({ predicate, value }) => [predicate, value]);
  const tables = nodesOf(...values).flatMap((node) => (node.kind === "indirectRead" ? node.array : []));
  const sent = new Set([...traffic.flatMap(({ array, inward }) => (inward.length > 0 ? array.name : [])), ...tables]);
  const fetched = traffic.flatMap(({ array, outward }) => (outward.length > 0 ? array.name : []));
  return [
    sent.size > 0 ? `copy_to_device(${[...sent].join(", ")});\n` : "",
    fetched.length > 0 ? `\ncopy_back(${fetched.join(", ")});` : "",
  ];
}

function withSizeTest(scop: Scop, selection: Selection | undefined): Scop {
  if (!selection?.leastWork) return scop;
  const test = {
    kind: "atMost",
    left: affineFormula(Affine.constant(selection.leastWork)),
    right: selection.work,
  } as const;
  return { ...scop, assumptions: [{ kind: "holds", reason: longEnough, test }, ...scop.assumptions] };
}

export function formulaText(formula: Formula, names: SourceNames): string {
  return inC(names.translate(printFormula(formula)));
}

/** A partial tile has copies for fewer vectors, which differ only in the machine code. One stands for all. */
function withoutEqualArms(nodes: Ast["body"]): Ast["body"] {
  return nodes.flatMap((node) => {
    if (node.kind === "run") return node;
    const body = withoutEqualArms(node.body);
    if (node.kind !== "branch") return { ...node, body };
    const otherwise = withoutEqualArms(node.otherwise);
    const [first, second] = [body, otherwise].map((arm) => printAst({ buffers: [], body: arm }, assignmentText));
    return first === second ? body : { ...node, body, otherwise };
  });
}

/** One for each claim. A test of truth values that the guard computes would tell the reader nothing. */
function conditionsOf(
  { assumptions, context, inputs, parameters }: Scop,
  names: SourceNames,
): Transformation["conditions"] {
  const tested = assumptions.filter((each) => each.kind === "holds");
  const reasons = [...new Set(tested.map(({ reason }) => reason))];
  const testsFor = (reason: string): Test[] => tested.flatMap((each) => (each.reason === reason ? each.test : []));
  const sets = withoutRepetition(
    reasons.map((reason) => ({ kind: "all", operands: testsFor(reason) })),
    context,
  );
  const isTruth = (variable: string): boolean =>
    parameters.some(
      ({ name, input }) => name === variable && inputs.some((each) => each.name === input && each.type.text === "i1"),
    );
  const onSizes = reasons.flatMap((claim, at) => {
    const set = sets[at];
    if (set.pieces.some(({ constraints }) => constraints.length === 0)) return [];
    const isTelling = !set.variables().every(isTruth);
    return { claim, test: isTelling ? inC(names.translate(`${set}`.replaceAll(" = ", " == "))) : undefined };
  });
  const onMemory = assumptions.filter(({ kind }) => kind !== "holds").map((each) => claimOf(each, names));
  return [...onSizes, ...[...new Set(onMemory)].map((claim) => ({ claim }))];
}

export function claimOf(assumption: Assumption, names: SourceNames): string {
  if (assumption.kind === "holds") return assumption.reason;
  if (assumption.kind === "oneToOne") return `the rows of ${names.translate(assumption.array)} do not overlap`;
  return `${assumption.arrays.map((array) => names.translate(array)).join(" and ")} do not overlap`;
}

/** With the test itself, unless that is too long to read. */
export function claimWithTest(assumption: Assumption, names: SourceNames): string {
  const test =
    assumption.kind === "holds" ? inC(names.translate(printTest(assumption.test).replaceAll(" = ", " == "))) : "";
  return claimOf(assumption, names) + (test && test.length <= longestTest ? ` (${test})` : "");
}

const longestTest = 100;

/** The notation of sets has words for its connectives, and leaves out the sign of a product. */
function inC(text: string): string {
  return text
    .replaceAll(" and ", " && ")
    .replaceAll(" + -", " - ")
    .replaceAll(" or ", " || ")
    .replace(/(?<![\w.])(\d+)(?!e[-+]\d)(?=[A-Za-z_(])/g, "$1*");
}
