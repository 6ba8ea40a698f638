/** Creates instructions at an insertion point. It folds nothing. */
import { Attributes } from "../core/attributes.ts";
import type {
  Alloca,
  Block,
  Call,
  Instruction,
  IrFunction,
  Load,
  Metadata,
  MetadataNode,
  Module,
  Phi,
  Store,
  Value,
} from "../core/graph.ts";
import { addIncoming, createInstruction, flagSet } from "../core/instructions.ts";
import { withLoopProperties } from "../core/loop-metadata.ts";
import { addBlock, addFunction, phisOf } from "../core/module.ts";
import { quote } from "../core/names.ts";
import type { BinaryOpcode, CastOpcode, Flag, FloatPredicate, IntegerPredicate } from "../core/opcodes.ts";
import {
  type FunctionType,
  functionType,
  type IntegerType,
  i1,
  i8,
  i32,
  i64,
  intrinsicSuffix,
  ptr,
  sameType,
  scalarType,
  type Type,
  vectorType,
  voidType,
  withShapeOf,
} from "../core/types.ts";
import { integerConstant, poison, textConstant } from "../core/values.ts";

/** The function of that name, declared if the module does not have it yet. */
export function declareFunction(module: Module, name: string, type: FunctionType, attributes?: Attributes): IrFunction {
  const known = module.functions.get(name);
  if (known && !sameType(known.functionType, type)) {
    throw new Error(`'@${name}' has type ${known.functionType.text}, but is called as ${type.text}`);
  }
  return known ?? addFunction(module, name, type, { attributes });
}

export interface AccessOptions {
  /** In bytes. The default is the alignment of the scalar type, also for a vector. */
  readonly alignment?: number;
  readonly name?: string;
}

export class Builder {
  /** Given to each new instruction: the host instruction that it comes from. */
  origin: Instruction | undefined;
  /** Given to each new instruction as `!dbg`. */
  location: MetadataNode | undefined;
  private current: Block;
  private before: Instruction | undefined;

  /** Starts at the end of the function's last block; a function without one gets an entry. */
  constructor(readonly fn: IrFunction) {
    this.current = fn.blocks.at(-1) ?? addBlock(fn, "entry");
  }

  static before(instruction: Instruction): Builder {
    return new Builder(instruction.parent.parent).positionBefore(instruction);
  }

  static atEnd(block: Block): Builder {
    return new Builder(block.parent).positionAtEnd(block);
  }

  get module(): Module {
    return this.fn.parent;
  }

  /** The block that instructions go to. */
  get block(): Block {
    return this.current;
  }

  /** Appends a block to the function; the insertion point stays. */
  addBlock(name = ""): Block {
    return addBlock(this.fn, name);
  }

  positionAtEnd(block: Block): this {
    this.current = block;
    this.before = undefined;
    return this;
  }

  positionBefore(instruction: Instruction): this {
    this.current = instruction.parent;
    this.before = instruction;
    return this;
  }

  insert<T extends Instruction>(instruction: T, name = "", flags?: Iterable<Flag>): T {
    const { instructions } = this.current;
    if (this.before) instructions.splice(instructions.indexOf(this.before), 0, instruction);
    else instructions.push(instruction);
    instruction.parent = this.current;
    if (name !== "" && instruction.type !== voidType) instruction.name = name;
    if (flags) instruction.flags = flagSet(flags);
    if (this.origin) instruction.origin = this.origin;
    if (this.location) instruction.metadata.set("dbg", this.location);
    return instruction;
  }

  /** A copy of `original`, which may be from another module, on other operands and without its metadata. */
  copy(original: Instruction, operands: readonly Value[], type: Type = original.type): Instruction {
    const fresh = {
      operands: [...operands],
      blocks: [...original.blocks],
      metadata: new Map(),
      debugRecords: undefined,
    };
    return this.insert({ ...original, ...fresh, type, origin: original.origin ?? original });
  }

  binary(opcode: BinaryOpcode, left: Value, right: Value, flags?: Iterable<Flag>, name = ""): Instruction {
    return this.insert(createInstruction(this.current, left.type, [left, right], { opcode }), name, flags);
  }

  add(left: Value, right: Value, flags?: Iterable<Flag>, name = ""): Instruction {
    return this.binary("add", left, right, flags, name);
  }

  sub(left: Value, right: Value, flags?: Iterable<Flag>, name = ""): Instruction {
    return this.binary("sub", left, right, flags, name);
  }

  mul(left: Value, right: Value, flags?: Iterable<Flag>, name = ""): Instruction {
    return this.binary("mul", left, right, flags, name);
  }

  unary(opcode: "fneg" | "freeze", operand: Value, flags?: Iterable<Flag>, name = ""): Instruction {
    return this.insert(createInstruction(this.current, operand.type, [operand], { opcode }), name, flags);
  }

  icmp(predicate: IntegerPredicate, left: Value, right: Value, name = ""): Instruction {
    const type = withShapeOf(left.type, i1);
    return this.insert(createInstruction(this.current, type, [left, right], { opcode: "icmp", predicate }), name);
  }

  fcmp(predicate: FloatPredicate, left: Value, right: Value, flags?: Iterable<Flag>, name = ""): Instruction {
    const type = withShapeOf(left.type, i1);
    return this.insert(
      createInstruction(this.current, type, [left, right], { opcode: "fcmp", predicate }),
      name,
      flags,
    );
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value, flags?: Iterable<Flag>, name = ""): Instruction {
    const operands = [condition, ifTrue, ifFalse];
    return this.insert(createInstruction(this.current, ifTrue.type, operands, { opcode: "select" }), name, flags);
  }

  cast(opcode: CastOpcode, operand: Value, type: Type, flags?: Iterable<Flag>, name = ""): Instruction {
    return this.insert(createInstruction(this.current, type, [operand], { opcode }), name, flags);
  }

  /** Extends or truncates an integer, if its width differs. */
  resize(operand: Value, type: IntegerType, extension: "sext" | "zext" = "sext"): Value {
    if (operand.type.kind !== "integer") throw new Error(`cannot resize a value of type ${operand.type.text}`);
    if (operand.type === type) return operand;
    return this.cast(operand.type.bits > type.bits ? "trunc" : extension, operand, type);
  }

  /** Goes after the current block's phis, wherever the insertion point is. Complete it with `addIncoming`. */
  phi(type: Type, incoming: readonly (readonly [Value, Block])[] = [], name = ""): Phi {
    const phi: Phi = createInstruction(this.current, type, [], { opcode: "phi" });
    phi.name = name;
    for (const [value, from] of incoming) addIncoming(phi, value, from);
    this.current.instructions.splice(phisOf(this.current).length, 0, phi);
    return phi;
  }

  /** Goes to the start of the entry block, so that it is allocated once. */
  alloca(allocatedType: Type, { alignment, name = "" }: AccessOptions = {}): Alloca {
    const entry = this.fn.blocks[0];
    const alloca: Alloca = createInstruction(entry, ptr, [], { opcode: "alloca", allocatedType, alignment });
    alloca.name = name;
    entry.instructions.unshift(alloca);
    return alloca;
  }

  gep(sourceType: Type, base: Value, indices: readonly Value[], flags?: Iterable<Flag>, name = ""): Instruction {
    const shape = [base, ...indices].find((operand) => operand.type.kind === "vector")?.type ?? base.type;
    const type = withShapeOf(shape, scalarType(base.type));
    const fields = { opcode: "getelementptr", sourceType } as const;
    return this.insert(createInstruction(this.current, type, [base, ...indices], fields), name, flags);
  }

  /** `base` plus a number of bytes. */
  offset(base: Value, bytes: Value | bigint | number, flags?: Iterable<Flag>, name = ""): Instruction {
    return this.gep(i8, base, [typeof bytes === "object" ? bytes : integerConstant(i64, bytes)], flags, name);
  }

  private accessFields(type: Type, alignment = this.module.dataLayout.alignOf(scalarType(type))) {
    return { alignment, volatile: false, atomic: undefined };
  }

  load(type: Type, address: Value, { alignment, name }: AccessOptions = {}): Load {
    const fields = { opcode: "load", ...this.accessFields(type, alignment) } as const;
    return this.insert<Load>(createInstruction(this.current, type, [address], fields), name);
  }

  store(value: Value, address: Value, { alignment }: AccessOptions = {}): Store {
    const fields = { opcode: "store", ...this.accessFields(value.type, alignment) } as const;
    return this.insert<Store>(createInstruction(this.current, voidType, [value, address], fields));
  }

  call(callee: IrFunction, args: readonly Value[], flags?: Iterable<Flag>, name = ""): Call {
    const call: Call = createInstruction(this.current, callee.functionType.result, [...args, callee], {
      opcode: "call",
      functionType: callee.functionType,
      tail: "",
      convention: callee.convention,
      attributes: Attributes.none,
      resultAttributes: Attributes.none,
      argumentAttributes: args.map(() => Attributes.none),
      bundles: [],
    });
    return this.insert(call, name, flags);
  }

  /** Inline assembly without side effects. */
  assembly(text: string, constraints: string, result: Type, args: readonly Value[], attributes: Attributes): Call {
    const callee = textConstant(ptr, `asm ${quote(text)}, ${quote(constraints)}`);
    const call: Call = createInstruction(this.current, result, [...args, callee], {
      opcode: "call",
      functionType: functionType(
        result,
        args.map(({ type }) => type),
      ),
      tail: "",
      convention: "",
      attributes,
      resultAttributes: Attributes.none,
      argumentAttributes: args.map(() => Attributes.none),
      bundles: [],
    });
    return this.insert(call);
  }

  /** Calls a function by name, declaring it from the types of `args` on first use. */
  callNamed(callee: string, result: Type, args: readonly Value[], attributes?: Attributes): Call {
    const types = args.map((argument) => argument.type);
    return this.call(declareFunction(this.module, callee, functionType(result, types), attributes), args);
  }

  /** Calls an intrinsic that is overloaded on the one type of its result and first argument: `llvm.smin`, `llvm.fmuladd`. */
  intrinsic(name: string, args: readonly Value[], flags: Iterable<Flag> = []): Call {
    const call = this.callNamed(`${name}.${intrinsicSuffix(args[0].type)}`, args[0].type, args);
    call.flags = flagSet(flags);
    return call;
  }

  extractValue(aggregate: Value, index: number, name = ""): Instruction {
    const { type } = aggregate;
    const member = type.kind === "struct" ? type.fields?.[index] : type.kind === "array" ? type.element : undefined;
    if (!member) throw new Error(`${type.text} has no member ${index}`);
    const fields = { opcode: "extractvalue", indices: [index] } as const;
    return this.insert(createInstruction(this.current, member, [aggregate], fields), name);
  }

  extractElement(vector: Value, lane: Value | number, name = ""): Instruction {
    const operands = [vector, typeof lane === "number" ? integerConstant(i64, lane) : lane];
    const type = scalarType(vector.type);
    return this.insert(createInstruction(this.current, type, operands, { opcode: "extractelement" }), name);
  }

  insertElement(vector: Value, element: Value, lane: Value | number, name = ""): Instruction {
    const operands = [vector, element, typeof lane === "number" ? integerConstant(i64, lane) : lane];
    return this.insert(createInstruction(this.current, vector.type, operands, { opcode: "insertelement" }), name);
  }

  /** Lane k of the result is lane `mask[k]` of `first` followed by `second`; a negative entry gives poison. */
  shuffle(first: Value, second: Value | undefined, mask: readonly number[], name = ""): Instruction {
    const lanes = `<${mask.map((lane) => `i32 ${lane < 0 ? "poison" : lane}`).join(", ")}>`;
    const operands = [first, second ?? poison(first.type), textConstant(vectorType(i32, mask.length), lanes)];
    const type = vectorType(scalarType(first.type), mask.length);
    return this.insert(createInstruction(this.current, type, operands, { opcode: "shufflevector" }), name);
  }

  splat(scalar: Value, length: number, name = ""): Instruction {
    const first = this.insertElement(poison(vectorType(scalar.type, length)), scalar, 0);
    return this.shuffle(first, undefined, new Array(length).fill(0), name);
  }

  private terminate(opcode: "br" | "ret" | "unreachable", operands: Value[], blocks: Block[]): Instruction {
    return this.insert(Object.assign(createInstruction(this.current, voidType, operands, { opcode }), { blocks }));
  }

  br(target: Block): Instruction {
    return this.terminate("br", [], [target]);
  }

  condBr(condition: Value, ifTrue: Block, ifFalse: Block): Instruction {
    return this.terminate("br", [condition], [ifTrue, ifFalse]);
  }

  ret(value?: Value): Instruction {
    return this.terminate("ret", value ? [value] : [], []);
  }

  unreachable(): Instruction {
    return this.terminate("unreachable", [], []);
  }

  /** Sets properties (see `loopProperty`) on the branch that closes a loop. */
  setLoopProperties(latchBranch: Instruction, properties: readonly Metadata[]): void {
    latchBranch.metadata.set("llvm.loop", withLoopProperties(latchBranch.metadata.get("llvm.loop"), properties));
  }
}
