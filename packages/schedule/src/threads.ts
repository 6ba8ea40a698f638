import { Affine } from "@hedron/polyhedra";
import { affineFormula, type BandMember, type ScheduleTree, type Statement, type Test } from "@hedron/scop";
import { spanOver } from "./bounds.ts";
import { computeCycles } from "./cost/compute.ts";
import type { CostModel } from "./cost/model.ts";
import { type Box, executionsOf, type Nest, nestOf } from "./cost/nest.ts";
import type { ScheduleOptions } from "./options.ts";
import { counterValue } from "./rows.ts";

/** Starting and joining a team costs some thousands of cycles; a loop must be worth several times that. */
const leastCycles = 40_000;
/** Fewer iterations than this share out badly, so a loop further in is preferred. */
const enoughTrips = 8;

/** The tree with threads on its outermost independent loops that have enough work. */
export function withThreads(
  model: CostModel,
  statements: readonly Statement[],
  tree: ScheduleTree,
  options: ScheduleOptions,
): ScheduleTree {
  const always = options.parallelForce || options.processUnprofitable;
  const choose = (nest: Nest): [BandMember, BandMember["threads"]][] => {
    const main = heaviest(model, nest.boxes);
    if (main.jam) return [];
    const inner = (): [BandMember, BandMember["threads"]][] => nest.children.flatMap(choose);
    if (!nest.loop?.independent) return inner();
    const inside = nest.children[0].boxes.find(({ statement }) => statement === main.statement);
    const trips = inside?.steps.find(({ member }) => member === nest.loop)?.trips ?? 1;
    const cycles = computeCycles(model, nest) / Math.max(1, executionsOf(model, main));
    if (trips < enoughTrips) {
      const further = inner();
      if (further.length > 0 || (trips < 2 && !always)) return further;
    }
    if (cycles < leastCycles && !always) return [];
    const when = always ? alwaysTrue : hasWork(model, main, leastCycles / cycles);
    return [[nest.loop, { when, balance: isEven(model, nest.boxes) && !nest.loop.tile ? "static" : "dynamic" }]];
  };
  const chosen = new Map(choose(nestOf(model, statements, tree)));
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

function heaviest({ sizes }: CostModel, boxes: readonly Box[]): Box {
  return boxes.reduce((a, b) => (sizes.shapeOf(b.statement).instances > sizes.shapeOf(a.statement).instances ? b : a));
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
