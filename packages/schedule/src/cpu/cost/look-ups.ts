/** How the lanes of a read at an address from data lie. */
import {
  addressSumOf,
  type Expression,
  type IndirectRead,
  nodesOf,
  type Statement,
  subscriptFromTable,
} from "@hedron/scop";
import { bodyOf } from "../../analysis/accesses.ts";
import { slopesOf } from "../../analysis/rows.ts";
import { type Direction, dot, moves } from "../../planner/workload/directions.ts";
import type { Problem } from "../../planner/workload/problem.ts";

/** A table of neighbours names adjacent cells except at the borders, and one of random places never does. */
export type Spread = "adjacent" | "from a table" | "apart";

export function lookUpsIn(statement: Statement): IndirectRead[] {
  return bodyOf(statement).filter((node) => node.kind === "indirectRead");
}

export function addressGlueOf(statement: Statement): ReadonlySet<Expression> {
  return new Set(lookUpsIn(statement).flatMap((read) => addressSumOf(read).glue));
}

export function spreadOf(problem: Problem, read: IndirectRead, direction: Direction): Spread {
  const { affine, others } = addressSumOf(read);
  const { cellBytes } = problem.array(read.array);
  const changes = (node: Expression): boolean =>
    node.kind === "read"
      ? moves(node.access, direction)
      : node.kind === "index" && dot(slopesOf(node.value), direction) !== 0;
  const [term, ...further] = others.filter((each) => nodesOf(each).some(changes));
  const step = dot(slopesOf(affine), direction);
  if (term === undefined) return step === cellBytes ? "adjacent" : "apart";
  const subscript = step === 0 && further.length === 0 ? subscriptFromTable(term, BigInt(cellBytes)) : undefined;
  return subscript && subscript.access.subscripts.length === 1 ? "from a table" : "apart";
}
