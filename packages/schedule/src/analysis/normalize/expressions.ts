/** Syntactic questions about statement bodies. */
import { sameType } from "@hedron/ir";
import { Affine, type Polyhedron, rank, spend } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  countersOf,
  type Expression,
  operandsOf,
  rewriteBody,
  rewriter,
  type Statement,
  substituteNode,
} from "@hedron/scop";
import { bodyOf } from "../accesses.ts";
import { agreeOn, atInstance } from "../case-splits.ts";

/** What a node does with its operands, leaving out subscripts, indices and cases. */
export function operatorKey(node: Expression): string {
  const type = node.type.text;
  switch (node.kind) {
    case "constant":
      return `${type} ${node.text}`;
    case "input":
      return `${type} %${node.name}`;
    case "operation":
      return `${type} ${node.opcode} ${node.predicate ?? ""} ${node.flags}`;
    case "call":
      return `${type} @${node.callee} ${node.effect} ${node.flags}`;
    case "indirectRead":
      return `${type} *${node.array}`;
    case "indirectWrite":
      return `${type} *${node.array} =`;
    default:
      return `${type} ${node.kind}`;
  }
}

const shapes = new WeakMap<Expression, number>();

/** A hash of the operators in the graph, in which all reads of a type are alike: a cheap filter for equal values. */
export function shapeOf(node: Expression): number {
  let shape = shapes.get(node);
  if (shape === undefined) {
    spend(4);
    const words = [...Buffer.from(operatorKey(node)), ...operandsOf(node).map(shapeOf)];
    shape = words.reduce((hash, word) => Math.imul(hash ^ (hash >>> 15) ^ word, 0x01000193), 1);
    shapes.set(node, shape);
  }
  return shape;
}

/** Whether the two do the same, to the same cells, for each instance in a non-empty region. */
export function spelledAlike(a: Expression, b: Expression, region: Polyhedron): boolean {
  const matched = new Map<Expression, Expression>();
  const alike = (left: Expression, right: Expression): boolean => {
    if (left === right || matched.get(left) === right) return true;
    spend(2);
    matched.set(left, right);
    if (left.kind === "read" && right.kind === "read")
      return sameType(left.type, right.type) && sameCell(left.access, right.access, region);
    if (left.kind === "index" || right.kind === "index") {
      const [first, second] = [left, right].map(integerValue);
      return (
        sameType(left.type, right.type) &&
        first !== undefined &&
        second !== undefined &&
        agreeOn(region, [first], [second])
      );
    }
    const [own, others] = [operandsOf(left), operandsOf(right)];
    return (
      operatorKey(left) === operatorKey(right) &&
      detailKey(left) === detailKey(right) &&
      own.length === others.length &&
      own.every((operand, index) => alike(operand, others[index]))
    );
  };
  return alike(a, b);
}

export function sameCell(a: Access, b: Access, region: Polyhedron): boolean {
  return a.array === b.array && agreeOn(region, a.subscripts, b.subscripts);
}

export function integerValue(node: Expression): Affine | undefined {
  if (node.kind === "index") return node.value;
  return node.kind === "constant" && /^-?\d+$/.test(node.text) ? Affine.constant(BigInt(node.text)) : undefined;
}

/** Whether the subscripts' linear parts tell all the statement's counters apart. */
export function writesEachCellOnce(statement: Statement): boolean {
  const counters = countersOf(statement);
  const linear = statement.write.subscripts.filter((value) => !value.hasFloors);
  return rank(linear.map((value) => counters.map((name) => value.coefficient(name)))) === counters.length;
}

/** The statement with one node for all that are spelled the same, but for those with an effect. */
export function shareNodes(statement: Statement): Statement {
  const ids = new Map<Expression, number>();
  const nodes = new Map<string, Expression>();
  return rewriteBody(statement, (node) => {
    spend(4);
    const key = `${operatorKey(node)} ${detailKey(node)} ${operandsOf(node).map((operand) => ids.get(operand))}`;
    const shared = hasEffect(node) ? node : (nodes.get(key) ?? node);
    nodes.set(key, shared);
    if (!ids.has(shared)) ids.set(shared, ids.size);
    return shared;
  });
}

export function detailKey(node: Expression): string {
  if (node.kind === "read") return accessKey(node.access);
  if (node.kind === "index") return node.value.key;
  return node.kind === "piecewise" ? node.cases.map(({ where }) => where.pieces.map(({ key }) => key)).join(";") : "";
}

export function hasEffect(node: Expression): boolean {
  return node.kind === "indirectWrite" || (node.kind === "call" && node.effect === "errno");
}

/** Whether the statement does more than write its cell. */
export function hasEffects(statement: Statement): boolean {
  return statement.ordered === true || bodyOf(statement).some(hasEffect);
}

export function isCostly(node: Expression): boolean {
  if (node.kind === "operation") return /div|rem/.test(node.opcode);
  return (
    node.kind === "call" && !/^llvm\.(fmuladd|fma|f?abs|[su]m(in|ax)|m(in|ax)(num|imum)|copysign)\./.test(node.callee)
  );
}

export function readOf(access: Access, { type }: Expression): Expression {
  return { kind: "read", type, access };
}

/** Whether the statement stores what it has just read from the same cell. */
export function copiesOwnCell({ write, value }: Statement): boolean {
  return value.kind === "read" && accessKey(value.access) === accessKey(write);
}

export function readsOwnCell(statement: Statement): boolean {
  if (statement.predicate !== undefined) return true;
  const { write } = statement;
  const body = bodyOf(statement);
  spend(1 + (body.length >> 3));
  return body.some(
    (node) => node.kind === "read" && node.access.array === write.array && accessKey(node.access) === accessKey(write),
  );
}

/** Whether a read of `type` gets back exactly what the statement computed. */
export function alwaysStores({ predicate, value }: Statement, { type }: Expression): boolean {
  return predicate === undefined && sameType(value.type, type);
}

/** The expression with these values for the counters. */
export function instantiate(expression: Expression, instance: readonly Affine[]): Expression {
  const values = atInstance(instance);
  return rewriter((node) => {
    spend(2);
    return substituteNode(node, values);
  })(expression);
}

export function ownInstance(statement: Statement): Affine[] {
  return countersOf(statement).map(Affine.variable);
}

/** Whether the subscripts name none of the statement's counters from `depth` on. */
export function isFixedFrom(depth: number, statement: Statement): boolean {
  const inner = countersOf(statement).slice(depth);
  return statement.write.subscripts.every((value) => inner.every((name) => !value.mentions(name)));
}

/** Replaces nodes top-down: below a node for which `replace` has an answer, it is not asked. */
export function replaceNodes(statement: Statement, replace: (node: Expression) => Expression | undefined): Statement {
  const replacements = new Map<Expression, Expression>();
  const reached = new Set([statement.predicate, statement.value]);
  for (const node of reached) {
    if (node === undefined) continue;
    spend(1);
    const replacement = replace(node);
    if (replacement === undefined) for (const operand of operandsOf(node)) reached.add(operand);
    else replacements.set(node, replacement);
  }
  if (replacements.size === 0) return statement;
  return shareNodes(rewriteBody(statement, (node, original) => replacements.get(original) ?? node));
}
