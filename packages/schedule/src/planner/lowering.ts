/** From an order to a tree that code can be generated from. */
import type { Version } from "@hedron/scop";
import { dependencesOf } from "../analysis/dependences/dependences.ts";
import { markPermutable } from "../analysis/dependences/permutability.ts";
import { contractPrivateArrays } from "../analysis/storage/contraction.ts";
import { UnboundedTemporary, withStorage } from "../analysis/storage/layout.ts";
import type { Backend } from "./backend.ts";
import type { ScheduleOptions } from "./options.ts";
import type { Order } from "./orders.ts";
import { assertPartition } from "./search/splitting.ts";
import { summarize } from "./summary.ts";

/** Adds storage and details. Nothing if a temporary would need storage of unknown size. */
export function versionOf(backend: Backend, order: Order, name: string, options: ScheduleOptions): Version | undefined {
  const { problem, statements } = order;
  assertPartition(problem.scop.statements, statements);
  const split = { ...problem.scop, statements };
  const mayContract = problem.target.hasScratchMemory && !options.keepsEveryStore;
  const scop = mayContract ? contractPrivateArrays(problem.scop, split, order.tree) : split;
  try {
    const stored = withStorage(scop, backend.withDetails(problem, scop, order.tree, options));
    const tree = markPermutable(stored, dependencesOf(scop));
    return { name, scop, tree, summary: summarize({ scop, tree }) };
  } catch (error) {
    if (error instanceof UnboundedTemporary) return undefined;
    throw error;
  }
}
