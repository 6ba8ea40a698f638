/** The value of a statement's body in one thread. It has no fast-math flags, and each operation rounds as the CPU's does. */
import {
  type FloatPredicate,
  floatConstant,
  type IntegerPredicate,
  type IntegerType,
  isBinaryOpcode,
  isCastOpcode,
  type Value,
} from "@hedron/ir";
import { spend } from "@hedron/polyhedra";
import {
  type Call,
  type Case,
  type Expression,
  type IndirectRead,
  isFusedTerm,
  nodesOf,
  type Operation,
  type Read,
} from "@hedron/scop";
import { Decline } from "../decline.ts";
import { elementwiseName, isLibraryRoot } from "../emit/calls.ts";
import { constantValue } from "../emit/expressions.ts";
import type { Frame } from "../emit/frame.ts";
import { asFusedSum, emitFusedSum, multiplyAdd } from "../emit/rounding.ts";
import type { Scope } from "../emit/writer.ts";
import { eagerNodes } from "../evaluation.ts";

export interface Surroundings {
  read(node: Read): Value;
  lookUp(node: IndirectRead, bytes: Value): Value;
  /** The CPU would set `errno` here, so it must do the whole call. */
  giveUp(): void;
}

export class ThreadValues {
  private readonly known = new Map<Expression, { readonly value: Value; readonly scope: Scope }>();

  constructor(
    private readonly frame: Frame,
    private readonly surroundings: Surroundings,
  ) {}

  /** What both arms of a choice need is computed once, in front of it. */
  evaluate(root: Expression): Value {
    const [nodes, eager] = [nodesOf(root), eagerNodes(root)];
    spend(nodes.length >> 4);
    for (const node of nodes) if (eager.has(node) && !isFusedTerm(node)) this.valueOf(node);
    return this.valueOf(root);
  }

  private valueOf(node: Expression): Value {
    const known = this.known.get(node);
    if (known?.scope.open) return known.value;
    const value = this.compute(node);
    this.known.set(node, { value, scope: this.frame.writer.scope });
    return value;
  }

  private compute(node: Expression): Value {
    const { writer, integers } = this.frame;
    switch (node.kind) {
      case "constant":
        return constantValue(node);
      case "input":
        return this.frame.valueFor(`input ${node.name}`);
      case "index":
        return integers.wrapped(integers.affine(node.value), node.type as IntegerType);
      case "read":
        return this.surroundings.read(node);
      case "indirectRead":
        return this.surroundings.lookUp(node, this.valueOf(node.operands[0]));
      case "indirectWrite":
        throw new Decline("a scatter cannot run on a device");
      case "operation":
        return this.operation(node);
      case "call":
        return this.call(node);
      case "piecewise":
        return this.cases(node.cases);
      case "conditional": {
        const [condition, ifTrue, ifFalse] = node.operands;
        return writer.choose(
          this.valueOf(condition),
          () => this.evaluate(ifTrue),
          () => this.evaluate(ifFalse),
        );
      }
    }
  }

  private cases([{ where, value }, ...others]: readonly Case[]): Value {
    const { writer, integers } = this.frame;
    const own = (): Value => this.evaluate(value);
    return others.length === 0 ? own() : writer.choose(integers.within(where), own, () => this.cases(others));
  }

  private operation(node: Operation): Value {
    const { writer } = this.frame;
    const { opcode, predicate } = node;
    if (isFusedTerm(node)) throw new Decline("a product would be parted from the sum that it is fused with");
    const sum = asFusedSum(node);
    const operands = (sum?.operands ?? node.operands).map((operand) => this.valueOf(operand));
    const [first, second, third] = operands;
    if (sum) return emitFusedSum(writer, sum, operands, []);
    if (isBinaryOpcode(opcode)) return writer.binary(opcode, first, second);
    if (isCastOpcode(opcode)) return writer.cast(opcode, first, node.type);
    if (opcode === "select") return writer.select(first, second, third);
    if (opcode === "icmp") return writer.compare(predicate as IntegerPredicate, first, second);
    if (opcode === "fcmp") return writer.ir.fcmp(predicate as FloatPredicate, first, second);
    if (opcode === "fneg" || opcode === "freeze") return writer.ir.unary(opcode, first);
    throw new Decline(`a device lacks ${opcode}`);
  }

  private call(node: Call): Value {
    const { writer } = this.frame;
    const operands = node.operands.map((operand) => this.valueOf(operand));
    const name = isLibraryRoot(node) ? "llvm.sqrt" : elementwiseName(node);
    if (name === undefined) throw new Decline(`a device lacks ${node.callee}`);
    if (node.effect === "errno")
      writer.when(writer.ir.fcmp("olt", operands[0], floatConstant(node.type, 0)), () => this.surroundings.giveUp());
    return name === "llvm.fmuladd" ? multiplyAdd(this.frame, operands, []) : writer.intrinsic(name, operands);
  }
}
