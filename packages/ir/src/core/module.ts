/** Blocks, functions, globals and modules. */
import { Attributes } from "./attributes.ts";
import { DataLayout } from "./data-layout.ts";
import type { Instruction, Phi } from "./instructions.ts";
import type { MetadataNode } from "./metadata.ts";
import { type FunctionType, type PointerType, ptr, type StructType, type Type } from "./types.ts";
import type { Argument, Value } from "./values.ts";

export interface Block {
  readonly kind: "block";
  /** Without the `%`. Empty or all digits if unnamed. */
  name: string;
  /** Phis first, one terminator last. */
  instructions: Instruction[];
  parent: IrFunction;
  /** Named by a `blockaddress` constant, so it must stay. */
  addressTaken?: boolean;
}

interface GlobalBase {
  readonly type: PointerType;
  /** Without the `@`. */
  name: string;
  /** `internal`, `linkonce_odr`, …; empty for an ordinary external definition or function declaration. */
  linkage: string;
  /** The words after the linkage, as written: `dso_local`, `hidden`, `thread_local`, … */
  qualifiers: string;
  /** What follows the initializer or the attributes, as written: section, comdat, personality, … */
  suffix: string;
  /** A list, since a kind such as `type` may repeat here. */
  attachments: [kind: string, node: MetadataNode][];
  parent: Module;
}

export interface GlobalVariable extends GlobalBase {
  readonly kind: "global";
  keyword: "global" | "constant" | "alias" | "ifunc";
  valueType: Type;
  /** For an alias, its target. Absent for a declaration. */
  initializer: Value | undefined;
  alignment: number | undefined;
  attributes?: Attributes;
}

export interface IrFunction extends GlobalBase {
  readonly kind: "function";
  readonly functionType: FunctionType;
  readonly parameters: readonly Argument[];
  /** The entry first. Empty for a declaration. */
  blocks: Block[];
  /** Set on a definition in a `ModuleStream`, which has no blocks before and after its turn. */
  isStreamed?: boolean;
  attributes: Attributes;
  resultAttributes: Attributes;
  /** Such as `fastcc`; empty for C's. */
  convention: string;
  /** `unnamed_addr`, `local_unnamed_addr` or empty. */
  unnamedAddress: string;
}

export interface Module {
  sourceFilename: string | undefined;
  triple: string | undefined;
  dataLayout: DataLayout;
  /** Named structs, variables and functions, by name and in the order of the text. */
  readonly structs: Map<string, StructType>;
  readonly globals: Map<string, GlobalVariable>;
  readonly functions: Map<string, IrFunction>;
  readonly namedMetadata: Map<string, MetadataNode[]>;
  /** Top-level lines kept as written: comdats and `module asm`. */
  readonly opaqueLines: string[];
}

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
