/**
 * A scalar that is set and used under one condition, as in `if (p) { t = a; … t … }`, seems to keep its old value where
 * the condition fails, and so ties the iterations together. Nothing reads that value, so the first write may as well
 * always happen: `t = p ? a : 0`.
 */
import { arraysReadIn, depthOf, type Expression, raggedTestOf, type Statement, sharedDepth } from "@hedron/scop";
import type { Dataflow } from "../dependences/dataflow.ts";
import { byPosition, isLiveOut, reads, scalarsOf, touches } from "./edits.ts";
import { spelledAlike } from "./expressions.ts";

export function alwaysSetGuardedScalars(start: Dataflow): Dataflow {
  return scalarsOf(start.scop).reduce((flow, scalar) => {
    const { scop } = flow;
    const [first, ...later] = scop.statements.filter((statement) => touches(statement, scalar)).sort(byPosition);
    const { predicate, value } = first;
    if (!predicate || reads(first, scalar) || isLiveOut(scop, scalar) || depthOf(first) === 0) return flow;
    if (!/^(float|double|i\d\d?)$/.test(value.type.text) || value.kind === "indirectWrite") return flow;
    // The test of a loop with bounds from data is what ends that loop.
    if (raggedTestOf(predicate)) return flow;
    if (arraysReadIn(predicate).some((array) => flow.writersOf(array).length > 0)) return flow;
    if (!later.every((other) => runsOnlyAfter(other, first, predicate))) return flow;
    const zero: Expression = { kind: "constant", type: value.type, text: value.type.kind === "float" ? "0.0" : "0" };
    const operands = [predicate, value, zero];
    const always: Statement = {
      ...first,
      predicate: undefined,
      value: { kind: "conditional", type: value.type, operands },
    };
    return flow.with(scop.statements.map((each) => (each === first ? always : each)));
  }, start);
}

/** Whether each instance of the statement that passes its predicate follows one of `first` in the same iteration. */
function runsOnlyAfter(statement: Statement, first: Statement, condition: Expression): boolean {
  const implies = (test: Expression | undefined): boolean =>
    test !== undefined &&
    (spelledAlike(test, condition, statement.domain) ||
      (test.kind === "conditional" && isFalse(test.operands[2]) && implies(test.operands[0])));
  return (
    sharedDepth(first, statement) === depthOf(first) &&
    first.domain.constraints.every((constraint) => statement.domain.implies(constraint)) &&
    implies(statement.predicate)
  );
}

function isFalse(node: Expression): boolean {
  return node.kind === "constant" && node.text === "false";
}
