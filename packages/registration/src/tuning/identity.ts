/** What tells nests apart from one compile to the next. */
import { basename } from "node:path";
import { digest } from "@hedron/ir";
import { printAssignment, printFormula, type Scop } from "@hedron/scop";
import { type FunctionContext, fileAndLine, placeOfNest } from "../regions/context.ts";
import type { ScopState } from "../regions/scop-pass.ts";
import type { Entry } from "./format.ts";

/** Lines take no part in it: most builds have none, and an edit elsewhere moves them. */
export function defaultEntryOf({ scop }: ScopState, context: FunctionContext): Entry {
  return {
    ...functionIdentity(context),
    place: basename(fileAndLine(context, placeOfNest(context, scop.site.nests[0].parent))),
    model: modelDigest(scop),
    ...(context.hasBasicModels && { basic: true }),
    choice: {},
  };
}

export function functionIdentity({
  fn,
  module,
  target,
  options,
}: Omit<FunctionContext, "hasBasicModels">): Pick<Entry, "file" | "function" | "cpu" | "parallel"> {
  return {
    file: basename(fn.parent.sourceFilename ?? module.name),
    // ThinLTO appends a hash of the module to the names of local functions that it exports.
    function: fn.name.replace(/\.llvm\.\d+$/, ""),
    cpu: target.cpu,
    parallel: options["polly-parallel"],
  };
}

/** Of the statements, their domains and the layout of their arrays. */
export function modelDigest(scop: Scop): string {
  const assignments = scop.statements.map((statement) => `${statement.position} ${printAssignment(statement)}`);
  const layouts = scop.arrays.map(({ name, cellBytes, storage }) => {
    const strides = storage.kind === "memory" ? storage.strides.map((stride) => `[${printFormula(stride)}]`) : [];
    return `${name} ${cellBytes} ${strides}`;
  });
  const lines = withoutNames([...assignments, ...layouts].join("\n"), scop).split("\n");
  const domains = scop.statements.map(({ domain }) =>
    withoutNames(`${domain}`, scop).split(" and ").map(inAnyOrder).sort(),
  );
  return digest(JSON.stringify([lines.sort(), domains]));
}

/**
 * Names come from the IR, where they vary with the flags; flang 19 even orders its loads differently from run to run.
 * So arrays are numbered as they first appear, all other inputs look alike, and the terms of a subscript have no order.
 */
function withoutNames(text: string, { arrays, inputs, parameters }: Scop): string {
  const seen: string[] = [];
  const rename = (word: string): string => {
    if (!arrays.some(({ name }) => name === word))
      return [...inputs, ...parameters].some(({ name }) => name === word) ? "?" : word;
    if (!seen.includes(word)) seen.push(word);
    return `@${seen.indexOf(word)}`;
  };
  return text
    .replace(/(?<![A-Za-z_]\w*)[A-Za-z_]\w*/g, rename)
    .replace(/\[([^[\]]*)\]/g, (_, terms: string) => `[${inAnyOrder(terms)}]`);
}

function inAnyOrder(terms: string): string {
  return terms.split(" ").sort().join(" ");
}
