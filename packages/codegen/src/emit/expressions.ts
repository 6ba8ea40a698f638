/** The value of a statement's body for one vector of points. What is the same in all lanes stays a scalar. */
import {
  type Flag,
  type FloatPredicate,
  type IntegerPredicate,
  type IntegerType,
  integerConstant,
  isBinaryOpcode,
  isCastOpcode,
  scalarType,
  textConstant,
  type Value,
  withShapeOf,
} from "@hedron/ir";
import { type Case, type Expression, type IndirectRead, nodesOf, type Operation, type Read } from "@hedron/scop";
import type { AffineMap } from "../ast/coordinates.ts";
import { Decline } from "../decline.ts";
import { eagerNodes, mayTrap } from "../evaluation.ts";
import { layoutOf } from "./addresses.ts";
import { elementwiseName, emitCall } from "./calls.ts";
import type { Frame } from "./frame.ts";
import { lanesWithin, laneValues } from "./lanes.ts";
import { anyLane, covers, isFull, type Mask, maskValue, restricted } from "./masks.ts";
import type { Memory } from "./memory.ts";
import { type Scope, truthOf, yes } from "./writer.ts";

export interface Points {
  readonly lanes: number;
  /** Puts the points in place of the tile's variables. */
  readonly at: AffineMap;
  read(node: Read, mask: Mask): Value;
}

export class Evaluator {
  private readonly frame: Frame;
  private readonly known = new Map<Expression, { readonly value: Value; readonly mask: Mask; readonly scope: Scope }>();

  constructor(
    private readonly memory: Memory,
    private readonly points: Points,
  ) {
    this.frame = memory.frame;
  }

  /** Right in the lanes of `mask`. In the others nothing faults, and the value may be poison. */
  evaluate(root: Expression, mask: Mask): Value {
    const eager = eagerNodes(root);
    for (const node of nodesOf(root)) if (eager.has(node)) this.valueOf(node, mask);
    return this.valueOf(root, mask);
  }

  /** A scalar condition that is safe to branch on. */
  branchable(condition: Value, mask: Mask): Value {
    const { writer } = this.frame;
    if (isFull(mask) || truthOf(condition) !== undefined) return condition;
    return writer.pure("freeze", [condition], () => writer.ir.unary("freeze", condition));
  }

  private lookUp(node: Expression, mask: Mask): Value | undefined {
    const known = this.known.get(node);
    return known?.scope.open && covers(known.mask, mask) ? known.value : undefined;
  }

  private valueOf(node: Expression, mask: Mask): Value {
    const known = this.lookUp(node, mask);
    if (known) return known;
    const { ir, scope } = this.frame.writer;
    const outer = ir.origin;
    ir.origin = ("origin" in node && node.origin) || outer;
    const value = this.compute(node, mask);
    ir.origin = outer;
    this.known.set(node, { value, mask, scope });
    return value;
  }

  private compute(node: Expression, mask: Mask): Value {
    const { frame, points } = this;
    const operands = (of: { readonly operands: readonly Expression[] }): Value[] =>
      of.operands.map((operand) => this.valueOf(operand, mask));
    switch (node.kind) {
      case "constant":
        return node.type.kind === "integer" && /^-?\d+$/.test(node.text)
          ? integerConstant(node.type, BigInt(node.text))
          : textConstant(node.type, node.text);
      case "input":
        return frame.valueFor(`input ${node.name}`);
      case "index":
        return laneValues(frame, points.at(node.value), node.type as IntegerType, points.lanes);
      case "read":
        return points.read(node, mask);
      case "indirectRead":
        return this.indirectRead(node, operands(node)[0], mask);
      case "operation":
        return this.operation(node, operands(node), mask);
      case "call":
        return emitCall(frame.writer, node, operands(node), () => this.active(mask));
      case "piecewise":
        return this.cases(node.cases, mask);
      case "conditional": {
        const [condition, ifTrue, ifFalse] = node.operands;
        const arms = [ifTrue, ifFalse].map((arm) => (inside: Mask) => this.evaluate(arm, inside));
        return this.either(this.valueOf(condition, mask), arms, [ifTrue, ifFalse], mask);
      }
    }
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
      return writer.choose(
        this.branchable(condition, mask),
        () => ifTrue(mask),
        () => ifFalse(mask),
      );
    }
    const first = ifTrue(speculates ? mask : restricted(writer, mask, condition));
    const second = ifFalse(speculates ? mask : restricted(writer, mask, writer.not(condition)));
    return this.select(condition, first, second);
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

  private operation(node: Operation, given: readonly Value[], mask: Mask): Value {
    const { writer } = this.frame;
    const { opcode, predicate } = node;
    const flags = node.flags as readonly Flag[];
    if (opcode === "select") return this.select(given[0], given[1], given[2], flags);
    const operands = this.alike(given);
    const [first, second] = operands;
    // An idle lane has loaded zeros, and 0/0 would raise an exception flag, which Fortran reports at its end.
    const dividesByCell = opcode === "fdiv" && nodesOf(node.operands[1]).some(({ kind }) => kind === "read");
    if (isBinaryOpcode(opcode))
      return writer.binary(
        opcode,
        first,
        mayTrap(node) || dividesByCell ? this.safeDivisor(second, mask) : second,
        flags,
      );
    if (isCastOpcode(opcode))
      return writer.cast(opcode, first, this.points.lanes > 1 ? withShapeOf(first.type, node.type) : node.type, flags);
    if (opcode === "icmp") return writer.compare(predicate as IntegerPredicate, first, second);
    return writer.pure(`${opcode} ${predicate} ${flags}`, operands, () => {
      if (opcode === "fcmp") return writer.ir.fcmp(predicate as FloatPredicate, first, second, flags);
      if (opcode === "fneg" || opcode === "freeze") return writer.ir.unary(opcode, first, flags);
      throw new Decline(`the operation '${opcode}' is not supported`);
    });
  }

  private safeDivisor(divisor: Value, mask: Mask): Value {
    const { writer } = this.frame;
    if (isFull(mask)) return divisor;
    const type = scalarType(divisor.type);
    const unit = type.kind === "integer" ? integerConstant(type, 1) : writer.cast("uitofp", yes, type);
    const one = writer.shapedLike(divisor, unit);
    const active = this.active(mask);
    return writer.select(divisor.type.kind === "vector" ? active : anyLane(writer, active), divisor, one);
  }

  private indirectRead({ array, type }: IndirectRead, bytes: Value, mask: Mask): Value {
    const { base } = layoutOf(this.frame.kernel, array);
    if (base.kind !== "input") throw new Decline(`${array} is read indirectly, but has no single base address`);
    const address = this.frame.writer.offset(this.frame.valueFor(`input ${base.name}`), bytes);
    return this.memory.transfers.loadAt(address, type, array, this.active(mask));
  }
}
