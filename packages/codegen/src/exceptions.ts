/** Which nodes of a statement's body may raise a floating-point flag, and when the original computes them. */
import { type Instruction, sameValue, usersOf } from "@hedron/ir";
import { type Expression, nodesOf, type Operation, operandsOf, type Target } from "@hedron/scop";
import { mayTrap } from "./evaluation.ts";

/** Operands on which a node raises nothing. */
export type Harmless = "nan" | "zero";

const arithmetic = ["fadd", "fsub", "fmul", "fdiv", "frem", "fpext", "fptrunc"];
const significandBits: Readonly<Record<string, number>> = { float: 24, double: 53 };

/** A function that is called only where the original calls it, and may fault or hang on other arguments. */
function isForeignCall(node: Expression): boolean {
  return node.kind === "call" && !/^(llvm\.|sqrtf?$)/.test(node.callee);
}

/** Absent if it raises nothing on any, or runs in active lanes only. */
export function harmlessOperandsOf(node: Expression): Harmless | undefined {
  if (isForeignCall(node)) return undefined;
  if (node.kind === "call") {
    if (/^llvm\.(fabs|copysign|arithmetic\.fence|is\.fpclass)\./.test(node.callee)) return undefined;
    if (!node.operands.some(({ type }) => type.kind === "float")) return undefined;
    return node.type.kind === "float" && !/^llvm\.m(in|ax)/.test(node.callee) ? "nan" : "zero";
  }
  if (node.kind !== "operation") return undefined;
  if (arithmetic.includes(node.opcode)) return "nan";
  if (["fcmp", "fptosi", "fptoui"].includes(node.opcode)) return "zero";
  if (node.opcode !== "sitofp" && node.opcode !== "uitofp") return undefined;
  const [{ type }] = node.operands;
  return type.kind === "integer" && type.bits <= (significandBits[node.type.text] ?? 0) ? undefined : "zero";
}

export function mayRaise(...roots: readonly (Expression | undefined)[]): boolean {
  return nodesOf(...roots).some((node) => harmlessOperandsOf(node) !== undefined);
}

/**
 * Whether it is a comparison such as `<`, which raises "invalid" on a quiet NaN in a vector or a select, and not in
 * front of a branch. On x86 the plain build takes a minimum or maximum with an instruction that raises it as well.
 */
export function mayNewlySignal({ opcode, predicate = "", flags, origin }: Operation, target: Target): boolean {
  if (opcode !== "fcmp" || !/^[ou][lg][te]$/.test(predicate) || flags.includes("nnan")) return false;
  if (target.architecture !== "x86" || !origin || !/^(o.t|u.e)$/.test(predicate)) return true;
  const choosesOperand = ({ opcode: used, operands: [, ...arms] }: Instruction): boolean =>
    used === "select" && origin.operands.every((operand) => arms.some((arm) => sameValue(arm, operand)));
  return !usersOf(origin).some(choosesOperand);
}

/** One arm of a `select`, inside others. */
export interface Arm {
  readonly condition: Expression;
  readonly isTaken: boolean;
  readonly outer: Arm | undefined;
}

const armsByRoot = new WeakMap<Expression, ReadonlyMap<Expression, Arm | undefined>>();

/**
 * For each node, the innermost arm of a `select` that alone uses it. The IR computes both arms, but the back end may
 * turn the select back into the source's branch, so the plain build need not compute the other.
 */
export function armsOf(root: Expression): ReadonlyMap<Expression, Arm | undefined> {
  const known = armsByRoot.get(root);
  if (known) return known;
  const arms = new Map<Expression, Arm | undefined>([[root, undefined]]);
  for (const node of nodesOf(root).reverse()) {
    if (needsTrueOperands(node)) arms.set(node, undefined);
    const outer = arms.get(node);
    const operands = operandsOf(node);
    const isSelect = node.kind === "operation" && node.opcode === "select";
    for (const [index, operand] of operands.entries()) {
      const arm = isSelect && index > 0 ? { condition: operands[0], isTaken: index === 1, outer } : outer;
      arms.set(operand, arms.has(operand) ? commonArm(arms.get(operand), arm) : arm);
    }
  }
  armsByRoot.set(root, arms);
  return arms;
}

/** It runs in either arm, and other operands than the original's could make it fault or have another effect. */
function needsTrueOperands(node: Expression): boolean {
  if (node.kind === "call") return isForeignCall(node) || node.effect === "errno";
  return mayTrap(node) || ["indirectRead", "conditional", "piecewise"].includes(node.kind);
}

function commonArm(first: Arm | undefined, second: Arm | undefined): Arm | undefined {
  const around = new Set<Arm>();
  for (let arm = first; arm; arm = arm.outer) around.add(arm);
  let common = second;
  while (common && !around.has(common)) common = common.outer;
  return common;
}
