/** Plans a region for a device. */

import { withinSteps } from "@hedron/polyhedra";
import {
  blockOf,
  depthOf,
  gridOf,
  isAlwaysBelow,
  type Offload,
  type ScheduleTree,
  type Scop,
  type Statement,
  type Target,
  treeNodes,
} from "@hedron/scop";
import { unlessCostly } from "../analysis/normalize/edits.ts";
import { splitAtPivots } from "../analysis/pivot-splits.ts";
import { readsOnlyOwnValues } from "../analysis/storage/contraction.ts";
import { UnboundedTemporary, withStorage } from "../analysis/storage/layout.ts";
import { privatizeScratch } from "../analysis/storage/privatize.ts";
import { measuresOf } from "../planner/selection/measures.ts";
import { Problem } from "../planner/workload/problem.ts";
import { Workload } from "../planner/workload/workload.ts";
import { obstacleIn } from "./admission.ts";
import { deviceCosts, mostBytesFor } from "./contest.ts";
import { rates } from "./cost.ts";
import { Mapper, type Mapping } from "./mapping.ts";

export interface OffloadOptions {
  /** Any parallel loop goes to the device, at any size. */
  readonly isForced?: boolean;
  readonly keepsEveryStore?: boolean;
}

export type OffloadOutcome =
  | { readonly kind: "planned"; readonly offload: Offload; costs(): ReturnType<typeof deviceCosts> }
  /** With `hasFitParts`, one of the region's adjacent nests has no such obstacle. */
  | {
      readonly kind: "declined";
      readonly reason: string;
      readonly culprit?: Statement;
      readonly hasFitParts?: boolean;
    };

/** Fewer instances take less time than one launch. */
const leastWork = 10_000;
const mostSteps = 1_000_000;

/** The model must be normalized. */
export function planOffload(scop: Scop, target: Target, options: OffloadOptions = {}): OffloadOutcome {
  const obstacles = new Map(scop.statements.map((statement) => [statement, obstacleIn(statement, scop, target)]));
  const [culprit, reason] = [...obstacles].find(([, obstacle]) => obstacle) ?? [];
  const isInFitNest = ({ position }: Statement): boolean =>
    scop.statements.every((other) => other.position[0] !== position[0] || !obstacles.get(other));
  if (reason)
    return {
      ...declined(reason),
      culprit,
      hasFitParts: scop.statements.some((each) => depthOf(each) > 1 && isInFitNest(each)),
    };
  if (scop.statements.length === 0) return declined("the loops compute nothing");
  try {
    return withinSteps(mostSteps, () => plan(scop, target, options)) ?? declined("the search takes too many steps");
  } catch (error) {
    if (error instanceof UnboundedTemporary) return declined("a temporary would need storage of unknown size");
    throw error;
  }
}

function declined(reason: string): Extract<OffloadOutcome, { kind: "declined" }> {
  return { kind: "declined", reason };
}

function plan(source: Scop, target: Target, { isForced, keepsEveryStore }: OffloadOptions): OffloadOutcome {
  const { large } = new Workload(source);
  const { work, lengths } = measuresOf(source, large);
  if (!isForced && isAlwaysBelow(work, leastWork)) return declined("the loops are too short");
  const spellings = [...new Set([source, privatizeScratch(source, keepsEveryStore), splitAtPivots(source)])];
  const best = (launchCycles: number): (Mapping & { problem: Problem }) | undefined =>
    spellings
      .map((scop) => new Problem(scop, large, target, false))
      .map((problem) => ({ problem, ...new Mapper(problem, launchCycles).map() }))
      .filter(({ problem, kernels }) => {
        const heaviest = large.heaviest(problem.scop.statements);
        return kernels.some(
          ({ parallel, statements }) => parallel.length > 0 && (isForced || statements.includes(heaviest)),
        );
      })
      .sort((a, b) => a.cycles - b.cycles)[0];
  const mapping = best(rates.launch) ?? best(0);
  if (mapping === undefined) return declined("its main statement has no parallel loop");

  const { problem, kernels } = mapping;
  const { scop } = problem;
  const tree = withStorage(scop, mapping.tree);
  const overwritten = scop.arrays
    .filter(
      ({ name, storage }) => storage.kind === "memory" && scop.statements.some(({ write }) => write.array === name),
    )
    .map(({ name }) => name)
    .filter((name) => unlessCostly(() => readsOnlyOwnValues(scop, name), false));
  const limits = isForced ? { leastWork: 0 } : { leastWork, mostBytes: mostBytesFor(problem, work) };
  return {
    kind: "planned",
    offload: { scop, tree, summary: summaryOf(tree), overwritten, work, lengths, ...limits },
    costs: () => deviceCosts(problem, kernels, work, overwritten),
  };
}

function summaryOf(tree: ScheduleTree): string {
  const nodes = treeNodes(tree);
  const launches = nodes.filter((node) => node.kind === "launch");
  const blocks = launches.filter((launch) => gridOf(launch).length > 0).map(blockOf);
  const shapes = new Set(blocks.map((block) => block.slice(0, block.findLastIndex((n) => n > 1) + 1 || 1).join("x")));
  const staged = nodes.filter(({ kind }) => kind === "pack").length;
  return [
    `${launches.length} kernel${launches.length === 1 ? "" : "s"} in blocks of ${[...shapes].join(" or ")} threads`,
    ...(staged > 0 ? [`${staged} operands in shared memory`] : []),
  ].join(" and ");
}
