/** Blocks, functions, globals and modules. */

import { Attributes } from "./attributes.ts";
import { DataLayout } from "./data-layout.ts";
import type { Argument, Block, GlobalVariable, Instruction, IrFunction, Module, Phi } from "./graph.ts";
import { type FunctionType, type PointerType, ptr, type Type } from "./types.ts";

/** An empty module, for the same target as `like` if that is given. */
export function createModule(like?: Module): Module {
  return {
    sourceFilename: undefined,
    triple: like?.triple,
    dataLayout: like?.dataLayout ?? new DataLayout(""),
    structs: new Map(),
    globals: new Map(),
    functions: new Map(),
    namedMetadata: new Map(),
    opaqueLines: [],
  };
}

export function symbolNamed(module: Module, name: string): GlobalVariable | IrFunction | undefined {
  return module.functions.get(name) ?? module.globals.get(name);
}

function requireFreeName(module: Module, name: string): void {
  if (symbolNamed(module, name)) throw new Error(`the module already has a symbol '@${name}'`);
}

export interface FunctionOptions {
  readonly linkage?: string;
  readonly attributes?: Attributes;
  readonly resultAttributes?: Attributes;
  readonly parameterNames?: readonly string[];
  readonly parameterAttributes?: readonly (Attributes | undefined)[];
  readonly addressSpace?: PointerType;
}

/** Adds a function, which is a declaration until it gets a block. */
export function addFunction(
  module: Module,
  name: string,
  type: FunctionType,
  options: FunctionOptions = {},
): IrFunction {
  requireFreeName(module, name);
  const parameters: Argument[] = [];
  const fn: IrFunction = {
    kind: "function",
    type: options.addressSpace ?? ptr,
    name,
    functionType: type,
    parameters,
    blocks: [],
    attributes: options.attributes ?? Attributes.none,
    resultAttributes: options.resultAttributes ?? Attributes.none,
    linkage: options.linkage ?? "",
    qualifiers: "",
    convention: "",
    unnamedAddress: "",
    suffix: "",
    attachments: [],
    parent: module,
  };
  for (const [index, parameterType] of type.parameters.entries()) {
    const attributes = options.parameterAttributes?.[index] ?? Attributes.none;
    const parameterName = options.parameterNames?.[index] ?? "";
    parameters.push({ kind: "argument", type: parameterType, name: parameterName, index, attributes, parent: fn });
  }
  module.functions.set(name, fn);
  return fn;
}

export type GlobalOptions = Partial<
  Pick<GlobalVariable, "type" | "keyword" | "linkage" | "qualifiers" | "initializer" | "alignment" | "suffix">
>;

/** Adds a variable: internal if it has an initializer, an external declaration if not. */
export function addGlobal(module: Module, name: string, valueType: Type, options: GlobalOptions = {}): GlobalVariable {
  requireFreeName(module, name);
  const global: GlobalVariable = {
    kind: "global",
    type: ptr,
    name,
    keyword: "global",
    valueType,
    linkage: options.initializer ? "internal" : "external",
    qualifiers: "",
    initializer: undefined,
    alignment: undefined,
    suffix: "",
    attachments: [],
    parent: module,
    ...options,
  };
  module.globals.set(name, global);
  return global;
}

/** Adds an empty block, at the end or just before `before`. */
export function addBlock(fn: IrFunction, name = "", before?: Block): Block {
  const block: Block = { kind: "block", name, instructions: [], parent: fn };
  if (before) fn.blocks.splice(fn.blocks.indexOf(before), 0, block);
  else fn.blocks.push(block);
  return block;
}

export function isDeclaration(fn: IrFunction): boolean {
  return fn.blocks.length === 0;
}

export function definedFunctions(module: Module): IrFunction[] {
  return [...module.functions.values()].filter((fn) => !isDeclaration(fn));
}

export function instructionsOf(fn: IrFunction): Instruction[] {
  return fn.blocks.flatMap((block) => block.instructions);
}

export function terminatorOf(block: Block): Instruction {
  return block.instructions[block.instructions.length - 1];
}

export function phisOf(block: Block): Phi[] {
  const phis: Phi[] = [];
  for (const instruction of block.instructions) {
    if (instruction.opcode !== "phi") break;
    phis.push(instruction);
  }
  return phis;
}

export function firstNonPhi(block: Block): Instruction {
  return block.instructions[phisOf(block).length];
}
