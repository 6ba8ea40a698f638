/** Which nodes of a statement's body are evaluated, and for which instances. */
import { IntegerSet } from "@hedron/polyhedra";
import { type Expression, nodesOf, operandsOf, type Statement } from "@hedron/scop";

const eagerSets = new WeakMap<Expression, ReadonlySet<Expression>>();

/** The nodes that every evaluation of `root` evaluates, whichever arms it takes. */
export function eagerNodes(root: Expression): ReadonlySet<Expression> {
  const known = eagerSets.get(root);
  if (known) return known;
  const nodes = new Set<Expression>();
  const visit = (node: Expression): void => {
    if (nodes.has(node)) return;
    if (node !== root && (node.kind === "piecewise" || node.kind === "conditional")) {
      // Working a choice out again for each root would take a chain of them time in the cube of its length.
      for (const part of eagerNodes(node)) nodes.add(part);
      return;
    }
    nodes.add(node);
    const operands = operandsOf(node);
    const firstArm = node.kind === "piecewise" ? 0 : node.kind === "conditional" ? 1 : operands.length;
    operands.slice(0, firstArm).forEach(visit);
    const [first = [], ...others] = operands.slice(firstArm).map(eagerNodes);
    for (const shared of first) if (others.every((arm) => arm.has(shared))) nodes.add(shared);
  };
  visit(root);
  eagerSets.set(root, nodes);
  return nodes;
}

export function mayTrap(node: Expression): boolean {
  if (node.kind !== "operation" || !/^[su](div|rem)$/.test(node.opcode)) return false;
  const divisor = node.operands[1];
  return divisor.kind !== "constant" || !/^[1-9]\d*$/.test(divisor.text);
}

/**
 * For each node of the body, the instances that evaluate it, as a condition to add to the domain. Choices that
 * depend on data count as taken for "possibly" and as not taken for "surely".
 */
export function evaluationSets(
  statement: Pick<Statement, "predicate" | "value">,
  mode: "possibly" | "surely",
): Map<Expression, IntegerSet> {
  const sets = new Map<Expression, IntegerSet>();
  const reach = (node: Expression, where: IntegerSet): void => {
    const known = sets.get(node);
    if (known === undefined || where === IntegerSet.universe) sets.set(node, where);
    else if (known !== IntegerSet.universe && known !== where) sets.set(node, known.union(where).coalesce());
  };
  const { predicate, value } = statement;
  if (predicate) reach(predicate, IntegerSet.universe);
  if (!predicate || mode === "possibly") reach(value, IntegerSet.universe);
  for (const node of nodesOf(predicate, value).reverse()) {
    const where = sets.get(node);
    if (where === undefined) continue;
    if (node.kind === "piecewise") for (const arm of node.cases) reach(arm.value, where.intersect(arm.where));
    else if (node.kind === "conditional" && mode === "surely") for (const part of eagerNodes(node)) reach(part, where);
    else for (const operand of operandsOf(node)) reach(operand, where);
  }
  return sets;
}
