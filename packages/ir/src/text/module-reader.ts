/**
 * Reads a module in two rounds: the top level first, skipping bodies, and then each body. So a body can resolve every
 * global, type and attribute group, and bodies can be read one at a time.
 */
import type { Attributes } from "../core/attributes.ts";
import { DataLayout } from "../core/data-layout.ts";
import type { GlobalVariable, IrFunction, MetadataNode, Module } from "../core/graph.ts";
import { impliedAttributes } from "../core/intrinsics.ts";
import { addFunction, addGlobal, symbolNamed } from "../core/module.ts";
import { functionType, ptr, type Type } from "../core/types.ts";
import { textConstant } from "../core/values.ts";
import { readBody } from "./body-reader.ts";
import { Lexer } from "./lexer.ts";
import { ModuleScope, type ParseOptions } from "./module-scope.ts";
import { OperandReader } from "./operand-reader.ts";

/** Throws `IrSyntaxError` for malformed text. */
export function parseModule(text: string, options: ParseOptions = {}): Module {
  const lexer = new Lexer({ text, file: options.file ?? "<input>" });
  const scope = new ModuleScope(options);
  scope.noteBlockAddresses(text);
  for (const { fn, offset } of readTopLevel(lexer, scope)) {
    lexer.seek(offset);
    readBody(lexer, scope, fn);
  }
  scope.requireAllDefined();
  return scope.module;
}

interface UnreadBody {
  readonly fn: IrFunction;
  readonly offset: number;
}

export function readTopLevel(lexer: Lexer, scope: ModuleScope): UnreadBody[] {
  return new TopLevelReader(lexer, scope).read();
}

const linkages = new Set([
  ...["private", "internal", "available_externally", "linkonce", "weak", "common", "appending", "extern_weak"],
  ...["linkonce_odr", "weak_odr", "external"],
]);
const qualifierWords = new Set("dso_local dso_preemptable default hidden protected dllimport dllexport".split(" "));
const globalKeywords = ["global", "constant", "alias", "ifunc"] as const;

function holds(aggregate: Type, member: Type): boolean {
  const within = new Set([aggregate]);
  for (const type of within) {
    if (type.kind === "array" || type.kind === "vector") within.add(type.element);
    if (type.kind === "struct") for (const field of type.fields ?? []) within.add(field);
  }
  return within.has(member);
}

class TopLevelReader {
  private readonly reader: OperandReader;
  private readonly module: Module;
  private readonly bodies: UnreadBody[] = [];

  constructor(
    private readonly lexer: Lexer,
    private readonly scope: ModuleScope,
  ) {
    this.reader = new OperandReader(lexer, scope);
    this.module = scope.module;
  }

  read(): UnreadBody[] {
    const { lexer } = this;
    const { start, source } = lexer;
    if (/^BC/.test(source.text)) lexer.fail("this is bitcode, not text; convert it with llvm-dis", 0);
    for (const match of source.text.matchAll(/^[ \t\uFEFF]*attributes(?= +#)/gm)) {
      lexer.seek(match.index + match[0].length);
      this.attributeGroup();
    }
    lexer.seek(start);
    while (!lexer.at("end")) this.entity();
    this.scope.requireAllDefined();
    return this.bodies;
  }

  private entity(): void {
    const { lexer, module } = this;
    const { start, text } = lexer;
    if (lexer.at("metadata")) this.metadata();
    else if (lexer.at("local")) this.struct();
    else if (lexer.at("global")) this.global();
    else if (text === "define" || text === "declare") this.function();
    else if (lexer.accept("source_filename")) module.sourceFilename = this.assignedString();
    else if (lexer.accept("target")) {
      if (lexer.accept("triple")) module.triple = this.assignedString();
      else if (lexer.accept("datalayout")) module.dataLayout = new DataLayout(this.assignedString());
      else lexer.expected("'triple' or 'datalayout'");
    } else if (text === "module" || text[0] === "$") {
      lexer.skipLine();
      module.opaqueLines.push(lexer.since(start));
    } else if (text === "attributes" || text === "^" || text.startsWith("uselistorder")) lexer.skipLine();
    else lexer.expected("a definition or a declaration");
  }

  private assignedString(): string {
    this.lexer.expect("=");
    return this.lexer.takeString();
  }

  private attributeGroup(): void {
    const { lexer } = this;
    const id = lexer.take("hash", "an attribute group");
    lexer.expect("=");
    lexer.expect("{");
    this.scope.attributeGroups.set(
      id,
      this.reader.attributes(() => true),
    );
    lexer.expect("}");
  }

  private metadata(): void {
    const { lexer, reader, scope } = this;
    const { start, text } = lexer;
    if (/^!\d/.test(text)) {
      const node = scope.node(lexer);
      if (!scope.define(node)) lexer.fail(`metadata '${text}' is defined twice`, start);
      lexer.expect("=");
      node.distinct = lexer.accept("distinct");
      lexer.accept("!");
      reader.nodeBody(node);
      return;
    }
    lexer.next();
    for (const token of ["=", "!", "{"]) lexer.expect(token);
    const nodes = lexer.list("}", () => reader.metadataNode());
    this.module.namedMetadata.set(text.slice(1), nodes);
  }

  private struct(): void {
    const { lexer, scope } = this;
    const { start } = lexer;
    const type = scope.struct(lexer);
    if (!scope.define(type)) lexer.fail(`type '${type.text}' is defined twice`, start);
    this.module.structs.set(type.name ?? "", type);
    lexer.expect("=");
    lexer.expect("type");
    if (lexer.accept("opaque")) return;
    const body = this.reader.type();
    if (body.kind !== "struct") throw lexer.fail("only a struct type can have a name", start);
    if (holds(body, type)) lexer.fail(`type '${type.text}' holds itself`, start);
    type.fields = body.fields;
    type.packed = body.packed;
  }

  private newSymbolName(): string {
    const { start, text } = this.lexer;
    const name = this.lexer.takeName("global", "a name such as '@f'");
    return symbolNamed(this.module, name) ? this.lexer.fail(`'${text}' is defined twice`, start) : name;
  }

  private linkage(): string {
    return linkages.has(this.lexer.text) ? this.lexer.next() : "";
  }

  private global(): void {
    const { lexer, reader } = this;
    const name = this.newSymbolName();
    lexer.expect("=");
    const linkage = this.linkage();
    const { start } = lexer;
    let type = ptr;
    while (!globalKeywords.some((word) => lexer.is(word))) {
      if (lexer.is("addrspace")) type = reader.addressSpace();
      else if (lexer.at("word") || lexer.is("(")) lexer.skipGroup();
      else lexer.expected("'global', 'constant' or 'alias'");
    }
    const qualifiers = lexer.since(start);
    const keyword = lexer.next() as GlobalVariable["keyword"];
    const global = addGlobal(this.module, name, reader.type(), { type, keyword, linkage, qualifiers });
    if (keyword === "alias" || keyword === "ifunc") {
      lexer.expect(",");
      global.initializer = textConstant(type, this.listItem());
    } else if (linkage !== "external" && linkage !== "extern_weak") global.initializer = reader.value(global.valueType);
    while (lexer.accept(",")) {
      if (lexer.at("metadata")) global.attachments.push(reader.attachment());
      else if (lexer.accept("align")) global.alignment = lexer.takeCount();
      else global.suffix += `, ${this.listItem()}`;
    }
    if (!lexer.startsLine) global.attributes = reader.functionAttributes();
  }

  /** The text up to the next comma or the end of the line. */
  private listItem(): string {
    const { lexer } = this;
    const { start } = lexer;
    do lexer.skipGroup();
    while (!lexer.startsLine && !lexer.is(",") && !lexer.at("hash"));
    return lexer.since(start);
  }

  private attachments(): [string, MetadataNode][] {
    const attachments: [string, MetadataNode][] = [];
    while (this.lexer.at("metadata")) attachments.push(this.reader.attachment());
    return attachments;
  }

  private function(): void {
    const { lexer, reader } = this;
    const isDefinition = lexer.next() === "define";
    const attachments = this.attachments();
    const linkage = this.linkage();
    const { start } = lexer;
    while (qualifierWords.has(lexer.text)) lexer.next();
    const qualifiers = lexer.since(start);
    const convention = reader.convention();
    const resultAttributes = reader.resultAttributes();
    const result = reader.type();
    const name = this.newSymbolName();
    const { types, variadic, ...parameters } = this.parameters();
    const unnamedAddress = lexer.text.endsWith("unnamed_addr") ? lexer.next() : "";
    const addressSpace = reader.addressSpace();
    const written = reader.functionAttributes();
    const attributes = written.list.length > 0 ? written : impliedAttributes(name);
    const options = { linkage, attributes, resultAttributes, addressSpace, ...parameters };
    const fn = addFunction(this.module, name, functionType(result, types, variadic), options);
    Object.assign(fn, { qualifiers, convention, unnamedAddress, attachments, suffix: this.functionSuffix() });
    if (!isDefinition) return;
    attachments.push(...this.attachments());
    if (!lexer.is("{")) lexer.expected("'{'");
    this.bodies.push({ fn, offset: lexer.start });
    lexer.skipBraces();
  }

  private parameters() {
    const { lexer, reader } = this;
    const types: Type[] = [];
    const parameterNames: string[] = [];
    const parameterAttributes: Attributes[] = [];
    lexer.expect("(");
    const count = lexer.list(")", () => {
      if (lexer.accept("...")) return;
      types.push(reader.type());
      parameterAttributes.push(reader.parameterAttributes());
      parameterNames.push(lexer.at("local") ? lexer.takeName("local", "a name") : "");
    }).length;
    return { types, variadic: count > types.length, parameterNames, parameterAttributes };
  }

  private functionSuffix(): string {
    const { lexer } = this;
    const { start } = lexer;
    while (!lexer.startsLine && !lexer.is("{") && !lexer.at("metadata")) {
      if (["prefix", "prologue", "personality"].some((word) => lexer.accept(word))) this.reader.typedValue();
      else lexer.skipGroup();
    }
    return lexer.since(start);
  }
}
