/** The value of a statement's body for one vector of points. What is the same in all lanes stays a scalar. */
import {
  type Flag,
  type FloatPredicate,
  type IntegerPredicate,
  type IntegerType,
  i32,
  i64,
  integerConstant,
  isBinaryOpcode,
  isCastOpcode,
  scalarType,
  textConstant,
  type Value,
  withShapeOf,
} from "@hedron/ir";
import { type Affine, spend } from "@hedron/polyhedra";
import {
  type Call,
  type Case,
  type Expression,
  isFusedTerm,
  nodesOf,
  type Operation,
  operandsOf,
  type Read,
} from "@hedron/scop";
import type { AffineMap } from "../ast/coordinates.ts";
import { Decline } from "../decline.ts";
import { eagerNodes, mayTrap } from "../evaluation.ts";
import { type Arm, armsOf, harmlessOperandsOf, mayNewlySignal, mayRaise } from "../exceptions.ts";
import { elementwiseName, emitCall, hasVectorForm } from "./calls.ts";
import type { Frame } from "./frame.ts";
import { IdleLanes } from "./idle-lanes.ts";
import { lanesWithin, laneValues } from "./lanes.ts";
import { emitLookUp, emitScatter } from "./look-ups.ts";
import { anyLane, covers, isFull, type Mask, type MaskUnion, maskValue, restricted, wanting } from "./masks.ts";
import type { Memory } from "./memory.ts";
import { concealed, pinned } from "./opaque.ts";
import { asFusedSum, emitFusedSum, roundedProduct } from "./rounding.ts";
import { type Scope, truthOf } from "./writer.ts";

export interface Points {
  readonly lanes: number;
  /** Puts the points in place of the tile's variables. */
  readonly at: AffineMap;
  readonly testsForRuns?: boolean;
  read(node: Read, mask: Mask): Value;
  /** The lanes in which some vector of the tile computes with the cells that this one reads under the mask. */
  usesOf?(node: Read, mask: Mask): MaskUnion;
  /** The node that gives an accumulator its next value, and where that has been a quiet NaN from the start. */
  readonly sum?: { readonly step: Expression; readonly held: Expression; readonly nanUnless: readonly Affine[] };
}

export class Evaluator {
  private readonly frame: Frame;
  private readonly idle: IdleLanes;
  private readonly known = new Map<Expression, { readonly value: Value; readonly mask: Mask; readonly scope: Scope }>();

  constructor(
    private readonly memory: Memory,
    private readonly points: Points,
  ) {
    this.frame = memory.frame;
    this.idle = new IdleLanes(this.frame, points.lanes);
  }

  /** Right in the lanes of `mask`. In the others nothing faults or raises a flag, and the value may be poison. */
  evaluate(root: Expression, mask: Mask): Value {
    // Each arm asks for its condition again, which down a chain of selects would take exponential time.
    const known = this.lookUp(root, mask);
    if (known) return known;
    const [nodes, eager, arms] = [nodesOf(root), eagerNodes(root), armsOf(root)];
    spend(nodes.length >> 4);
    for (const node of nodes)
      if (eager.has(node) && !isFusedTerm(node)) this.valueOf(node, this.within(arms.get(node), mask));
    return this.valueOf(root, mask);
  }

  /** Runs the body under a scalar condition. `computed` is what it evaluates. */
  when(condition: Value, computed: Expression, mask: Mask, body: (mask: Mask) => void): void {
    const [test, inside] = this.branch(condition, [computed], mask);
    this.frame.writer.when(test, () => body(inside));
  }

  /** What to branch on, and the masks of the two arms. A branch that LLVM saw through would undo their `wanted`. */
  private branch(condition: Value, roots: readonly Expression[], mask: Mask): [Value, Mask, Mask] {
    const { writer } = this.frame;
    if (truthOf(condition) !== undefined) return [condition, mask, mask];
    const isDefined = isFull(mask) && mask.wanted === undefined;
    const test = isDefined ? condition : writer.pure("freeze", [condition], () => writer.ir.unary("freeze", condition));
    if (!this.pendingNodes(roots, mask).some(harmlessOperandsOf)) return [test, mask, mask];
    return [concealed(writer, test), wanting(mask, test), wanting(mask, writer.not(test))];
  }

  /** The nodes that evaluating the roots would compute. */
  private pendingNodes(roots: readonly Expression[], mask: Mask): Expression[] {
    const pending = new Set(roots);
    for (const node of pending) {
      if (this.lookUp(node, mask)) continue;
      for (const operand of operandsOf(node)) pending.add(operand);
    }
    return [...pending].filter((node) => !this.lookUp(node, mask));
  }

  private within(arm: Arm | undefined, mask: Mask): Mask {
    if (arm === undefined) return mask;
    const outer = this.within(arm.outer, mask);
    const condition = this.evaluate(arm.condition, outer);
    return wanting(outer, arm.isTaken ? condition : this.frame.writer.not(condition));
  }

  private lookUp(node: Expression, mask: Mask): Value | undefined {
    const known = this.known.get(node);
    return known?.scope.open && serves(known.mask, mask) ? known.value : undefined;
  }

  private valueOf(node: Expression, mask: Mask): Value {
    const known = this.lookUp(node, mask);
    if (known) return known;
    const { ir, scope } = this.frame.writer;
    const outer = ir.origin;
    ir.origin = ("origin" in node && node.origin) || outer;
    const value = this.compute(node, mask);
    ir.origin = outer;
    const heedsWanted = mask.wanted === undefined || mayRaise(node);
    this.known.set(node, { value, mask: heedsWanted ? mask : { ...mask, wanted: undefined }, scope });
    return value;
  }

  private compute(node: Expression, mask: Mask): Value {
    const { frame, points } = this;
    switch (node.kind) {
      case "constant":
        return constantValue(node);
      case "input":
        return frame.valueFor(`input ${node.name}`);
      case "index":
        return laneValues(frame, points.at(node.value), node.type as IntegerType, points.lanes);
      case "read":
        return points.read(node, mask);
      case "indirectRead":
        return emitLookUp(this.memory, node, {
          count: points.lanes,
          at: points.at,
          active: this.active(mask),
          testsForRuns: points.testsForRuns ?? false,
          evaluate: (part) => this.valueOf(part, mask),
        });
      case "indirectWrite": {
        if (points.lanes > 1) throw new Decline("a scatter cannot run in lanes");
        const [bytes, value] = node.operands.map((operand) => this.valueOf(operand, mask));
        emitScatter(this.memory, node, bytes, value, this.active(mask));
        return value;
      }
      case "operation":
        return this.operation(node, mask);
      case "call":
        return this.onOperands(node, node.operands, mask, (values) =>
          emitCall(frame, node, values, () => this.active(mask)),
        );
      case "piecewise":
        return this.cases(node.cases, mask);
      case "conditional": {
        const [condition, ifTrue, ifFalse] = node.operands;
        const arms = [ifTrue, ifFalse].map((arm) => (inside: Mask) => this.evaluate(arm, inside));
        return this.either(this.valueOf(condition, mask), arms, [ifTrue, ifFalse], mask);
      }
    }
  }

  /** Applies `compute` to the operands' values, made harmless in the idle lanes if the node may raise a flag. */
  private onOperands(
    node: Operation | Call,
    operands: readonly Expression[],
    mask: Mask,
    compute: (values: readonly Value[]) => Value,
  ): Value {
    const isAffine = mask.data === undefined && mask.wanted === undefined;
    const free = operands.map((operand) => this.valueOf(operand, mask));
    const given = isAffine && convertsCounters(node) ? [pinned(this.frame.writer, free[0])] : free;
    const harmless = harmlessOperandsOf(node);
    if (harmless === undefined) return compute(given);
    const values = this.alike(given);
    if (harmless === "zero") return compute(operands.map((operand, k) => this.zeroed(operand, values[k], mask)));
    const { sum } = this.points;
    const described = operands.map((operand, k) => ({
      value: values[k],
      usedIn: isAffine && operand.kind === "read" ? this.points.usesOf?.(operand, mask) : undefined,
      isQuiet:
        operand.kind === "constant" || harmlessOperandsOf(operand) === "nan" || (isAffine && operand.kind === "input"),
      silencesUnless: k === 2 && node === sum?.step && operand === sum.held ? sum.nanUnless : undefined,
    }));
    const isCalledByLane = node.kind === "call" && !hasVectorForm(node);
    return this.idle.onNaNs(described, mask, compute, !isCalledByLane);
  }

  /** Later users get the zeros too, so that a comparison and a select still make a minimum. */
  private zeroed(node: Expression, value: Value, mask: Mask): Value {
    if (node.kind === "constant") return value;
    const result = this.idle.withZeros(value, mask);
    const known = this.known.get(node);
    if (known?.value === value && serves(mask, known.mask) && known.scope === this.frame.writer.scope)
      this.known.set(node, { ...known, value: result });
    return result;
  }

  private active(mask: Mask): Value {
    return maskValue(this.frame, [mask], this.points.lanes);
  }

  private cases(cases: readonly Case[], mask: Mask): Value {
    const [{ where, value }, ...others] = cases;
    if (others.length === 0) return this.evaluate(value, mask);
    const condition = lanesWithin(this.frame, where, this.points.at, this.points.lanes);
    const arms = [(inside: Mask) => this.evaluate(value, inside), (inside: Mask) => this.cases(others, inside)];
    return this.either(
      condition,
      arms,
      cases.map((arm) => arm.value),
      mask,
    );
  }

  /** A select if both arms are harmless; else a branch if all lanes agree, and masks if they may not. */
  private either(
    condition: Value,
    arms: readonly ((mask: Mask) => Value)[],
    roots: readonly Expression[],
    mask: Mask,
  ): Value {
    const { writer } = this.frame;
    const [ifTrue, ifFalse] = arms;
    const isHarmless = (node: Expression): boolean =>
      this.lookUp(node, mask) !== undefined ||
      !(
        node.kind === "read" ||
        node.kind === "indirectRead" ||
        mayTrap(node) ||
        (node.kind === "call" && !elementwiseName(node))
      );
    const speculates = truthOf(condition) === undefined && nodesOf(...roots).every(isHarmless);
    if (!speculates && condition.type.kind !== "vector") {
      const [test, first, second] = this.branch(condition, roots, mask);
      return writer.choose(
        test,
        () => ifTrue(first),
        () => ifFalse(second),
      );
    }
    const narrowed = (to: Value): Mask => (speculates ? wanting(mask, to) : restricted(writer, mask, to));
    return this.select(condition, ifTrue(narrowed(condition)), ifFalse(narrowed(writer.not(condition))));
  }

  private select(condition: Value, first: Value, second: Value, flags: readonly Flag[] = []): Value {
    const [, ifTrue, ifFalse] = this.alike([condition, first, second]);
    return this.frame.writer.select(condition, ifTrue, ifFalse, flags);
  }

  private alike(values: readonly Value[]): readonly Value[] {
    const { lanes } = this.points;
    return values.some(({ type }) => type.kind === "vector")
      ? values.map((value) => this.frame.writer.splat(value, lanes))
      : values;
  }

  private operation(node: Operation, mask: Mask): Value {
    const { writer } = this.frame;
    const flags = node.flags as readonly Flag[];
    if (node.opcode === "select") {
      const condition = this.valueOf(node.operands[0], mask);
      const [first, second] = [condition, writer.not(condition)].map((to, k) =>
        this.valueOf(node.operands[k + 1], wanting(mask, to)),
      );
      return this.select(condition, first, second, flags);
    }
    if (isFusedTerm(node)) throw new Decline("a product would be parted from the sum that it is fused with");
    const sum = asFusedSum(node);
    return this.onOperands(node, sum?.operands ?? node.operands, mask, (values) =>
      sum ? emitFusedSum(writer, sum, values, flags) : this.plainOperation(node, this.alike(values), mask),
    );
  }

  private plainOperation(node: Operation, operands: readonly Value[], mask: Mask): Value {
    const { writer } = this.frame;
    const { opcode, predicate } = node;
    const flags = node.flags as readonly Flag[];
    const [first, second] = operands;
    if (opcode === "fmul") return roundedProduct(this.frame, writer.binary(opcode, first, second, flags), flags);
    if (isBinaryOpcode(opcode))
      return writer.binary(opcode, first, mayTrap(node) ? this.safeDivisor(second, mask) : second, flags);
    if (opcode === "fptoui" && node.type === i32 && this.frame.kernel.target.architecture === "x86") {
      // As in scalar code. A vector would go through signed conversions to 32 bits, which raise "invalid" from 2³¹ on.
      const wide = writer.cast("fptosi", first, withShapeOf(first.type, i64));
      return writer.cast("trunc", wide, withShapeOf(first.type, i32));
    }
    if (isCastOpcode(opcode))
      return writer.cast(opcode, first, this.points.lanes > 1 ? withShapeOf(first.type, node.type) : node.type, flags);
    if (opcode === "icmp") return writer.compare(predicate as IntegerPredicate, first, second);
    if (mayNewlySignal(node, this.frame.kernel.target))
      return this.idle.compareQuietly(predicate as FloatPredicate, operands);
    return writer.pure(`${opcode} ${predicate} ${flags}`, operands, () => {
      if (opcode === "fcmp") return writer.ir.fcmp(predicate as FloatPredicate, first, second, flags);
      if (opcode === "fneg" || opcode === "freeze") return writer.ir.unary(opcode, first, flags);
      throw new Decline(`the operation '${opcode}' is not supported`);
    });
  }

  private safeDivisor(divisor: Value, mask: Mask): Value {
    const { writer } = this.frame;
    if (isFull(mask)) return divisor;
    const one = writer.shapedLike(divisor, integerConstant(scalarType(divisor.type) as IntegerType, 1));
    const active = this.active(mask);
    return writer.select(divisor.type.kind === "vector" ? active : anyLane(writer, active), divisor, one);
  }
}

export function constantValue({ type, text }: Extract<Expression, { kind: "constant" }>): Value {
  return type.kind === "integer" && /^-?\d+$/.test(text)
    ? integerConstant(type, BigInt(text))
    : textConstant(type, text);
}

/** For the one point to which the counters are bound. */
export function scalarEvaluator(memory: Memory): Evaluator {
  return new Evaluator(memory, {
    lanes: 1,
    at: (value) => value,
    read: ({ access, type }, mask) => memory.read(access, type, 1, mask),
  });
}

/** Whether a value that is right under `known` is so under `needed`. */
function serves(known: Mask, needed: Mask): boolean {
  return covers(known, needed) && (known.wanted ?? []).every((condition) => needed.wanted?.includes(condition));
}

/** No load holds such a value in its place, and beyond the loops' bounds it is one that the program never had. */
function convertsCounters(node: Operation | Call): boolean {
  if (node.kind !== "operation" || !/^[su]itofp$/.test(node.opcode)) return false;
  const kinds = nodesOf(node).map(({ kind }) => kind);
  return kinds.includes("index") && !kinds.includes("read");
}
