import { Affine } from "@hedron/polyhedra";
import { affineFormula, type BandMember, type ScheduleTree, type Statement, type Test } from "@hedron/scop";
import { spanOver } from "../analysis/bounds.ts";
import { counterValue } from "../analysis/rows.ts";
import type { ScheduleOptions } from "../planner/options.ts";
import { type Box, type Nest, nestOf } from "../planner/workload/boxes.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { computeCycles } from "./cost/compute.ts";
import { memoryCycles } from "./cost/memory.ts";
import { heaviestBox, shareOut, slowdownBy } from "./cost/sharing.ts";
import { machineOf } from "./machine.ts";

/** The tree with threads on the independent loops where they gain most. */
export function withThreads(
  problem: Problem,
  statements: readonly Statement[],
  tree: ScheduleTree,
  options: ScheduleOptions,
  gainsAnyway: boolean,
): ScheduleTree {
  const root = nestOf(problem, statements, tree);
  const compute = computeCycles(problem, root);
  const slowdown = slowdownBy(memoryCycles(problem, root, compute), compute);
  const always = options.parallelForce || options.processUnprofitable;
  const { teamStart, teamWake } = machineOf(problem).rates;
  const paying = always ? [] : shareOut(problem, root, slowdown).loops;
  const chosen = new Map<BandMember | undefined, BandMember["threads"]>();
  const choose = (nest: Nest, when: Test): void => {
    const isRegular = isEven(problem, nest.boxes) && !nest.children[0].boxes.some(hasFewTrips);
    chosen.set(nest.loop, { when, balance: isRegular ? "stealing" : "dynamic" });
  };
  const fromShare = (nest: Nest, share: number): Test => hasWork(problem, heaviestBox(problem, nest), share);
  if (always) for (const nest of outermostIndependent(root)) choose(nest, alwaysTrue);
  for (const { nest, cycles } of paying) choose(nest, fromShare(nest, Math.min(1, (3 * teamStart) / cycles)));
  // The sizes are a guess, and a version for a small shape may also be the best for long calls.
  for (const nest of gainsAnyway && !always ? topLoopsOf(root) : []) {
    const cycles = computeCycles(problem, nest);
    const mayPay = cycles > compute / 20 && !problem.sizes.isExact(heaviestBox(problem, nest).statement);
    const isTaken = paying.some((other) =>
      other.nest.boxes.some(({ statement }) => nest.boxes.some((box) => box.statement === statement)),
    );
    if (nest.loop?.independent && mayPay && !isTaken) choose(nest, fromShare(nest, teamWake / (cycles * slowdown)));
  }
  const mark = (node: ScheduleTree): ScheduleTree => {
    if (node.kind === "leaf") return node;
    if (node.kind === "sequence") return { ...node, children: node.children.map(mark) };
    if (node.kind !== "band") return { ...node, child: mark(node.child) };
    const members = node.members.map((member) =>
      chosen.has(member) ? { ...member, threads: chosen.get(member) } : member,
    );
    return { ...node, members, child: mark(node.child) };
  };
  return chosen.size > 0 ? mark(tree) : tree;
}

const alwaysTrue: Test = { kind: "all", operands: [] };

function outermostIndependent(nest: Nest): Nest[] {
  if (nest.boxes[0].jam) return [];
  return nest.loop?.independent ? [nest] : nest.children.flatMap(outermostIndependent);
}

/** Those that run once in a call. Further in, the test for a team would slow short calls. */
function topLoopsOf(nest: Nest): Nest[] {
  return nest.loop ? [nest] : nest.children.flatMap(topLoopsOf);
}

/** Few iterations are large ones, of which the last may be cut short. */
function hasFewTrips({ steps }: Box): boolean {
  return (steps.at(-1)?.trips ?? 0) < 32;
}

function isEven({ sizes }: Problem, boxes: readonly Box[]): boolean {
  return boxes.every(({ statement }) => {
    const { instances, spans } = sizes.shapeOf(statement);
    return instances > 0.9 * spans.reduce((volume, span) => volume * span, 1);
  });
}

/** Whether the box, at the real sizes, is at least `fraction` of what it is at the assumed ones. */
function hasWork(problem: Problem, { statement, extents }: Box, fraction: number): Test {
  const spans = extents.flatMap((extent, depth) => {
    const span = extent > 1 ? spanOver(statement, counterValue(depth)) : undefined;
    const limit = affineFormula(Affine.constant(Math.ceil(extent)));
    if (span === undefined) return [];
    return [
      extent < problem.sizes.shapeOf(statement).spans[depth] ? { kind: "min" as const, operands: [span, limit] } : span,
    ];
  });
  const work = { kind: "product", operands: spans } as const;
  return {
    kind: "atMost",
    left: affineFormula(Affine.constant(Math.ceil(problem.sizes.valueOf(work) * fraction))),
    right: work,
  };
}
