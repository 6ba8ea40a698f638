/** Digests by which the bridge's `sharing.h` finds equal kernels. */
import { sharableAttribute } from "@hedron/codegen";
import {
  definedFunctions,
  digest,
  type GlobalVariable,
  type IrFunction,
  instructionsOf,
  isDeclaration,
  type Module,
  printModule,
  stringAttribute,
} from "@hedron/ir";

const contentAttribute = "hedron.content";

/** Comes after the functions have their parent's attributes, which are part of the text. */
export function markContents(module: Module): void {
  for (const fn of definedFunctions(module)) {
    if (!fn.attributes.has(sharableAttribute) || fn.attributes.has(contentAttribute)) continue;
    const text = textOf(fn);
    if (text)
      fn.attributes = fn.attributes.with(stringAttribute(contentAttribute, digest(text) + text.length.toString(16)));
  }
}

/** The function and all that it uses, without the names of local symbols. Nothing if it has a variable of its own. */
function textOf(root: IrFunction): string | undefined {
  const functions = new Set([root]);
  const globals = new Set<GlobalVariable>();
  for (const fn of functions) {
    for (const operand of instructionsOf(fn).flatMap(({ operands }) => operands)) {
      if (operand.kind === "function") functions.add(operand);
      if (operand.kind === "global") globals.add(operand);
    }
  }
  if ([...globals].some(({ keyword, initializer }) => keyword !== "constant" || !initializer)) return undefined;
  const names = new Map([...functions].filter((fn) => !isDeclaration(fn)).map((fn) => [fn, fn.name]));
  for (const [at, fn] of [...names.keys()].entries()) fn.name = `f${at}`;
  const text = printModule({
    ...root.parent,
    sourceFilename: undefined,
    functions: new Map([...functions].map((fn) => [fn.name, fn])),
    globals: new Map([...globals].map((global) => [global.name, global])),
  });
  for (const [fn, name] of names) fn.name = name;
  return text;
}
