/**
 * A floating-point sum keeps its order, but its terms need not. Once `s += a[i] / b[i]` is `t[i] = a[i] / b[i]` and
 * `s += t[i]`, a strip of terms can be computed in lanes, and only the additions wait for each other. The same goes
 * for the subscript and the value of a scatter.
 */
import {
  arraysReadIn,
  countersOf,
  type Expression,
  isCounter,
  isFusedTerm,
  nodesOf,
  operandsOf,
  rewriteBody,
  type Scop,
  type ScopArray,
  type Statement,
  scatteredArraysOf,
  variablesOfNode,
} from "@hedron/scop";
import { certainNodes, isSlowOperation } from "../accesses.ts";
import { beside, nameSupply, renumbered } from "../normalize/edits.ts";
import { readOf } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";
import { isSoleUpdate } from "./partial-results.ts";

/** Scalar code does about this many operations while it waits for an addition. A division counts as all of them. */
const hiddenOperations = 12;

/** Returns the same model if no sum or scatter has costly terms. */
export function withSeparateTerms(scop: Scop): Scop {
  const sums = scop.statements.filter(
    (each) =>
      each.value.kind === "indirectWrite" ||
      (each.value.type.kind === "float" && !each.predicate && !each.ordered && isSoleUpdate(scop, each)),
  );
  const result = sums.reduce(separate, scop);
  return result === scop ? scop : { ...result, statements: renumbered(result.statements) };
}

function separate(scop: Scop, sum: Statement): Scop {
  const terms = sum.value.kind === "indirectWrite" ? operandsOfScatter(scop, sum) : termsOf(sum);
  if (effortOf(terms) < hiddenOperations) return scop;
  const [arrayName, statementName] = [nameSupply(scop.arrays), nameSupply(scop.statements)];
  const subscripts = countersOf(sum).map((_, depth) => counterValue(depth));
  const parts = terms.map(
    (value, at): Statement => ({
      name: statementName(sum.name),
      position: beside(sum, -0.5 / (at + 1)),
      domain: sum.domain,
      write: { array: arrayName("term"), subscripts },
      value,
      origin: sum.origin,
    }),
  );
  const arrays = parts.map(
    ({ write, value: { type } }): ScopArray => ({
      name: write.array,
      rank: subscripts.length,
      cellBytes: "bits" in type ? type.bits / 8 : 0,
      storage: { kind: "temporary", type },
    }),
  );
  const rest = rewriteBody(sum, (node, original) =>
    terms.includes(original) ? readOf(parts[terms.indexOf(original)].write, node) : node,
  );
  return {
    ...scop,
    arrays: [...scop.arrays, ...arrays],
    statements: scop.statements.flatMap((each) => (each === sum ? [...parts, rest] : each)),
  };
}

/** The largest parts of the value that every instance computes without the sum. Shared work would be done twice. */
function termsOf(sum: Statement): Expression[] {
  const needsSum = (root: Expression): boolean =>
    nodesOf(root).some((node) => node.kind === "read" && node.access.array === sum.write.array);
  const certain = certainNodes(sum);
  const reached = new Set(needsSum(sum.value) ? [sum.value] : []);
  const terms: Expression[] = [];
  for (const node of reached) {
    if (needsSum(node) || isFusedTerm(node)) for (const operand of operandsOf(node)) reached.add(operand);
    else if (certain.has(node) && /^(float|double)$/.test(node.type.text) && effortOf([node]) > 0) terms.push(node);
  }
  return terms;
}

/** The largest parts that every instance computes without the scattered arrays. Widening to an address stays behind. */
function operandsOfScatter(scop: Scop, scatter: Statement): Expression[] {
  const scattered = scatteredArraysOf(scop);
  const certain = certainNodes(scatter);
  const reached = new Set([scatter.value, scatter.predicate ?? scatter.value]);
  const terms: Expression[] = [];
  for (const node of reached) {
    const isTerm =
      certain.has(node) &&
      /^(float|double|i32)$/.test(node.type.text) &&
      !isFusedTerm(node) &&
      !arraysReadIn(node).some((array) => scattered.includes(array));
    if (!isTerm) for (const operand of operandsOf(node)) reached.add(operand);
    else if (effortOf([node]) > 0) terms.push(node);
  }
  // Lanes would compute a shared root or quotient once for each term.
  const inner = new Set(nodesOf(...terms.flatMap(operandsOf)));
  const shared = terms.filter((term) => inner.has(term) && nodesOf(term).some(isSlowOperation));
  return terms.filter((term) => !nodesOf(...operandsOf(term)).some((node) => shared.includes(node)));
}

/** The operations that change from one instance to the next. */
function effortOf(roots: readonly Expression[]): number {
  const varies = (root: Expression): boolean => nodesOf(root).some((node) => variablesOfNode(node).some(isCounter));
  return nodesOf(...roots)
    .filter((node) => (node.kind === "operation" || node.kind === "call") && varies(node))
    .reduce((total, node) => total + (isSlowOperation(node) ? hiddenOperations : 1), 0);
}
