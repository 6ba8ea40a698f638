/**
 * Splits pairs of floats into their parts. The x86-64 calling convention passes `std::complex<float>` and
 * `struct { float x, y; }` as `<2 x float>`, which outlives inlining, and LLVM copies them as `i64`.
 */
import {
  accessedType,
  addressOf,
  Builder,
  f32,
  floatConstant,
  type Instruction,
  type IrFunction,
  i32,
  i64,
  instructionsOf,
  integerConstant,
  isAccess,
  isBinary,
  type Load,
  type Phi,
  reversePostOrder,
  type Store,
  type Type,
  textConstant,
  type Value,
} from "@hedron/ir";
import { underlyingPointer } from "../memory/pointers.ts";
import type { WorkingCopy } from "./working-copy.ts";

/** Part `index` of the host's value. */
export interface Part {
  readonly pair: Value;
  readonly index: number;
}

const partBytes = 4;
const indices = [0, 1];

function isPair(type: Type): boolean {
  return type.text === "<2 x float>";
}

function isPlainAccess(instruction: Instruction): instruction is Load | Store {
  return isAccess(instruction) && !instruction.volatile && !instruction.atomic;
}

/** The loads and stores of pairs: those of that type, and loosely aligned `i64` ones in memory that holds floats. */
export function pairAccessesOf(fn: IrFunction): Set<Instruction> {
  const accesses = instructionsOf(fn).filter(isPlainAccess);
  const objectOf = (access: Load | Store): Value => underlyingPointer(addressOf(access), fn.parent.dataLayout);
  const withFloats = new Set(
    accesses.filter((access) => accessedType(access) === f32 || isPair(accessedType(access))).map(objectOf),
  );
  const isCopy = (access: Load | Store): boolean =>
    accessedType(access) === i64 && access.alignment === partBytes && withFloats.has(objectOf(access));
  return new Set(accesses.filter((access) => isPair(accessedType(access)) || isCopy(access)));
}

/** Returns, for each value that it adds, the part that this stands for. What it cannot split stays. */
export function splitPairs(copy: WorkingCopy): Map<Value, Part> {
  const splitter = new Splitter(copy);
  splitter.run();
  return splitter.added;
}

class Splitter {
  readonly added = new Map<Value, Part>();
  private readonly parts = new Map<Value, readonly Value[]>();
  private readonly replaced = new Map<Value, Value>();
  private readonly splitStores = new Set<Instruction>();
  private readonly accesses: ReadonlySet<Instruction>;

  constructor(private readonly copy: WorkingCopy) {
    this.accesses = pairAccessesOf(copy.fn);
  }

  run(): void {
    const instructions = reversePostOrder(this.copy.fn).flatMap((block) => block.instructions);
    const phis = instructions.filter((phi): phi is Phi => phi.opcode === "phi" && isPair(phi.type));
    const partPhis = phis.map((phi) => this.define(phi, () => this.before(phi).phi(f32)));
    for (const instruction of instructions) this.split(instruction);
    for (const [k, { operands, blocks }] of phis.entries()) {
      const incoming = operands.map((operand, edge) =>
        this.partsOf(operand, blocks[edge].instructions.at(-1) ?? phis[k]),
      );
      for (const [index, part] of partPhis[k].entries()) {
        part.operands = incoming.map((parts) => parts[index]);
        part.blocks = [...blocks];
      }
    }
    this.copy.replace(this.replaced);
    this.removeUnusedPairs();
  }

  private before(instruction: Instruction): Builder {
    const builder = Builder.before(instruction);
    builder.origin = instruction.origin;
    return builder;
  }

  private define(pair: Instruction, create: (index: number) => Instruction): Instruction[] {
    const parts = indices.map(create);
    for (const [index, part] of parts.entries()) {
      part.name = pair.name;
      part.origin = pair.origin;
      if (pair.origin) this.added.set(part, { pair: pair.origin, index });
    }
    this.parts.set(pair, parts);
    return parts;
  }

  private split(instruction: Instruction): void {
    const { opcode, operands, type } = instruction;
    const partsOf = (operand: Value): readonly Value[] => this.partsOf(operand, instruction);
    const place = operands.at(-1);
    const index =
      place?.kind === "integer" && (place.value === 0n || place.value === 1n) ? Number(place.value) : undefined;
    if (isPlainAccess(instruction) && this.accesses.has(instruction)) this.splitAccess(instruction);
    else if (opcode === "extractelement" && isPair(operands[0].type) && index !== undefined) {
      if (this.parts.has(operands[0])) this.replaced.set(instruction, partsOf(operands[0])[index]);
    } else if (opcode === "bitcast" && (isPair(type) || type === i64) && this.parts.has(operands[0])) {
      this.parts.set(instruction, partsOf(operands[0]));
    } else if (!isPair(type)) return;
    else if (opcode === "insertelement" && index !== undefined) {
      this.parts.set(instruction, partsOf(operands[0]).with(index, operands[1]));
    } else if (opcode === "shufflevector" && isPair(operands[0].type)) {
      const sources = [...partsOf(operands[0]), ...partsOf(operands[1])];
      const chosen = elementsOf(operands[2])?.map((text) => sources[Number(text)] ?? textConstant(f32, "poison"));
      if (chosen) this.parts.set(instruction, chosen);
    } else if (
      isBinary(instruction) ||
      opcode === "fneg" ||
      (opcode === "select" && operands[0].type.kind !== "vector")
    ) {
      const split = operands.map((operand) => (isPair(operand.type) ? partsOf(operand) : [operand, operand]));
      this.define(instruction, (k) =>
        this.before(instruction).copy(
          instruction,
          split.map((parts) => parts[k]),
          f32,
        ),
      );
    }
  }

  private splitAccess(access: Load | Store): void {
    const builder = this.before(access);
    const alignment = Math.min(access.alignment ?? partBytes, partBytes);
    const address = (index: number): Value =>
      index === 0 ? addressOf(access) : builder.offset(addressOf(access), index * partBytes);
    const alike = (part: Instruction): Instruction => Object.assign(part, { metadata: access.metadata });
    if (access.opcode === "load") {
      const parts = this.define(access, (index) => alike(builder.load(f32, address(index), { alignment })));
      if (access.type === i64) this.replaced.set(access, this.rejoined(builder, access, parts));
      return;
    }
    for (const [index, part] of this.partsOf(access.operands[0], access).entries())
      alike(builder.store(part, address(index), { alignment }));
    this.splitStores.add(access);
  }

  /** For users that pick a part out of the `i64` by shifts. */
  private rejoined(builder: Builder, pair: Instruction, parts: readonly Value[]): Value {
    const [low, high] = parts.map((part) => builder.cast("zext", builder.cast("bitcast", part, i32), i64));
    const whole = builder.binary("or", low, builder.binary("shl", high, integerConstant(i64, 8 * partBytes)));
    this.parts.set(whole, this.partsOf(pair, whole));
    return whole;
  }

  private partsOf(pair: Value, user: Instruction): readonly Value[] {
    const constants = pair.kind === "integer" && pair.value === 0n ? ["0", "0"] : elementsOf(pair);
    const literal = (text: string): Value => (text === "0" ? floatConstant(f32, 0) : textConstant(f32, text));
    return this.parts.get(pair) ?? constants?.map(literal) ?? this.extracted(pair, user);
  }

  /** The parts of a value that is not split. An argument is taken apart on entry, so that loops see only scalars. */
  private extracted(pair: Value, user: Instruction): readonly Value[] {
    const builder = this.before(pair.kind === "argument" ? this.copy.fn.blocks[0].instructions[0] : user);
    const parts = indices.map((index) => {
      if (pair.type !== i64) return builder.extractElement(pair, index);
      const shifted = builder.binary("lshr", pair, integerConstant(i64, 8 * partBytes * index));
      return builder.cast("bitcast", builder.cast("trunc", shifted, i32), f32);
    });
    if (pair.kind !== "argument") return parts;
    for (const [index, part] of parts.entries()) this.added.set(part, { pair, index });
    this.parts.set(pair, parts);
    return parts;
  }

  private removeUnusedPairs(): void {
    const isPlain = (instruction: Instruction): boolean =>
      !this.parts.has(instruction) && !this.splitStores.has(instruction);
    const live = new Set(instructionsOf(this.copy.fn).filter(isPlain));
    for (const { operands } of live)
      for (const operand of operands) if (operand.kind === "instruction") live.add(operand);
    for (const block of this.copy.fn.blocks) block.instructions = block.instructions.filter((each) => live.has(each));
  }
}

/** The two elements of a constant vector, as text. */
function elementsOf(vector: Value): string[] | undefined {
  if (vector.kind !== "constant") return undefined;
  if (vector.text === "zeroinitializer") return ["0", "0"];
  if (vector.text === "poison" || vector.text === "undef") return [vector.text, vector.text];
  const [, first, second] =
    /^<\w+ ([^\s,]+), \w+ (\S+)>$/.exec(vector.text) ?? /^splat \(\w+ ((\S+))\)$/.exec(vector.text) ?? [];
  return first === undefined ? undefined : [first, second];
}
