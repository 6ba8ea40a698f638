import type { Block, GlobalVariable, Instruction, IrFunction, Module, Value } from "../core/graph.ts";
import { isDeclaration } from "../core/module.ts";
import { quote } from "../core/names.ts";
import { printStructBody, type StructType } from "../core/types.ts";
import { isLocal } from "../core/values.ts";
import { additionsTo } from "./additions.ts";
import { instructionText } from "./instruction-printer.ts";
import { localNames } from "./local-names.ts";
import { OperandPrinter, words } from "./operand-printer.ts";

/** Each non-empty group of lines, followed by an empty line. */
function paragraphs(...groups: readonly (readonly string[])[]): string {
  return groups.map((lines) => (lines.length > 0 ? `${lines.join("\n")}\n\n` : "")).join("");
}

/** Prints a module piece by piece: `header`, any symbols, `footer`. LLVM takes symbols in any order. */
export class ModulePrinter {
  private readonly printer = new OperandPrinter();
  /** How many of these lines of the header have been printed. */
  private printed = { target: 0, opaqueLines: 0 };
  private readonly newStructs: () => StructType[];

  constructor(private readonly module: Module) {
    this.newStructs = additionsTo(module.structs);
  }

  /** The target, types and opaque lines; on a later call, those added since. */
  header(): string {
    const { sourceFilename, dataLayout, triple, opaqueLines } = this.module;
    const target = [
      ...(sourceFilename === undefined ? [] : [`source_filename = ${quote(sourceFilename)}`]),
      ...(dataLayout.text === "" ? [] : [`target datalayout = ${quote(dataLayout.text)}`]),
      ...(triple === undefined ? [] : [`target triple = ${quote(triple)}`]),
    ];
    const types = this.newStructs().map(
      ({ text, fields, packed }) => `${text} = type ${fields ? printStructBody(fields, packed) : "opaque"}`,
    );
    const text = paragraphs(target.slice(this.printed.target), types, opaqueLines.slice(this.printed.opaqueLines));
    this.printed = { target: target.length, opaqueLines: opaqueLines.length };
    return text;
  }

  globals(globals: Iterable<GlobalVariable>): string {
    return paragraphs(Array.from(globals, (global) => this.global(global)));
  }

  private global(global: GlobalVariable): string {
    const { printer } = this;
    const { keyword, initializer, alignment, attributes } = global;
    const type = global.valueType.text + (keyword === "alias" || keyword === "ifunc" ? "," : "");
    const value = initializer && printer.value(initializer);
    const head = words(printer.value(global), "=", global.linkage, global.qualifiers, keyword, type, value);
    const tail = [
      ...(alignment === undefined ? [] : [`align ${alignment}`]),
      ...printer.attachments(global.attachments),
    ];
    return words([head + global.suffix, ...tail].join(", "), attributes && printer.group(attributes));
  }

  function(fn: IrFunction): string {
    const { printer } = this;
    const hasBody = !isDeclaration(fn);
    printer.names = localNames(fn);
    const parameters = fn.parameters.map((parameter) =>
      words(parameter.type.text, parameter.attributes, hasBody && printer.local(parameter)),
    );
    if (fn.functionType.variadic) parameters.push("...");
    const signature = words(
      fn.linkage,
      fn.qualifiers,
      fn.convention,
      fn.resultAttributes,
      fn.functionType.result.text,
      `${printer.value(fn)}(${parameters.join(", ")})`,
      fn.unnamedAddress,
      fn.type.addressSpace > 0 && `addrspace(${fn.type.addressSpace})`,
      printer.group(fn.attributes),
      fn.suffix,
    );
    const attachments = printer.attachments(fn.attachments);
    if (!hasBody) return `${words("declare", ...attachments, signature)}\n\n`;
    const body = fn.blocks.map((block) => this.block(block)).join("\n");
    return `${words("define", signature, ...attachments)} {\n${body}}\n\n`;
  }

  private block(block: Block): string {
    const { printer } = this;
    let text = `${printer.local(block).slice(1)}:\n`;
    for (const instruction of block.instructions) {
      for (const { name, operands } of instruction.debugRecords ?? []) {
        text += `    #${name}(${operands.map((operand) => printer.metadata(operand)).join(", ")})\n`;
      }
      text += `  ${instructionText(printer, instruction)}\n`;
    }
    return text;
  }

  footer(): string {
    const { printer } = this;
    const named = Array.from(
      this.module.namedMetadata,
      ([name, nodes]) => `!${name} = !{${nodes.map((node) => printer.metadata(node)).join(", ")}}`,
    );
    return paragraphs(printer.groupDefinitions(), named, printer.nodeDefinitions());
  }
}

export function printModule(module: Module): string {
  const printer = new ModulePrinter(module);
  const head = printer.header() + printer.globals(module.globals.values());
  const functions = Array.from(module.functions.values(), (fn) => printer.function(fn));
  return `${(head + functions.join("") + printer.footer()).trimEnd()}\n`;
}

/** One function, for people: the nodes and groups that it names are not included. */
export function printFunction(fn: IrFunction): string {
  return new ModulePrinter(fn.parent).function(fn).slice(0, -1);
}

function printerFor(fn: IrFunction | undefined): OperandPrinter {
  const printer = new OperandPrinter();
  if (fn) printer.names = localNames(fn);
  return printer;
}

/** For messages: each call numbers the whole function. */
export function printInstruction(instruction: Instruction): string {
  return instructionText(printerFor(instruction.parent.parent), instruction);
}

/** `%x`, `@g` or `42`, without the type. For messages: each call on a local numbers the whole function. */
export function printValue(value: Value | Block): string {
  if (value.kind === "block") return printerFor(value.parent).local(value);
  if (!isLocal(value)) return printerFor(undefined).value(value);
  return printerFor(value.kind === "argument" ? value.parent : value.parent.parent).value(value);
}
