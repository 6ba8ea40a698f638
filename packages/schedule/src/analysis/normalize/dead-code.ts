import { IntegerSet } from "@hedron/polyhedra";
import { readsOf, type Statement } from "@hedron/scop";
import type { Dataflow, Fate } from "../dependences/dataflow.ts";
import { arePlainlyApart } from "../dependences/nearest-touch.ts";
import { byPosition, isLiveOut, isTemporary, mapStatements, reads, unlessCostly } from "./edits.ts";
import { hasEffects, readsOwnCell } from "./expressions.ts";

/** Removes the writes of temporaries from which no chain of reads leads to memory, a live-out or an effect. */
export function dropUnreadTemporaries(flow: Dataflow): Dataflow {
  const live = new Set(
    flow.scop.statements.filter((statement) => outlivesRegion(flow, statement) || hasEffects(statement)),
  );
  const read = new Set<string>();
  for (const statement of live) {
    for (const { access } of readsOf(statement)) {
      if (!read.has(access.array)) for (const writer of flow.writersOf(access.array)) live.add(writer);
      read.add(access.array);
    }
  }
  return mapStatements(flow, (statement) => (live.has(statement) ? statement : []));
}

/** Removes the statements none of whose values is ever seen. */
export function dropOverwrittenWrites(flow: Dataflow): Dataflow {
  return mapStatements(flow, (statement) => {
    const mayKill = (other: Statement): boolean =>
      byPosition(statement, other) < 0 && !arePlainlyApart(statement.write, other.write) && !readsOwnCell(other);
    const mayBeDead = !hasEffects(statement) && flow.writersOf(statement.write.array).some(mayKill);
    const isDead = (): boolean => !flow.fates(statement).some((fate) => isSeen(flow, statement, fate));
    return mayBeDead && unlessCostly(isDead, false) ? [] : statement;
  });
}

/**
 * Restricts the chosen statements to the instances whose values are seen, if those are convex. Later statements go
 * first, so that their operands die with them. A recurrence is left whole: it would only lose its last step.
 */
export function dropDeadInstances(start: Dataflow, isChosen: (statement: Statement) => boolean): Dataflow {
  const candidates = start.scop.statements.filter((statement) => isChosen(statement) && !hasEffects(statement));
  return candidates.sort(byPosition).reduceRight((flow, statement) => {
    const fates = flow.fates(statement);
    const seen = fates.filter((fate) => isSeen(flow, statement, fate)).map(({ where }) => where);
    if (seen.length > 0 && (seen.length === fates.length || reads(statement, statement.write.array))) return flow;
    const { pieces } = IntegerSet.of(...seen).coalesce();
    if (pieces.length > 1) return flow;
    const narrowed = pieces.map((piece) => ({
      ...statement,
      domain: statement.domain.intersect(piece.gist(flow.known)).withoutRedundancy(),
    }));
    return mapStatements(flow, (other) => (other === statement ? narrowed : other));
  }, start);
}

function outlivesRegion({ scop }: Dataflow, { write }: Statement): boolean {
  return !isTemporary(scop, write.array) || isLiveOut(scop, write.array);
}

function isSeen(flow: Dataflow, statement: Statement, { kind }: Fate): boolean {
  return kind === "read" || (kind === "final" && outlivesRegion(flow, statement));
}
