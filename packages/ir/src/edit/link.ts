/** Moves the symbols of a generated module into its host. */
import { LoopInfo } from "../analysis/loops.ts";
import { stringAttribute } from "../core/attributes.ts";
import { specializedNode, subprogramOf } from "../core/debug-info.ts";
import type { GlobalVariable, IrFunction, MetadataNode, Module, Value } from "../core/graph.ts";
import { asNode, metadataField, metadataTuple } from "../core/metadata.ts";
import { definedFunctions, instructionsOf, isDeclaration, symbolNamed } from "../core/module.ts";
import { isUnnamed, printName, quote, unquote } from "../core/names.ts";
import { arrayType } from "../core/types.ts";
import { textConstant } from "../core/values.ts";
import { printValue } from "../text/module-printer.ts";
import { parseModule } from "../text/module-reader.ts";
import { generatedFunctionAttribute } from "./edits.ts";
import { inheritAttributes } from "./inheritance.ts";
import { markOptimized } from "./loop-edits.ts";

type ModuleSymbol = GlobalVariable | IrFunction;

/**
 * Empties `generated` into `host`. A declaration, or a `linkonce` or `weak` definition, gives way to the host's symbol
 * of that name; appending arrays are joined; any other symbol is renamed if its name is taken. New functions are
 * compiled like `caller`.
 */
export function linkInto(host: Module, generated: Module, caller?: IrFunction): void {
  if (caller) inheritAttributes(generated, caller);
  const subprogram = caller && subprogramOf(caller);
  const symbols = [...generated.globals.values(), ...generated.functions.values()];
  const bodies = definedFunctions(generated);
  const merged = new Map<Value, Value>();
  const renamed = new Map<string, string>();
  for (const symbol of symbols) {
    const existing = symbolNamed(host, symbol.name);
    if (existing && isShared(symbol)) merged.set(symbol, existing);
    else adopt(host, generated, symbol, renamed);
  }
  const relink = (value: Value): Value => {
    if (value.kind === "constant-gep") return { ...value, operands: value.operands.map(relink) };
    if (value.kind === "constant") return textConstant(value.type, renameSymbols(value.text, renamed));
    return merged.get(value) ?? value;
  };
  for (const global of generated.globals.values()) {
    global.initializer &&= relink(global.initializer);
    const existing = merged.get(global);
    if (existing?.kind === "global" && global.linkage === "appending") append(existing, global);
  }
  for (const fn of bodies) {
    for (const instruction of instructionsOf(fn)) instruction.operands = instruction.operands.map(relink);
    fn.attributes = fn.attributes.with(stringAttribute(generatedFunctionAttribute));
    for (const loop of new LoopInfo(fn).all) markOptimized(loop);
    if (subprogram && !merged.has(fn) && !subprogramOf(fn)) addLineTable(fn, subprogram);
  }
  for (const [name, type] of generated.structs) if (!host.structs.has(name)) host.structs.set(name, type);
  host.opaqueLines.push(...generated.opaqueLines.filter((line) => !host.opaqueLines.includes(line)));
  generated.globals.clear();
  generated.functions.clear();
}

/** Adds the module of this text, unless the host has all its functions. */
export function linkLibrary(host: Module, text: string): void {
  const library = parseModule(text);
  if (definedFunctions(library).some(({ name }) => !host.functions.has(name))) linkInto(host, library);
}

function isShared(symbol: ModuleSymbol): boolean {
  const isDefined = symbol.kind === "function" ? !isDeclaration(symbol) : symbol.initializer !== undefined;
  return !isDefined || /^(?:linkonce|weak|common|appending)/.test(symbol.linkage);
}

function adopt(host: Module, generated: Module, symbol: ModuleSymbol, renamed: Map<string, string>): void {
  const original = symbol.name;
  const stem = isUnnamed(original) ? "hedron.unnamed" : original;
  const isTaken = (name: string): boolean =>
    symbolNamed(host, name) !== undefined || (symbolNamed(generated, name) ?? symbol) !== symbol;
  symbol.name = stem;
  for (let suffix = 1; isTaken(symbol.name); suffix++) symbol.name = `${stem}.${suffix}`;
  if (symbol.name !== original) renamed.set(original, symbol.name);
  symbol.parent = host;
  if (symbol.kind === "function") host.functions.set(symbol.name, symbol);
  else host.globals.set(symbol.name, symbol);
}

function renameSymbols(text: string, renamed: ReadonlyMap<string, string>): string {
  return text.replace(/@?"[^"]*"|@[-\w$.]+/g, (token) => {
    const name = token[0] === "@" && renamed.get(token[1] === '"' ? unquote(token.slice(1)) : token.slice(1));
    return name ? `@${printName(name)}` : token;
  });
}

function append(target: GlobalVariable, addition: GlobalVariable): void {
  const [first, second] = [target.valueType, addition.valueType];
  if (first.kind !== "array" || second.kind !== "array") throw new Error(`'@${target.name}' is not an array`);
  const elements = [target, addition]
    .map(({ initializer }) => (initializer ? printValue(initializer) : ""))
    .filter((text) => text.startsWith("[") && text !== "[]")
    .map((text) => text.slice(1, -1));
  target.valueType = arrayType(first.element, first.length + second.length);
  target.initializer = textConstant(target.valueType, `[${elements.join(", ")}]`);
}

/** Gives `fn` an artificial subprogram, and each instruction the line that its origin has in the caller. */
function addLineTable(fn: IrFunction, caller: MetadataNode): void {
  const file = metadataField(caller, "file");
  const fields = {
    name: quote(fn.name),
    scope: file,
    file,
    line: metadataField(caller, "line"),
    type: specializedNode("DISubroutineType", { types: metadataTuple([]) }),
    flags: "DIFlagArtificial",
    spFlags: "DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized",
    unit: metadataField(caller, "unit"),
  };
  const scope = specializedNode("DISubprogram", fields, true);
  fn.attachments.push(["dbg", scope]);
  const locations = new Map<MetadataNode | undefined, MetadataNode>();
  for (const instruction of instructionsOf(fn)) {
    let source = instruction.origin?.metadata.get("dbg");
    while (source && metadataField(source, "inlinedAt")) source = asNode(metadataField(source, "inlinedAt"));
    const [line = "0", column] = ["line", "column"].map((label) => source && metadataField(source, label));
    const location = locations.get(source) ?? specializedNode("DILocation", { line, column, scope });
    locations.set(source, location);
    instruction.metadata.set("dbg", location);
    instruction.origin = undefined;
  }
}
