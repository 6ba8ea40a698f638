import { type Access, type Expression, operandsOf, type Statement } from "@hedron/scop";
import { accessesOf, bodyOf } from "../../analysis/accesses.ts";
import { slopesOf } from "../../analysis/rows.ts";
import { memo } from "../../memo.ts";
import { type Direction, dot } from "../../planner/workload/directions.ts";
import type { Rates } from "../rates.ts";
import type { Motion } from "./body.ts";
import { operationCost } from "./operations.ts";

interface Member {
  readonly statement: Statement;
  readonly motion: Pick<Motion, "inner">;
}

const known = new WeakMap<Rates, WeakMap<Statement, Map<string, number>>>();

/**
 * The cycles by which each iteration must follow the one before: the longest chain of operations from a cell
 * that the loop writes to its next value.
 */
export function recurrenceLatency(rates: Rates, loop: readonly Member[]): number {
  const byStatement = memo(known, rates, () => new WeakMap());
  const latencies = memo(byStatement, loop[0].statement, () => new Map());
  const key = loop.map((member) => `${member.statement.name} ${member.motion.inner}`).join();
  return memo(latencies, key, () => timeIterations(rates, loop));
}

/**
 * Whether each cell that the loop both reads and writes in different iterations is read first, by the same statement
 * or an earlier one, as in `v[i] = v[i] + v[i + 1]`. A vector of iterations then keeps that order.
 */
export function readsOnlyAhead(loop: readonly Member[]): boolean {
  return loop.every(({ statement: { write }, motion }, writer) => {
    const steps = write.subscripts.map((value) => dot(slopesOf(value), motion.inner ?? []));
    const isSafe = (access: Access, mayLead: boolean): boolean => {
      if (access.array !== write.array) return true;
      const gaps = access.subscripts.map((value, d) => value.minus(write.subscripts[d]));
      if (gaps.some(({ isConstant }) => !isConstant)) return false;
      const leads = gaps.map(({ constant }, d) => Number(constant) * steps[d]);
      const isOtherRow = gaps.some(({ constant }, d) => steps[d] === 0 && constant !== 0n);
      return isOtherRow || leads.every((lead) => lead === 0 || (mayLead && lead > 0));
    };
    return (
      steps.some(Boolean) &&
      loop.every(({ statement }, user) =>
        accessesOf(statement).every((access, index) => isSafe(access, index > 0 && user <= writer)),
      )
    );
  });
}

function cellAt({ array, subscripts }: Access, direction: Direction, iteration: number): string {
  const along = subscripts.map(
    (value) =>
      `${value.minus(value.constant).key}+${Number(value.constant) + iteration * dot(slopesOf(value), direction)}`,
  );
  return `${array}[${along.join()}]`;
}

/** Runs a few iterations on a machine with unlimited ports. */
function timeIterations(rates: Rates, loop: readonly Member[]): number {
  const ready = new Map<string, number>();
  const finish: number[] = [];
  for (let iteration = 0; iteration < 5; iteration++) {
    for (const { statement, motion } of loop) {
      const times = new Map<Expression, number>();
      for (const node of bodyOf(statement)) {
        const start = Math.max(0, ...operandsOf(node).map((operand) => times.get(operand) ?? 0));
        const latency = node.kind === "operation" || node.kind === "call" ? operationCost(rates, node).latency : 0;
        times.set(
          node,
          node.kind === "read" ? (ready.get(cellAt(node.access, motion.inner ?? [], iteration)) ?? 0) : start + latency,
        );
      }
      const done = Math.max(times.get(statement.value) ?? 0, times.get(statement.predicate ?? statement.value) ?? 0);
      ready.set(cellAt(statement.write, motion.inner ?? [], iteration), done);
    }
    finish.push(Math.max(...ready.values()));
  }
  return (finish[4] - finish[2]) / 2;
}
