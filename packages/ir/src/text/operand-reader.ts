/** Reads what top-level entities and instructions are made of: types, values, attributes and metadata. */
import { type Attribute, Attributes, attribute } from "../core/attributes.ts";
import type { Metadata, MetadataNode, Value } from "../core/graph.ts";
import { flagSet, isBinaryOpcode, isCastOpcode } from "../core/instructions.ts";
import { metadataString, metadataTuple } from "../core/metadata.ts";
import { symbolNamed } from "../core/module.ts";
import { allFlags, type Flag } from "../core/opcodes.ts";
import {
  arrayType,
  type FloatFormat,
  floatBits,
  floatType,
  functionType,
  integerType,
  labelType,
  metadataType,
  opaqueType,
  type PointerType,
  pointerType,
  structType,
  type Type,
  vectorType,
  voidType,
} from "../core/types.ts";
import { integerConstant, textConstant } from "../core/values.ts";
import type { Lexer } from "./lexer.ts";
import type { LocalScope } from "./local-scope.ts";
import { type ModuleScope, nameBlockAddresses } from "./module-scope.ts";

const keywordTypes = new Map<string, Type>([
  ["void", voidType],
  ["label", labelType],
  ...[1, 8, 16, 32, 64].map((bits): [string, Type] => [`i${bits}`, integerType(bits)]),
  ...Object.keys(floatBits).map((format): [string, Type] => [format, floatType(format as FloatFormat)]),
  ...["metadata", "token", "x86_mmx", "x86_amx"].map((text): [string, Type] => [text, opaqueType(text)]),
]);
const wordConstants = new Set(["null", "undef", "poison", "zeroinitializer", "none"]);
const expressionWords = new Set(
  "getelementptr splat blockaddress ptrauth extractelement insertelement shufflevector".split(" "),
);
const otherValueWords = new Set("true false c asm dso_local_equivalent no_cfi".split(" "));
const flagWords: ReadonlySet<string> = new Set(allFlags);
const conventionWord = /cc\d*$|^(?:ptx|spir|amdgpu|aarch64|riscv|x86|arm|avr|msp430|m68k|intel)_/;
const functionSuffixWords = new Set("section partition comdat align gc prefix prologue personality to".split(" "));

export function isTypeWord(word: string): boolean {
  return keywordTypes.has(word) || word === "ptr" || word === "target" || /^i\d+$/.test(word);
}

function isExpressionWord(word: string): boolean {
  return expressionWords.has(word) || isBinaryOpcode(word) || isCastOpcode(word);
}

export class OperandReader {
  constructor(
    readonly lexer: Lexer,
    readonly scope: ModuleScope,
    /** Absent at the top level, where a global may not be defined yet and so stays text. */
    private readonly locals?: LocalScope,
  ) {}

  type(): Type {
    const { lexer } = this;
    const type = this.typeWithoutParameters();
    if (lexer.is("*")) lexer.fail("typed pointers are from LLVM 14 and older; write 'ptr'");
    if (!lexer.accept("(")) return type;
    const parameters = lexer.list(")", () => (lexer.accept("...") ? undefined : this.type()));
    const fixed = parameters.filter((parameter) => parameter !== undefined);
    return functionType(type, fixed, fixed.length < parameters.length);
  }

  private typeWithoutParameters(): Type {
    const { lexer } = this;
    const { start } = lexer;
    const keyword = keywordTypes.get(lexer.text);
    if (keyword) {
      lexer.next();
      return keyword;
    }
    if (lexer.accept("ptr")) return this.addressSpace();
    if (lexer.at("local")) return this.scope.struct(lexer);
    if (/^i[1-9]\d{0,6}$/.test(lexer.text)) return integerType(Number(lexer.next().slice(1)));
    if (lexer.accept("{")) return structType(lexer.list("}", () => this.type()));
    if (lexer.accept("[")) return arrayType(...this.sequence("]"));
    if (lexer.accept("<")) return this.vectorOrPackedStruct();
    if (!lexer.accept("target")) return lexer.expected("a type");
    lexer.skipGroup();
    return opaqueType(lexer.since(start));
  }

  private vectorOrPackedStruct(): Type {
    const { lexer } = this;
    if (lexer.accept("{")) {
      const fields = lexer.list("}", () => this.type());
      lexer.expect(">");
      return structType(fields, true);
    }
    const scalable = lexer.accept("vscale");
    if (scalable) lexer.expect("x");
    return vectorType(...this.sequence(">"), scalable);
  }

  private sequence(closer: string): [element: Type, length: number] {
    const length = this.lexer.takeCount();
    this.lexer.expect("x");
    const element = this.lexer.nested(() => this.type());
    this.lexer.expect(closer);
    return [element, length];
  }

  /** The pointer type for an optional `addrspace(N)`. */
  addressSpace(): PointerType {
    if (!this.lexer.accept("addrspace")) return pointerType();
    this.lexer.expect("(");
    const addressSpace = this.lexer.takeCount();
    this.lexer.expect(")");
    return pointerType(addressSpace);
  }

  flags(): ReadonlySet<Flag> {
    const flags: Flag[] = [];
    while (flagWords.has(this.lexer.text)) flags.push(this.lexer.next() as Flag);
    return flagSet(flags);
  }

  typedValue(): Value {
    return this.value(this.type());
  }

  value(type: Type): Value {
    const { lexer } = this;
    const { start, text } = lexer;
    if (type === metadataType) return { kind: "metadata", type, metadata: this.metadata() };
    if (lexer.at("local")) return this.locals?.use(type) ?? lexer.expected("a constant");
    if (lexer.at("global") && this.locals) {
      const symbol = symbolNamed(this.scope.module, lexer.takeName("global", "a global"));
      return symbol ?? lexer.fail(`'${text}' is not defined`, start);
    }
    if (type.kind === "integer" && (lexer.at("number") || text === "true" || text === "false")) {
      if (lexer.at("number") && !/^-?\d+$/.test(text)) lexer.expected(`a value of type ${type.text}`);
      lexer.next();
      return integerConstant(type, text === "true" ? 1n : text === "false" ? 0n : BigInt(text));
    }
    if (lexer.at("number") && (type.kind !== "float" || !/^(?:-?\d+\.\d*(?:[eE][-+]?\d+)?|0x\w+)$/.test(text))) {
      lexer.expected(`a value of type ${type.text}`);
    }
    if (this.locals && lexer.accept("getelementptr")) {
      const flags = this.flags();
      if (lexer.accept("(")) {
        const sourceType = this.type();
        lexer.expect(",");
        return { kind: "constant-gep", type, sourceType, flags, operands: lexer.list(")", () => this.typedValue()) };
      }
      lexer.seek(start);
    }
    this.skipConstant();
    return textConstant(type, nameBlockAddresses(lexer.since(start)));
  }

  private skipConstant(): void {
    const { lexer } = this;
    const { text } = lexer;
    if (lexer.at("number") || lexer.at("global") || wordConstants.has(text) || /^[[{<]$/.test(text)) lexer.skipGroup();
    else if (lexer.accept("c")) lexer.takeString();
    else if (lexer.accept("dso_local_equivalent") || lexer.accept("no_cfi")) lexer.take("global", "a function");
    else if (lexer.accept("asm")) {
      while (lexer.at("word")) lexer.next();
      lexer.takeString();
      lexer.expect(",");
      lexer.takeString();
    } else if (lexer.accept("icmp") || lexer.accept("fcmp")) {
      // LLVM 18 is the last to have these.
      lexer.take("word", "a predicate");
      lexer.skipGroup();
    } else if (isExpressionWord(text)) {
      lexer.next();
      this.flags();
      if (lexer.accept("inrange")) lexer.skipGroup();
      if (!lexer.is("(")) lexer.expected("'('");
      lexer.skipGroup();
    } else lexer.expected("a value");
  }

  convention(): string {
    const { lexer } = this;
    const { start } = lexer;
    if (!lexer.at("word") || isTypeWord(lexer.text) || !conventionWord.test(lexer.text)) return "";
    if (lexer.next() === "cc" || lexer.is("(")) lexer.skipGroup();
    return lexer.since(start);
  }

  resultAttributes(): Attributes {
    return this.attributes((word) => !isTypeWord(word) && word !== "addrspace");
  }

  parameterAttributes(): Attributes {
    return this.attributes((word) => !wordConstants.has(word) && !otherValueWords.has(word) && !isExpressionWord(word));
  }

  functionAttributes(): Attributes {
    return this.attributes((word) => !this.lexer.startsLine && !functionSuffixWords.has(word));
  }

  attributes(isAttribute: (word: string) => boolean): Attributes {
    const { lexer } = this;
    const list: Attribute[] = [];
    let group: Attributes | undefined;
    for (;;) {
      if (lexer.at("hash") && !lexer.startsLine) {
        if (group) list.push(...group.list);
        group = this.attributeGroup();
      } else if (lexer.at("string") || (lexer.at("word") && isAttribute(lexer.text))) list.push(this.attribute());
      else return list.length === 0 ? (group ?? Attributes.none) : new Attributes([...list, ...(group?.list ?? [])]);
    }
  }

  /** LLVM takes a group that is not defined as empty. */
  attributeGroup(): Attributes {
    return this.scope.attributeGroups.get(this.lexer.next()) ?? Attributes.none;
  }

  private attribute(): Attribute {
    const { lexer } = this;
    const name = lexer.next();
    const { start } = lexer;
    if (name[0] === '"') return attribute(lexer.accept("=") ? `${name}=${lexer.take("string", "a string")}` : name);
    if (!/^\w+$/.test(name)) lexer.fail(`'${name}' is not an attribute`, lexer.previousEnd - name.length);
    if (lexer.accept("=")) return attribute(`${name}=${lexer.takeCount()}`);
    if (name === "align" && lexer.at("number")) return attribute(`align ${lexer.takeCount()}`);
    if (!lexer.is("(")) return { name, value: "", isString: false, text: name };
    lexer.skipGroup();
    return attribute(name + lexer.since(start));
  }

  /** `!kind !12` */
  attachment(): [kind: string, node: MetadataNode] {
    const kind = this.lexer.take("metadata", "a metadata attachment").slice(1);
    return [kind, this.metadataNode()];
  }

  metadataNode(): MetadataNode {
    const { start } = this.lexer;
    const metadata = this.lexer.text[0] === "!" ? this.metadata() : this.lexer.expected("a metadata node");
    return metadata.kind === "node" ? metadata : this.lexer.fail("expected a metadata node", start);
  }

  metadata(): Metadata {
    const { lexer } = this;
    if (lexer.at("metadata")) {
      return /^!\d/.test(lexer.text) ? this.scope.node(lexer) : this.nodeBody(metadataTuple([]));
    }
    if (lexer.accept("null")) return { kind: "text", text: "null" };
    if (lexer.accept("!"))
      return lexer.at("string") ? metadataString(lexer.takeString()) : this.nodeBody(metadataTuple([]));
    const metadata: Metadata = { kind: "value", value: this.typedValue() };
    this.locals?.noteMetadataUse(metadata);
    return metadata;
  }

  /** Fills `node` from `{…}` or `!DILocation(…)`. */
  nodeBody(node: MetadataNode): MetadataNode {
    const { lexer } = this;
    if (lexer.accept("{")) {
      node.operands = lexer.list("}", () => this.metadata());
      return node;
    }
    node.tag = lexer.take("metadata", "a metadata node").slice(1);
    lexer.expect("(");
    node.operands = lexer.list(")", () => {
      node.labels.push(lexer.at("label") ? lexer.takeName("label", "a field") : "");
      return lexer.text[0] === "!" || node.tag === "DIArgList" ? this.metadata() : this.field();
    });
    return node;
  }

  private field(): Metadata {
    const { lexer } = this;
    const { start } = lexer;
    do lexer.skipGroup();
    while (!lexer.is(",") && !lexer.is(")") && !lexer.at("end"));
    return { kind: "text", text: lexer.since(start) };
  }
}
