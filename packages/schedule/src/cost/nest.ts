import { nullSpace, rank } from "@hedron/polyhedra";
import {
  accessKey,
  type BandMember,
  type Jam,
  type Pack,
  type Placement,
  placementOf,
  type ScheduleTree,
  type Statement,
  statementsOf,
} from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { slopesOf } from "../rows.ts";
import { rowOfCell } from "../storage.ts";
import type { CostModel, Direction } from "./model.ts";

// The cost model sees a schedule tree as boxes: one execution of a node covers, for each statement, a range of each counter.

/** A loop, or a dimension of a register tile, as one statement sees it. */
export interface Step {
  readonly slopes: readonly number[];
  /** The counter that it runs through. */
  readonly counter: number;
  readonly trips: number;
  /** The iterations of the row in one trip: above 1 for a loop over tiles. */
  readonly stride: number;
  readonly member?: BandMember;
}

/** One statement during one execution of a node. */
export interface Box {
  readonly statement: Statement;
  readonly extents: readonly number[];
  /** The loops around the node that move this statement, outermost first. */
  readonly steps: readonly Step[];
  readonly jam?: { readonly steps: readonly Step[]; readonly lanes: number };
  /** The keys of the accesses to buffers that are laid out for the tile: packed copies, and its own temporaries. */
  readonly packed: ReadonlySet<string>;
}

export interface Nest {
  readonly boxes: readonly Box[];
  readonly loop?: BandMember;
  readonly pack?: Pack;
  readonly children: readonly Nest[];
  /** The temporaries whose storage each execution of this node can reuse. */
  readonly reusable: ReadonlySet<string>;
}

export function nestOf(model: CostModel, statements: readonly Statement[], root: ScheduleTree): Nest {
  const visit = (tree: ScheduleTree, boxes: readonly Box[], reusable: ReadonlySet<string>, first = 0): Nest => {
    switch (tree.kind) {
      case "leaf":
        return { boxes, reusable, children: [] };
      case "sequence": {
        const children = tree.children.map((child) => {
          const names = statementsOf(child);
          return visit(
            child,
            boxes.filter(({ statement }) => names.includes(statement.name)),
            reusable,
          );
        });
        return { boxes, reusable, children };
      }
      case "band": {
        if (first === tree.members.length) return visit(tree.child, boxes, reusable);
        const loop = tree.members[first];
        const row = loop.tile?.values ?? loop.values;
        const still = [...reusable].filter((name) => rowOfCell(row, model.array(name).temporaryUses ?? []));
        const inside = boxes.map((box) => enterLoop(box, loop));
        return { boxes, reusable, loop, children: [visit(tree, inside, new Set(still), first + 1)] };
      }
      case "jam":
        return visit(
          tree.child,
          boxes.map((box) => enterJam(box, tree, reusable)),
          reusable,
        );
      case "pack": {
        const copied = boxes.map((box) =>
          box.statement.name === tree.statement
            ? { ...box, packed: new Set([...box.packed, accessKey(tree.read)]) }
            : box,
        );
        return { boxes, reusable, pack: tree, children: [visit(tree.child, copied, reusable)] };
      }
      case "local":
        return visit(tree.child, boxes, reusable);
    }
  };
  const arrays = statements.flatMap((statement) => accessesOf(statement).map(({ array }) => array));
  return visit(
    root,
    statements.map((statement) => ({
      statement,
      extents: model.sizes.shapeOf(statement).spans,
      steps: [],
      packed: new Set(),
    })),
    new Set(arrays.filter((name) => model.array(name).temporaryUses)),
  );
}

function fixedSteps(box: Box): Step[] {
  return [...box.steps.filter(({ stride }) => stride === 1), ...(box.jam?.steps ?? [])];
}

/** Rows are mostly triangular, so a row runs through its innermost counter that no outer row has taken. */
function stepAlong(box: Box, row: Placement, stride: number): Step | undefined {
  const slopes = slopesOf(placementOf(row, box.statement.name));
  const taken = fixedSteps(box).map(({ counter }) => counter);
  const counter = slopes.findLastIndex(
    (slope, depth) => slope !== 0 && !taken.includes(depth) && box.extents[depth] > 1,
  );
  return counter < 0 ? undefined : { slopes, counter, stride, trips: Math.ceil(box.extents[counter] / stride) };
}

function enterLoop(box: Box, member: BandMember): Box {
  const step = stepAlong(box, member.tile?.values ?? member.values, member.tile?.size ?? 1);
  if (step === undefined) return box;
  const extents = box.extents.with(step.counter, box.extents[step.counter] / step.trips);
  return { ...box, extents, steps: [...box.steps, { ...step, member }] };
}

function enterJam(box: Box, { dimensions, lanes }: Jam, reusable: ReadonlySet<string>): Box {
  const steps: Step[] = [];
  const own = accessesOf(box.statement)
    .filter(({ array }) => reusable.has(array))
    .map(accessKey);
  const inner = { ...box, jam: { lanes, steps }, packed: new Set([...box.packed, ...own]) };
  for (const { values, size } of dimensions) {
    steps.push({ ...(stepAlong(inner, values, 1) ?? { slopes: [], counter: -1, stride: 1 }), trips: size });
  }
  return inner;
}

/** The change of the counters in one step, with the other rows of the leaf's box held still. */
export function directionOf(leaf: Box, step: Step): Direction {
  const unit = leaf.extents.map((_, depth) => (depth === step.counter ? 1 : 0));
  const others = fixedSteps(leaf).filter(({ counter }) => counter !== step.counter);
  if (step.counter < 0 || others.every(({ slopes }) => !slopes[step.counter])) return unit;
  const matrix = others.map(({ slopes }) => unit.map((_, depth) => BigInt(Math.round(slopes[depth] ?? 0))));
  if (rank(matrix) !== unit.length - 1) return unit;
  const direction = nullSpace(matrix, unit.length)[0].map(Number);
  return direction[step.counter] < 0 ? direction.map((change) => -change) : direction;
}

/** The range of each counter in the box. A skewed tile slides along one counter as the others advance. */
export function reachOf(model: CostModel, { statement, extents, steps }: Box): readonly number[] {
  let reach = extents;
  for (const { counter, slopes, stride } of steps) {
    const slide = slopes.reduce(
      (sum, slope, depth) => (depth === counter ? sum : sum + Math.abs(slope) * (extents[depth] - 1)),
      0,
    );
    if (stride === 1 || slide === 0) continue;
    reach = reach.with(counter, Math.min(model.sizes.shapeOf(statement).spans[counter], extents[counter] + slide));
  }
  return reach;
}

/** How often the statement's box is run. Below 1 where a triangle fills only part of its box. */
export function executionsOf(model: CostModel, { statement, extents }: Box): number {
  return model.sizes.shapeOf(statement).instances / extents.reduce((volume, extent) => volume * extent, 1);
}

/** Whether the points of the leaf's tile run one behind the other along its loop. */
export function isWavefront({ jam, steps }: Box): boolean {
  const slopes = steps.at(-1)?.slopes ?? [];
  return jam?.lanes === 1 && jam.steps.some((points) => Boolean(slopes[points.counter]));
}

/**
 * Whether the leaf is a tile of one dimension around a loop, which gets prefetches. The points of a wavefront cannot
 * share them, and a request for each costs as much as the point.
 */
export function isPrefetched(box: Box): boolean {
  const { jam, steps } = box;
  return jam?.steps.length === 1 && jam.steps[0].counter >= 0 && steps.at(-1)?.stride === 1 && !isWavefront(box);
}

export function leavesOf(nest: Nest): Nest[] {
  return nest.children.length === 0 ? [nest] : nest.children.flatMap(leavesOf);
}
