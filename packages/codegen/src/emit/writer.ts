/** Structured control flow on top of the IR builder. Equal pure instructions are emitted once. */
import {
  addIncoming,
  type BinaryOpcode,
  type Block,
  Builder,
  booleanConstant,
  type CastOpcode,
  type Flag,
  type IntegerPredicate,
  type IrFunction,
  i64,
  integerConstant,
  loopProperty,
  type Metadata,
  optimizedLoopProperty,
  type Type,
  type Value,
} from "@hedron/ir";
import { spend } from "@hedron/polyhedra";

/** An arm of a branch, the body of a loop or the function. Its values may be used for as long as it is open. */
export interface Scope {
  open: boolean;
}

/** A variable that LLVM will keep in a register. */
export interface Cell {
  get(): Value;
  set(value: Value): void;
}

export const yes: Value = booleanConstant(true);
export const no: Value = booleanConstant(false);

export function int64(value: bigint | number): Value {
  return integerConstant(i64, value);
}

export function truthOf(condition: Value): boolean | undefined {
  return condition.kind === "integer" ? condition.value !== 0n : undefined;
}

export interface LoopOptions {
  readonly name?: string;
  readonly step?: bigint;
  /** By default the loop is bookkeeping, which LLVM should leave as it is. */
  readonly properties?: readonly Metadata[];
}

export function notInterleaved(): Metadata {
  return loopProperty("llvm.loop.interleave.count", 1);
}

export function notUnrolled(): Metadata {
  return loopProperty("llvm.loop.unroll.disable");
}

export function notVectorized(): Metadata {
  return loopProperty("llvm.loop.isvectorized", 1);
}

export class Writer {
  readonly ir: Builder;
  scope: Scope = { open: true };
  private readonly emitted = new Map<string, { readonly value: Value; readonly scope: Scope }>();
  private readonly ids = new Map<Value, number>();

  constructor(fn: IrFunction) {
    this.ir = new Builder(fn);
  }

  /** The value that `create` gave for the same operation and operands, if that is still available. */
  pure(operation: string, operands: readonly Value[], create: () => Value): Value {
    let key = operation;
    for (let i = 0; i < operands.length; i++) key += `;${this.keyOf(operands[i])}`;
    const known = this.emitted.get(key);
    if (known?.scope.open) return known.value;
    spend(1);
    const value = create();
    this.emitted.set(key, { value, scope: this.scope });
    return value;
  }

  private keyOf(value: Value): string | number {
    if (value.kind === "integer") return `${value.type.text} ${value.value}`;
    if (value.kind === "constant") return `${value.type.text} ${value.text}`;
    return this.ids.get(value) ?? this.ids.set(value, this.ids.size).size - 1;
  }

  binary(opcode: BinaryOpcode, left: Value, right: Value, flags: readonly Flag[] = []): Value {
    const identity = opcode === "mul" ? 1n : opcode === "add" ? 0n : undefined;
    if (right.kind === "integer" && right.value === identity) return left;
    if (left.kind === "integer" && left.value === identity) return right;
    return this.pure(flags.length === 0 ? opcode : `${opcode} ${flags}`, [left, right], () =>
      this.ir.binary(opcode, left, right, flags),
    );
  }

  compare(predicate: IntegerPredicate, left: Value, right: Value): Value {
    return this.pure(predicate, [left, right], () => this.ir.icmp(predicate, left, right));
  }

  cast(opcode: CastOpcode, operand: Value, type: Type, flags: readonly Flag[] = []): Value {
    return this.pure(`${opcode} ${flags} ${type.text}`, [operand], () => this.ir.cast(opcode, operand, type, flags));
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value, flags: readonly Flag[] = []): Value {
    const truth = ifTrue === ifFalse ? true : truthOf(condition);
    if (truth !== undefined) return truth ? ifTrue : ifFalse;
    const operands = [condition, ifTrue, ifFalse];
    return this.pure(`select ${flags}`, operands, () => this.ir.select(condition, ifTrue, ifFalse, flags));
  }

  intrinsic(name: string, operands: readonly Value[], flags: readonly Flag[] = []): Value {
    return this.pure(`${name} ${flags}`, operands, () => this.ir.intrinsic(name, operands, flags));
  }

  /** `base` plus a number of bytes. Not `inbounds`: a partial sum may lie outside the object. */
  offset(base: Value, bytes: Value): Value {
    if (bytes.kind === "integer" && bytes.value === 0n) return base;
    return this.pure("offset", [base, bytes], () => this.ir.offset(base, bytes));
  }

  all(conditions: readonly Value[]): Value {
    const open = conditions.filter((condition) => truthOf(condition) !== true);
    if (open.some((condition) => truthOf(condition) === false)) return no;
    return open.length === 0 ? yes : open.reduce((a, b) => this.binary("and", a, b));
  }

  any(conditions: readonly Value[]): Value {
    const open = conditions.filter((condition) => truthOf(condition) !== false);
    if (open.some(truthOf)) return yes;
    return open.length === 0 ? no : open.reduce((a, b) => this.binary("or", a, b));
  }

  not(condition: Value): Value {
    const truth = truthOf(condition);
    return truth === undefined ? this.binary("xor", condition, this.shapedLike(condition, yes)) : truth ? no : yes;
  }

  /** The value itself if it is a vector or if there is one lane. */
  splat(value: Value, lanes: number): Value {
    if (lanes === 1 || value.type.kind === "vector") return value;
    return this.pure(`splat ${lanes}`, [value], () => this.ir.splat(value, lanes));
  }

  shapedLike(shape: Value, value: Value): Value {
    return shape.type.kind === "vector" ? this.splat(value, shape.type.length) : value;
  }

  lane(value: Value, lane: number): Value {
    if (value.type.kind !== "vector") return value;
    return this.pure(`lane ${lane}`, [value], () => this.ir.extractElement(value, lane));
  }

  shuffle(first: Value, second: Value | undefined, lanes: readonly number[]): Value {
    return this.pure(`shuffle ${lanes}`, second ? [first, second] : [first], () =>
      this.ir.shuffle(first, second, lanes),
    );
  }

  cell(initial: Value, name = ""): Cell {
    const address = this.ir.alloca(initial.type, { name });
    this.ir.store(initial, address);
    return { get: () => this.ir.load(initial.type, address), set: (value) => void this.ir.store(value, address) };
  }

  when(condition: Value, body: () => void, otherwise?: () => void): void {
    const truth = truthOf(condition);
    if (truth !== undefined) {
      (truth ? body : otherwise)?.();
      return;
    }
    const start = this.ir.block;
    const arms = (otherwise ? [body, otherwise] : [body]).map((arm) => this.region(arm));
    this.join(start, condition, arms);
  }

  /** The value of one of two arms. If one is a vector, so is the result. */
  choose(condition: Value, ifTrue: () => Value, ifFalse: () => Value): Value {
    const truth = truthOf(condition);
    if (truth !== undefined) return truth ? ifTrue() : ifFalse();
    const start = this.ir.block;
    const arms = [ifTrue, ifFalse].map((arm) => this.region(arm));
    const { type } = (arms.find(({ result }) => result.type.kind === "vector") ?? arms[0]).result;
    const incoming = arms.map(({ result, last }) => {
      const widens = type.kind === "vector" && result.type.kind !== "vector";
      return [widens ? this.ir.positionAtEnd(last).splat(result, type.length) : result, last] as const;
    });
    this.join(start, condition, arms);
    return this.ir.phi(type, incoming);
  }

  /** For each `i64` from `lower` up to and including `upper`, which is at least a step below the type's limit. */
  loop(lower: Value, upper: Value, body: (variable: Value) => void, options: LoopOptions = {}): void {
    const { name = "", step = 1n, properties = [notUnrolled(), notVectorized()] } = options;
    const start = this.ir.block;
    const entered = this.compare("sle", lower, upper);
    const { first, last, result } = this.region(() => {
      const variable = this.ir.phi(i64, [[lower, start]], name);
      body(variable);
      const next = this.ir.add(variable, int64(step), ["nsw"]);
      addIncoming(variable, next, this.ir.block);
      return step === 1n ? this.ir.icmp("ne", variable, upper) : this.ir.icmp("sle", next, upper);
    }, "loop");
    const exit = this.ir.addBlock("after");
    this.ir.positionAtEnd(start).condBr(entered, first, exit);
    this.closeLoop(this.ir.positionAtEnd(last).condBr(result, first, exit), properties);
    this.ir.positionAtEnd(exit);
  }

  /** Runs the body until it gives false. */
  repeat(body: () => Value): void {
    const start = this.ir.block;
    const { first, last, result } = this.region(body, "loop");
    const exit = this.ir.addBlock("after");
    this.ir.positionAtEnd(start).br(first);
    this.closeLoop(this.ir.positionAtEnd(last).condBr(result, first, exit), [notUnrolled(), notVectorized()]);
    this.ir.positionAtEnd(exit);
  }

  /** Emits code that ends in a return, so that none of its values may be used afterwards. */
  apart(body: () => void): void {
    const outer = this.scope;
    this.scope = { open: true };
    body();
    this.scope.open = false;
    this.scope = outer;
  }

  /** Goes on if the condition holds, and otherwise to `exit`. */
  require(condition: Value, exit: Block): void {
    if (truthOf(condition)) return;
    const passed = this.ir.addBlock("passed");
    this.ir.condBr(condition, passed, exit);
    this.ir.positionAtEnd(passed);
  }

  private closeLoop(branch: ReturnType<Builder["condBr"]>, properties: readonly Metadata[]): void {
    const marks = [loopProperty("llvm.loop.mustprogress"), loopProperty(optimizedLoopProperty)];
    this.ir.setLoopProperties(branch, [...marks, ...properties]);
  }

  /** Emits `body` in new blocks and a new scope, and leaves it without a way in or out. */
  private region<Result>(body: () => Result, name = "arm"): { first: Block; last: Block; result: Result } {
    const outer = this.scope;
    const first = this.ir.addBlock(name);
    this.ir.positionAtEnd(first);
    this.scope = { open: true };
    const result = body();
    this.scope.open = false;
    this.scope = outer;
    return { first, last: this.ir.block, result };
  }

  private join(start: Block, condition: Value, arms: readonly { first: Block; last: Block }[]): void {
    const join = this.ir.addBlock("join");
    this.ir.positionAtEnd(start).condBr(condition, arms[0].first, arms[1]?.first ?? join);
    for (const { last } of arms) this.ir.positionAtEnd(last).br(join);
    this.ir.positionAtEnd(join);
  }
}
