import { Affine } from "@hedron/polyhedra";
import { affineFormula, type BandMember, type ScheduleTree, type Statement, type Test } from "@hedron/scop";
import { spanOver } from "./bounds.ts";
import { computeCycles } from "./cost/compute.ts";
import { memoryCycles } from "./cost/memory.ts";
import type { CostModel } from "./cost/model.ts";
import { type Box, type Nest, nestOf } from "./cost/nest.ts";
import { heaviestBox, shareOut, slowdownBy, teamCycles } from "./cost/sharing.ts";
import type { ScheduleOptions } from "./options.ts";
import { counterValue } from "./rows.ts";

/** The tree with threads on the independent loops where they gain most. */
export function withThreads(
  model: CostModel,
  statements: readonly Statement[],
  tree: ScheduleTree,
  options: ScheduleOptions,
): ScheduleTree {
  const root = nestOf(model, statements, tree);
  const slowdown = slowdownBy(memoryCycles(model, root), computeCycles(model, root));
  const always = options.parallelForce || options.processUnprofitable;
  const loops = always
    ? outermostIndependent(root).map((nest) => ({ nest, cycles: 0 }))
    : shareOut(model, root, slowdown).loops;
  const chosen = new Map(
    loops.map(({ nest, cycles }): [BandMember | undefined, BandMember["threads"]] => [
      nest.loop,
      {
        when: always
          ? alwaysTrue
          : hasWork(model, heaviestBox(model, nest), (3 * teamCycles) / Math.max(cycles, 3 * teamCycles)),
        balance: isEven(model, nest.boxes) && !nest.children[0].boxes.some(hasFewTrips) ? "static" : "dynamic",
      },
    ]),
  );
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

/** Few iterations are large ones, of which the last may be cut short. */
function hasFewTrips({ steps }: Box): boolean {
  return (steps.at(-1)?.trips ?? 0) < 32;
}

function isEven({ sizes }: CostModel, boxes: readonly Box[]): boolean {
  return boxes.every(({ statement }) => {
    const { instances, spans } = sizes.shapeOf(statement);
    return instances > 0.9 * spans.reduce((volume, span) => volume * span, 1);
  });
}

/** Whether the box, at the real sizes, is at least `fraction` of what it is at the assumed ones. */
function hasWork(model: CostModel, { statement, extents }: Box, fraction: number): Test {
  const spans = extents.flatMap((extent, depth) => {
    const span = extent > 1 ? spanOver(statement, counterValue(depth)) : undefined;
    const limit = affineFormula(Affine.constant(Math.ceil(extent)));
    if (span === undefined) return [];
    return [
      extent < model.sizes.shapeOf(statement).spans[depth] ? { kind: "min" as const, operands: [span, limit] } : span,
    ];
  });
  const work = { kind: "product", operands: spans } as const;
  return {
    kind: "atMost",
    left: affineFormula(Affine.constant(Math.ceil(model.sizes.valueOf(work) * fraction))),
    right: work,
  };
}
