/** Reads the blocks and instructions of one function. */
import { IrVerifyError, verify } from "../analysis/verify.ts";
import { Attributes } from "../core/attributes.ts";
import type { Block, DebugRecord, Instruction, IrFunction, Value } from "../core/graph.ts";
import { createInstruction, isBinaryOpcode, isCastOpcode, isTerminator } from "../core/instructions.ts";
import { floatPredicates, integerPredicates } from "../core/opcodes.ts";
import { functionType, i1, ptr, type Type, vectorType, voidType, withShapeOf } from "../core/types.ts";
import { IrSyntaxError, type Lexer } from "./lexer.ts";
import { LocalScope } from "./local-scope.ts";
import { addressTakenName, type ModuleScope } from "./module-scope.ts";
import { attachmentAhead, opaqueMnemonics, readOpaque } from "./opaque-reader.ts";
import { OperandReader } from "./operand-reader.ts";

const alignmentAhead = /align\b/y;
const addressSpaceAhead = /addrspace\b/y;
const orderings = new Set(["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"]);
const tailWords = new Set(["tail", "musttail", "notail"]);

/** Reads `{ … }` into `fn`. */
export function readBody(lexer: Lexer, scope: ModuleScope, fn: IrFunction): void {
  const locals = new LocalScope(lexer, fn);
  const reader = new OperandReader(lexer, scope, locals);
  const offsets = new Map<Block | Instruction, number>();
  lexer.expect("{");
  do {
    const { start } = lexer;
    const block = locals.defineBlock(lexer.at("label") ? lexer.takeName("label", "a label") : "", start);
    offsets.set(block, start);
    new BlockReader(reader, locals, block).read(offsets);
    while (lexer.is("uselistorder")) lexer.skipLine();
  } while (!lexer.accept("}"));
  locals.resolve();
  for (const block of fn.blocks) {
    if (!scope.isAddressTaken(fn.name, block.name)) continue;
    block.addressTaken = true;
    block.name = addressTakenName(block.name);
  }
  if (!scope.verifies) return;
  try {
    verify(fn);
  } catch (error) {
    if (!(error instanceof IrVerifyError)) throw error;
    lexer.fail(error.reason, offsets.get(error.subject));
  }
}

class BlockReader {
  private readonly lexer: Lexer;

  constructor(
    private readonly reader: OperandReader,
    private readonly locals: LocalScope,
    private readonly block: Block,
  ) {
    this.lexer = reader.lexer;
  }

  /** Notes in `offsets` where each instruction starts. */
  read(offsets: Map<Block | Instruction, number>): void {
    const { lexer, reader } = this;
    for (;;) {
      const debugRecords = lexer.at("hash") ? this.debugRecords() : undefined;
      if (lexer.at("label") || lexer.is("}")) lexer.fail(`block '%${this.block.name}' does not end in a terminator`);
      const { start } = lexer;
      const name = lexer.at("local") ? lexer.takeName("local", "a name") : "";
      if (name !== "") lexer.expect("=");
      const instruction = this.instructionOrOpaque(name !== "");
      while (lexer.accept(",")) instruction.metadata.set(...reader.attachment());
      instruction.name = name;
      if (debugRecords) instruction.debugRecords = debugRecords;
      if (instruction.type !== voidType) this.locals.define(instruction, start);
      else if (name !== "") lexer.fail(`'%${name}' names an instruction that has no result`, start);
      this.block.instructions.push(instruction);
      offsets.set(instruction, start);
      if (isTerminator(instruction)) return;
    }
  }

  private debugRecords(): DebugRecord[] {
    const records: DebugRecord[] = [];
    while (this.lexer.at("hash")) {
      const name = this.lexer.next().slice(1);
      this.lexer.expect("(");
      records.push({ name, operands: this.lexer.list(")", () => this.reader.metadata()) });
    }
    return records;
  }

  private instructionOrOpaque(hasResult: boolean): Instruction {
    const { lexer, reader } = this;
    const { start } = lexer;
    if (!lexer.at("word")) lexer.expected("an instruction");
    try {
      const instruction = opaqueMnemonics.has(lexer.text) ? undefined : this.instruction();
      const isWhole = !reader.scope.lenient || lexer.startsLine || lexer.atCommaBefore(attachmentAhead);
      if (instruction && isWhole) return instruction;
    } catch (error) {
      if (!reader.scope.lenient || !(error instanceof IrSyntaxError)) throw error;
    }
    lexer.seek(start);
    return readOpaque(reader, this.locals, this.block, hasResult);
  }

  /** Absent for a valid form that is not modelled. */
  private instruction(): Instruction | undefined {
    const { lexer } = this;
    const tail = tailWords.has(lexer.text) ? lexer.next() : "";
    const { start } = lexer;
    const opcode = lexer.next();
    const flags = this.reader.flags();
    const instruction = opcode === "call" || opcode === "invoke" ? this.call(opcode, tail) : this.other(opcode, start);
    if (instruction) instruction.flags = flags;
    return instruction;
  }

  private other(opcode: string, start: number): Instruction | undefined {
    const { lexer, reader, block } = this;
    if (isBinaryOpcode(opcode)) {
      const operands = this.pair();
      return createInstruction(block, operands[0].type, operands, { opcode });
    }
    if (isCastOpcode(opcode)) {
      const operand = reader.typedValue();
      lexer.expect("to");
      return createInstruction(block, reader.type(), [operand], { opcode });
    }
    switch (opcode) {
      case "icmp": {
        const predicate = this.oneOf(integerPredicates);
        const operands = this.pair();
        return createInstruction(block, withShapeOf(operands[0].type, i1), operands, { opcode, predicate });
      }
      case "fcmp": {
        const predicate = this.oneOf(floatPredicates);
        const operands = this.pair();
        return createInstruction(block, withShapeOf(operands[0].type, i1), operands, { opcode, predicate });
      }
      case "fneg":
      case "freeze": {
        const operand = reader.typedValue();
        return createInstruction(block, operand.type, [operand], { opcode });
      }
      case "select": {
        const operands = this.typedValues(3);
        return createInstruction(block, operands[1].type, operands, { opcode });
      }
      case "extractelement":
      case "insertelement":
      case "shufflevector":
        return this.vectorOperation(opcode);
      case "extractvalue":
      case "insertvalue":
        return this.aggregateOperation(opcode);
      case "phi":
        return this.phi();
      case "load":
      case "store":
        return this.access(opcode);
      case "alloca":
        return this.alloca();
      case "getelementptr":
        return this.getElementPtr();
      case "br":
        return this.branch();
      case "switch":
        return this.switch();
      case "ret":
        return createInstruction(block, voidType, lexer.accept("void") ? [] : [reader.typedValue()], { opcode });
      case "unreachable":
        return createInstruction(block, voidType, [], { opcode });
      default:
        return lexer.fail(`unknown instruction '${opcode}'`, start);
    }
  }

  private oneOf<T extends string>(words: readonly T[]): T {
    const word = words.find((candidate) => this.lexer.accept(candidate));
    return word ?? this.lexer.expected(`one of ${words.join(", ")}`);
  }

  /** `type a, b` */
  private pair(): Value[] {
    const type = this.reader.type();
    const left = this.reader.value(type);
    this.lexer.expect(",");
    return [left, this.reader.value(type)];
  }

  private typedValues(count: number): Value[] {
    return Array.from({ length: count }, (_, index) => {
      if (index > 0) this.lexer.expect(",");
      return this.reader.typedValue();
    });
  }

  /** Consumes a comma that leads to a further operand. */
  private moreOperands(): boolean {
    return !this.lexer.atCommaBefore(attachmentAhead) && this.lexer.accept(",");
  }

  private alignment(): number | undefined {
    if (!this.lexer.atCommaBefore(alignmentAhead)) return undefined;
    this.lexer.next();
    this.lexer.next();
    return this.lexer.takeCount();
  }

  private label(): Block {
    this.lexer.expect("label");
    return this.locals.useBlock();
  }

  private vectorOperation(opcode: "extractelement" | "insertelement" | "shufflevector"): Instruction {
    const { start } = this.lexer;
    const operands = this.typedValues(opcode === "extractelement" ? 2 : 3);
    const vector = operands[0].type;
    const shape = opcode === "shufflevector" ? operands[2].type : vector;
    if (vector.kind !== "vector" || shape.kind !== "vector") return this.lexer.fail(`${opcode} needs vectors`, start);
    const type =
      opcode === "extractelement" ? vector.element : vectorType(vector.element, shape.length, shape.scalable);
    return createInstruction(this.block, type, operands, { opcode });
  }

  private aggregateOperation(opcode: "extractvalue" | "insertvalue"): Instruction {
    const operands = this.typedValues(opcode === "extractvalue" ? 1 : 2);
    const indices: number[] = [];
    let member = operands[0].type;
    while (this.moreOperands()) {
      const { start } = this.lexer;
      const index = this.lexer.takeCount();
      const inner = member.kind === "struct" ? member.fields?.[index] : member.kind === "array" && member.element;
      member = inner || this.lexer.fail(`${member.text} has no member ${index}`, start);
      indices.push(index);
    }
    const type = opcode === "extractvalue" ? member : operands[0].type;
    return createInstruction(this.block, type, operands, { opcode, indices });
  }

  private phi(): Instruction {
    const { lexer, reader } = this;
    const phi = createInstruction(this.block, reader.type(), [], { opcode: "phi" });
    if (!lexer.is("[")) return phi;
    do {
      lexer.expect("[");
      phi.operands.push(reader.value(phi.type));
      lexer.expect(",");
      phi.blocks.push(this.locals.useBlock());
      lexer.expect("]");
    } while (this.moreOperands());
    return phi;
  }

  private access(opcode: "load" | "store"): Instruction {
    const { lexer, reader } = this;
    const isAtomic = lexer.accept("atomic");
    const volatile = lexer.accept("volatile");
    const type = opcode === "load" ? reader.type() : voidType;
    if (opcode === "load") lexer.expect(",");
    const operands = this.typedValues(opcode === "load" ? 1 : 2);
    const { start } = lexer;
    if (isAtomic && lexer.accept("syncscope")) lexer.skipGroup();
    if (isAtomic) this.oneOf([...orderings]);
    const atomic = isAtomic ? lexer.since(start) : undefined;
    return createInstruction(this.block, type, operands, { opcode, volatile, atomic, alignment: this.alignment() });
  }

  private alloca(): Instruction | undefined {
    const { lexer, reader } = this;
    if (lexer.is("inalloca") || lexer.is("swifterror")) return undefined;
    const allocatedType = reader.type();
    const hasCount = !lexer.atCommaBefore(alignmentAhead) && !lexer.atCommaBefore(addressSpaceAhead);
    const operands = hasCount && this.moreOperands() ? [reader.typedValue()] : [];
    const alignment = this.alignment();
    const type = this.moreOperands() ? reader.addressSpace() : ptr;
    return createInstruction(this.block, type, operands, { opcode: "alloca", allocatedType, alignment });
  }

  private getElementPtr(): Instruction {
    const sourceType = this.reader.type();
    this.lexer.expect(",");
    const operands = [this.reader.typedValue()];
    while (this.moreOperands()) operands.push(this.reader.typedValue());
    const base = operands[0].type;
    const shape = operands.find((operand) => operand.type.kind === "vector")?.type ?? base;
    const type = base.kind === "vector" ? base : withShapeOf(shape, base);
    return createInstruction(this.block, type, operands, { opcode: "getelementptr", sourceType });
  }

  private branch(): Instruction {
    const branch = createInstruction(this.block, voidType, [], { opcode: "br" });
    if (!this.lexer.is("label")) {
      branch.operands.push(this.reader.typedValue());
      this.lexer.expect(",");
      branch.blocks.push(this.label());
      this.lexer.expect(",");
    }
    branch.blocks.push(this.label());
    return branch;
  }

  private switch(): Instruction {
    const { lexer, reader } = this;
    const instruction = createInstruction(this.block, voidType, [reader.typedValue()], { opcode: "switch" });
    lexer.expect(",");
    instruction.blocks.push(this.label());
    lexer.expect("[");
    while (!lexer.accept("]")) {
      instruction.operands.push(reader.typedValue());
      lexer.expect(",");
      instruction.blocks.push(this.label());
    }
    return instruction;
  }

  private call(opcode: "call" | "invoke", tail: string): Instruction | undefined {
    const { lexer, reader } = this;
    const convention = reader.convention();
    const resultAttributes = reader.resultAttributes();
    if (lexer.is("addrspace")) return undefined;
    const written = reader.type();
    const callee = reader.value(ptr);
    const argumentAttributes: Attributes[] = [];
    lexer.expect("(");
    const listed = lexer.list(")", () => {
      if (lexer.accept("...")) return undefined;
      const type = reader.type();
      argumentAttributes.push(type.text === "metadata" ? Attributes.none : reader.parameterAttributes());
      return reader.value(type);
    });
    const operands = listed.filter((operand) => operand !== undefined);
    if (operands.length < listed.length) return undefined;
    const parameterTypes: Type[] = operands.map((operand) => operand.type);
    const type = written.kind === "function" ? written : functionType(written, parameterTypes);
    const attributes = reader.functionAttributes();
    const bundles = lexer.accept("[") ? lexer.list("]", () => this.bundle(operands)) : [];
    const site = { functionType: type, tail, convention, attributes, resultAttributes, argumentAttributes, bundles };
    const call = createInstruction(this.block, type.result, [...operands, callee], { opcode, ...site });
    for (const keyword of opcode === "invoke" ? ["to", "unwind"] : []) {
      lexer.expect(keyword);
      call.blocks.push(this.label());
    }
    return call;
  }

  private bundle(operands: Value[]): { tag: string; operandCount: number } {
    const tag = this.lexer.takeString();
    this.lexer.expect("(");
    const values = this.lexer.list(")", () => this.reader.typedValue());
    operands.push(...values);
    return { tag, operandCount: values.length };
  }
}
