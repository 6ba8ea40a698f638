import type { Instruction, Type } from "@hedron/ir";
import type { Affine, IntegerSet } from "@hedron/polyhedra";

/** One cell, `array[subscripts]`, as a function of a statement's counters and the parameters. */
export interface Access {
  readonly array: string;
  readonly subscripts: readonly Affine[];
}

/**
 * What a statement computes: a typed, acyclic graph, in which a shared node is evaluated once.
 * Evaluation is eager, except in the arms of `piecewise` and `conditional`, which may fault when not chosen.
 */
export type Expression =
  /** `text` is the constant as LLVM spells it, without its type. */
  | { readonly kind: "constant"; readonly type: Type; readonly text: string }
  /** The value of the `Input` of that name. */
  | { readonly kind: "input"; readonly type: Type; readonly name: string }
  /** An integer function of counters and parameters, modulo 2^bits of its type. */
  | { readonly kind: "index"; readonly type: Type; readonly value: Affine }
  | { readonly kind: "read"; readonly type: Type; readonly access: Access; readonly origin?: Instruction }
  | IndirectRead
  | IndirectWrite
  | Operation
  | Call
  /** The value of the case whose set holds the instance. The sets are disjoint and cover the domain. */
  | { readonly kind: "piecewise"; readonly type: Type; readonly cases: readonly Case[] }
  /** Operands: an `i1` condition, the value if true, the value if false. */
  | { readonly kind: "conditional"; readonly type: Type; readonly operands: readonly Expression[] };

export interface Case {
  readonly where: IntegerSet;
  readonly value: Expression;
}

/** A read whose address is not affine. The region leaves its array alone, unless it is a part of a scatter to that array. */
export interface IndirectRead {
  readonly kind: "indirectRead";
  readonly type: Type;
  readonly array: string;
  /** One `i64`: the distance in bytes from the array's base. */
  readonly operands: readonly Expression[];
  /** Bounds on that distance, over the parameters, where the overlap test needs them. */
  readonly reach?: { readonly least: Affine; readonly greatest: Affine };
  readonly origin?: Instruction;
}

/**
 * A scatter: a store whose address is not affine, to an array without affine accesses. It is the whole value of an
 * `ordered` statement, whose own cell is a temporary that nothing reads.
 */
export interface IndirectWrite extends Omit<IndirectRead, "kind" | "operands"> {
  readonly kind: "indirectWrite";
  /** The distance in bytes from the array's base, and the value. */
  readonly operands: readonly Expression[];
}

export type IndirectAccess = IndirectRead | IndirectWrite;

export function isIndirect(node: Expression): node is IndirectAccess {
  return node.kind === "indirectRead" || node.kind === "indirectWrite";
}

/** An LLVM instruction without effects: arithmetic, a comparison, a cast, `select`, `fneg` or `freeze`. */
export interface Operation {
  readonly kind: "operation";
  readonly type: Type;
  readonly opcode: string;
  /** As LLVM spells them, such as `nsw`, or `fusedFlag`. `contract` comes only with `reassoc`. */
  readonly flags: readonly string[];
  /** Of `icmp` and `fcmp`. */
  readonly predicate?: string;
  readonly operands: readonly Expression[];
  readonly origin?: Instruction;
}

export interface Call {
  readonly kind: "call";
  readonly type: Type;
  /** The scalar function or intrinsic, without `@`: `sqrt`, `llvm.fmuladd.f64`. */
  readonly callee: string;
  readonly flags: readonly string[];
  /** A call that may set `errno` runs for exactly the instances that ran it in the original. */
  readonly effect: "none" | "errno";
  readonly operands: readonly Expression[];
  readonly origin?: Instruction;
}

/** Marks a product that is not rounded. It is a term of a sum, perhaps negated, and must stay in that sum's statement. */
export const fusedFlag = "fused";

/** Whether the node is an unrounded product or the negation of one. */
export function isFusedTerm(node: Expression): boolean {
  if (node.kind !== "operation") return false;
  return node.opcode === "fneg" ? isFusedTerm(node.operands[0]) : node.flags.includes(fusedFlag);
}

export type Read = Extract<Expression, { kind: "read" }>;

export function operandsOf(expression: Expression): readonly Expression[] {
  if (expression.kind === "piecewise") return expression.cases.map(({ value }) => value);
  return "operands" in expression ? expression.operands : [];
}

/** Every node reachable from the roots, once, operands before their users. */
export function nodesOf(...roots: readonly (Expression | undefined)[]): Expression[] {
  const nodes = new Set<Expression>();
  const visit = (node: Expression | undefined): void => {
    if (node === undefined || nodes.has(node)) return;
    for (const operand of operandsOf(node)) visit(operand);
    nodes.add(node);
  };
  for (const root of roots) visit(root);
  return [...nodes];
}

/** A function that rebuilds graphs bottom-up through `rewrite`. Shared nodes stay shared, also between graphs. */
export function rewriter(
  rewrite: (node: Expression, original: Expression) => Expression,
): (root: Expression) => Expression {
  const done = new Map<Expression, Expression>();
  const visit = (node: Expression): Expression => {
    let result = done.get(node);
    if (result === undefined) {
      result = rewrite(withOperands(node, operandsOf(node).map(visit)), node);
      done.set(node, result);
    }
    return result;
  };
  return visit;
}

function withOperands(node: Expression, operands: readonly Expression[]): Expression {
  if (operandsOf(node).every((operand, index) => operand === operands[index])) return node;
  if (node.kind === "piecewise") {
    return { ...node, cases: node.cases.map(({ where }, index) => ({ where, value: operands[index] })) };
  }
  return "operands" in node ? { ...node, operands } : node;
}

export function accessKey(access: Access): string {
  let text = accessKeys.get(access);
  if (text === undefined) {
    text = `${access.array}[${access.subscripts.map(({ key }) => key).join(",")}]`;
    accessKeys.set(access, text);
  }
  return text;
}

const accessKeys = new WeakMap<Access, string>();
