import { gcd } from "@hedron/polyhedra";
import type { Access, Statement } from "@hedron/scop";
import type { Dataflow } from "../dependences/dataflow.ts";
import { unlessCostly } from "./edits.ts";
import { hasEffects, operatorKey, readOf, sameCell } from "./expressions.ts";
import { evaluatedIn, sameValue } from "./same-value.ts";

/** Removes the statements that store what their cell already holds, such as `A[i] = A[i]` or a second `A[i] = 0`. */
export function dropRedundantWrites(flow: Dataflow): Dataflow {
  const { scop } = flow;
  const redundant = scop.statements.filter((statement) => isRedundant(flow, statement));
  if (redundant.length === 0) return flow;
  const rest = flow.with(scop.statements.filter((statement) => !redundant.includes(statement)));
  const idle = redundant.filter((statement) => unlessCostly(() => isOnlyWitness(rest, statement), true));
  return idle.length === 0 ? rest : flow.after({ ...rest.scop, idleWrites: [...(scop.idleWrites ?? []), ...idle] });
}

function isRedundant(flow: Dataflow, statement: Statement): boolean {
  const { write, value } = statement;
  if ("operands" in value || value.kind === "piecewise" || hasEffects(statement)) return false;
  const domain = statement.domain.intersect(flow.known);
  if (value.kind === "read" && sameCell(write, value.access, domain)) return true;
  const isRepeated = flow
    .writersOf(write.array)
    .some(
      (other) => other !== statement && operatorKey(other.value) === operatorKey(value) && mayMeet(other.write, write),
    );
  return (
    isRepeated && sameValue(flow, evaluatedIn(statement, readOf(write, value)), evaluatedIn(statement, value), domain)
  );
}

/** False if some subscripts always differ, as 3i and 3j + 1 do. */
function mayMeet(one: Access, other: Access): boolean {
  return one.subscripts.every((value, d) => {
    const grain = gcd(value.content(), other.subscripts[d].content());
    const gap = value.constant - other.subscripts[d].constant;
    return grain === 0n ? gap === 0n : gap % grain === 0n;
  });
}

/**
 * In `t = A[i]; B[i] = 0; A[i] = t` the last write is redundant only if A and B are disjoint. The test of that must
 * still cover the cells of A, even if no remaining statement writes them.
 */
function isOnlyWitness(rest: Dataflow, removed: Statement): boolean {
  const { array } = removed.write;
  const isAssumedAbout = rest.scop.assumptions.some((assumption) =>
    assumption.kind === "disjoint"
      ? assumption.arrays.includes(array)
      : assumption.kind === "oneToOne" && assumption.array === array,
  );
  if (!isAssumedAbout) return false;
  const unwritten = rest.sources(removed, removed.write).filter(({ writer }) => writer === undefined);
  return unwritten.some(({ where }) =>
    rest.fates({ ...removed, domain: where }, "writes").some(({ kind }) => kind === "final"),
  );
}
