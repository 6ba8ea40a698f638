import type { Affine, Variable } from "@hedron/polyhedra";
import { type Access, type Expression, nodesOf, type Read, rewriter } from "./expression.ts";
import type { Scop, ScopArray, Statement } from "./model.ts";

/** The counter of the loop at that depth, in every statement. Parameters never have such a name. */
export function counter(depth: number): Variable {
  return `i${depth}`;
}

export function isCounter(name: Variable): boolean {
  return /^i\d+$/.test(name);
}

export function depthOf(statement: Statement): number {
  return statement.position.length - 1;
}

export function countersOf(statement: Statement): Variable[] {
  return statement.position.slice(1).map((_, depth) => counter(depth));
}

/** The number of loops that enclose both statements in the original order. */
export function sharedDepth(a: Statement, b: Statement): number {
  const limit = Math.min(depthOf(a), depthOf(b));
  let depth = 0;
  while (depth < limit && a.position[depth] === b.position[depth]) depth++;
  return depth;
}

export function readsOf(statement: Statement): Read[] {
  return nodesOf(statement.predicate, statement.value).filter((node) => node.kind === "read");
}

export function arrayNamed(scop: Scop, name: string): ScopArray {
  const array = scop.arrays.find((candidate) => candidate.name === name);
  if (array === undefined) throw new Error(`the model has no array ${name}`);
  return array;
}

/** The statement with each node of its body passed through `rewrite`, bottom-up. */
export function rewriteBody(
  statement: Statement,
  rewrite: (node: Expression, original: Expression) => Expression,
): Statement {
  const visit = rewriter(rewrite);
  return { ...statement, value: visit(statement.value), predicate: statement.predicate && visit(statement.predicate) };
}

/** The statement with `rewrite` applied to its write and to each of its reads. */
export function rewriteAccesses(statement: Statement, rewrite: (access: Access) => Access): Statement {
  const body = rewriteBody(statement, (node) =>
    node.kind === "read" ? { ...node, access: rewrite(node.access) } : node,
  );
  return { ...body, write: rewrite(statement.write) };
}

export function substituteAccess({ array, subscripts }: Access, values: ReadonlyMap<Variable, Affine>): Access {
  return { array, subscripts: subscripts.map((subscript) => subscript.substitute(values)) };
}

/** One node with the variables that it names itself replaced; its operands stay. */
export function substituteNode(node: Expression, values: ReadonlyMap<Variable, Affine>): Expression {
  switch (node.kind) {
    case "read":
      return { ...node, access: substituteAccess(node.access, values) };
    case "index":
      return { ...node, value: node.value.substitute(values) };
    case "piecewise":
      return { ...node, cases: node.cases.map(({ where, value }) => ({ where: where.substitute(values), value })) };
    default:
      return node;
  }
}

/** The statement after a change of variables in its domain, write and body. */
export function substituteStatement(statement: Statement, values: ReadonlyMap<Variable, Affine>): Statement {
  return {
    ...rewriteBody(statement, (node) => substituteNode(node, values)),
    domain: statement.domain.substitute(values),
    write: substituteAccess(statement.write, values),
  };
}
