import { spend } from "@hedron/polyhedra";
import { type Expression, nodesOf, operandsOf, readsOf, type Statement, sharedDepth } from "@hedron/scop";
import { type Dataflow, regionsOfNodes } from "../dependences/dataflow.ts";
import { byPosition, isTemporary, mapStatements } from "./edits.ts";
import {
  hasEffect,
  isCostly,
  isFixedFrom,
  readOf,
  replaceNodes,
  shapeOf,
  spelledAlike,
  writesEachCellOnce,
} from "./expressions.ts";
import { evaluatedIn, sameValue } from "./same-value.ts";

/** Of the statements that spell a value alike, only the nearest are likely to mean the same. */
const mostTried = 2;

/**
 * Reads a value that an earlier statement has stored, instead of computing it again. An SSA value with several users
 * appears in each of their bodies:
 *
 *     C[i] = t + x;  t = t + x;        becomes        C[i] = t + x;  t = C[i];
 *
 * after which `t` and `C[i]` are never live at the same time, and can share their storage.
 */
export function reuseStoredValues(flow: Dataflow): Dataflow {
  const { statements } = flow.scop;
  const stores = statements.filter(({ predicate, value }) => predicate === undefined && operandsOf(value).length > 0);
  const worthReading = stores.filter((store) => isWorthReading(flow, store));
  return mapStatements(flow, (statement) => {
    spend(worthReading.length);
    const earlier = worthReading.filter(
      (store) => byPosition(store, statement) < 0 && isFixedFrom(sharedDepth(store, statement), store),
    );
    if (earlier.length === 0) return statement;
    const regions = regionsOfNodes(statement);
    const holds = (read: Expression, node: Expression): boolean =>
      (regions.get(node) ?? []).every((region) =>
        sameValue(flow, evaluatedIn(statement, read), evaluatedIn(statement, node), region.intersect(flow.known)),
      );
    return replaceNodes(statement, (node) => {
      spend(earlier.length >> 3);
      const shape = shapeOf(node);
      return earlier
        .filter(({ value }) => shapeOf(value) === shape && spelledAlike(value, node, statement.domain))
        .slice(-mostTried)
        .map(({ write }) => readOf(write, node))
        .find((read) => holds(read, node));
    });
  });
}

/** Cheap arithmetic on memory is better repeated than read from a cell that is reused, which would order the loops. */
function isWorthReading({ scop }: Dataflow, store: Statement): boolean {
  const nodes = nodesOf(store.value);
  const reads = readsOf(store);
  if (nodes.some(hasEffect) || reads.length === 0) return false;
  if (nodes.some(isCostly) || reads.some(({ access }) => isTemporary(scop, access.array))) return true;
  return !isTemporary(scop, store.write.array) && writesEachCellOnce(store);
}
