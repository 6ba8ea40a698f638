import { nullSpace } from "@hedron/polyhedra";
import {
  accessKey,
  type BandMember,
  type Jam,
  type Pack,
  placementOf,
  type ScheduleTree,
  type Statement,
  statementsOf,
} from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { slopesOf } from "../../analysis/rows.ts";
import { type Direction, unitDirection } from "./directions.ts";
import type { Problem } from "./problem.ts";
import { hardlyAny } from "./sizes.ts";

// The cost model sees a schedule tree as boxes: one execution of a node covers, for each statement, a range of each counter.

/** A loop, or a dimension of a register tile, as one statement sees it. */
export interface Step {
  readonly slopes: readonly number[];
  /** The counter that it runs through. */
  readonly counter: number;
  readonly trips: number;
  /** The iterations of the row in one trip: above 1 for a loop over tiles. */
  readonly stride: number;
  readonly member: BandMember | undefined;
}

/** One statement during one execution of a node. */
export interface Box {
  readonly statement: Statement;
  readonly extents: readonly number[];
  /** The spans at large sizes. A counter with one value there has no loop in the code. */
  readonly largeSpans: readonly number[];
  /** The loops around the node that move this statement, outermost first. */
  readonly steps: readonly Step[];
  readonly jam: { readonly steps: readonly Step[]; readonly lanes: number } | undefined;
  /** The steps of the loops and of the register tile that give their row one value, and not a tile of values. */
  readonly fixed: readonly Step[];
  /** The keys of the accesses to buffers that are laid out for the tile: packed copies, and its own temporaries. */
  readonly packed: ReadonlySet<string>;
}

export interface Nest {
  readonly boxes: readonly Box[];
  readonly loop: BandMember | undefined;
  readonly pack: Pack | undefined;
  readonly children: readonly Nest[];
  /** The temporaries whose storage each execution of this node can reuse. */
  readonly reusable: ReadonlySet<string>;
}

// Each kind of object is written out with all its fields in one order: V8 copies and reads mixed shapes slowly.

export function nestOf(problem: Problem, statements: readonly Statement[], root: ScheduleTree): Nest {
  const visit = (tree: ScheduleTree, boxes: readonly Box[], reusable: ReadonlySet<string>, first = 0): Nest => {
    switch (tree.kind) {
      case "leaf":
        return { boxes, reusable, loop: undefined, pack: undefined, children: [] };
      case "sequence": {
        const children = tree.children.map((child) => {
          const names = statementsOf(child);
          return visit(
            child,
            boxes.filter(({ statement }) => names.includes(statement.name)),
            reusable,
          );
        });
        return { boxes, reusable, loop: undefined, pack: undefined, children };
      }
      case "band": {
        if (first === tree.members.length) return visit(tree.child, boxes, reusable);
        const loop = tree.members[first];
        const row = loop.tile?.values ?? loop.values;
        const still =
          reusable.size === 0 ? reusable : new Set([...reusable].filter((name) => problem.isPrivateTo(row, name)));
        const inside = boxes.map((box) => enterLoop(box, loop));
        return { boxes, reusable, loop, pack: undefined, children: [visit(tree, inside, still, first + 1)] };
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
        return { boxes, reusable, loop: undefined, pack: tree, children: [visit(tree.child, copied, reusable)] };
      }
      case "local":
      case "launch":
      case "barrier":
        return visit(tree.child, boxes, reusable);
    }
  };
  const arrays = statements.flatMap((statement) => accessesOf(statement).map(({ array }) => array));
  return visit(
    root,
    statements.map((statement) => ({
      statement,
      extents: problem.sizes.shapeOf(statement).spans,
      largeSpans: problem.sizes.large.shapeOf(statement).spans,
      steps: [],
      jam: undefined,
      fixed: [],
      packed: nothingPacked,
    })),
    new Set(arrays.filter((name) => problem.array(name).temporaryUses)),
  );
}

const nothingPacked: ReadonlySet<string> = new Set();

/** Rows are mostly triangular, so a row runs through its innermost counter that no outer row has taken; else -1. */
function counterOf(slopes: readonly number[], spans: readonly number[], fixed: readonly Step[]): number {
  for (let depth = slopes.length - 1; depth >= 0; depth--) {
    let isOpen = slopes[depth] !== 0 && spans[depth] > 1;
    for (let i = 0; isOpen && i < fixed.length; i++) isOpen = fixed[i].counter !== depth;
    if (isOpen) return depth;
  }
  return -1;
}

function enterLoop(box: Box, member: BandMember): Box {
  const { statement, extents, largeSpans, steps, jam, fixed, packed } = box;
  const slopes = slopesOf(placementOf(member.tile?.values ?? member.values, statement.name));
  const counter = counterOf(slopes, largeSpans, fixed);
  if (counter < 0) return box;
  const stride = member.tile?.size ?? 1;
  const step = { slopes, counter, trips: Math.ceil(extents[counter] / stride), stride, member };
  return {
    statement,
    extents: extents.with(counter, extents[counter] / step.trips),
    largeSpans,
    steps: [...steps, step],
    jam,
    fixed: stride === 1 ? [...fixed, step] : fixed,
    packed,
  };
}

function enterJam(box: Box, { dimensions, lanes }: Jam, reusable: ReadonlySet<string>): Box {
  const { statement, extents, largeSpans, steps } = box;
  const own = accessesOf(statement).filter(({ array }) => reusable.has(array));
  const packed = own.length === 0 ? box.packed : new Set([...box.packed, ...own.map(accessKey)]);
  const fixed = steps.filter(({ stride }) => stride === 1);
  const points = dimensions.map(({ values, size }) => {
    const slopes = slopesOf(placementOf(values, statement.name));
    const counter = counterOf(slopes, largeSpans, fixed);
    const step = { slopes: counter < 0 ? [] : slopes, counter, trips: size, stride: 1, member: undefined };
    fixed.push(step);
    return step;
  });
  return { statement, extents, largeSpans, steps, jam: { lanes, steps: points }, fixed, packed };
}

/** The change of the counters in one step, with the other rows of the leaf's box held still. */
export function directionOf({ extents, fixed }: Box, { counter }: Step): Direction {
  const unit = unitDirection(extents.length, counter);
  let isSkewed = false;
  for (let i = 0; i < fixed.length; i++) if (fixed[i].counter !== counter && fixed[i].slopes[counter]) isSkewed = true;
  if (!isSkewed) return unit;
  const others = fixed.filter((step) => step.counter !== counter);
  const matrix = others.map(({ slopes }) => unit.map((_, depth) => BigInt(Math.round(slopes[depth] ?? 0))));
  const free = nullSpace(matrix, unit.length);
  if (free.length !== 1) return unit;
  const direction = free[0].map(Number);
  return direction[counter] < 0 ? direction.map((change) => -change) : direction;
}

/** The range of each counter in the box. A skewed tile slides along one counter as the others advance. */
export function reachOf(problem: Problem, { statement, extents, steps }: Box): readonly number[] {
  let reach = extents;
  for (let i = 0; i < steps.length; i++) {
    const { counter, slopes, stride } = steps[i];
    if (stride === 1) continue;
    let slide = 0;
    for (let depth = 0; depth < slopes.length; depth++)
      if (depth !== counter) slide += Math.abs(slopes[depth]) * (extents[depth] - 1);
    if (slide === 0) continue;
    reach = reach.with(counter, Math.min(problem.sizes.shapeOf(statement).spans[counter], extents[counter] + slide));
  }
  return reach;
}

/** How often the statement's box is run. Below 1 where a triangle fills only part of its box. */
export function executionsOf(problem: Problem, { statement, extents }: Box): number {
  return problem.sizes.shapeOf(statement).instances / extents.reduce((volume, extent) => volume * extent, 1);
}

/** The share of the domain in the box around it. Blocks that the planner has made each count with a box of their own. */
export function fillOf(problem: Problem, { statement }: Box): number {
  const { instances, spans, blocks } = problem.sizes.shapeOf(statement);
  const inside = blocks === undefined ? spans : spans.slice(statement.keptLoops);
  return instances / inside.reduce((volume, span) => volume * span, blocks ?? 1);
}

/** Whether the domain is a triangle, a band or the like. */
export function isSlanted(problem: Problem, box: Box): boolean {
  return fillOf(problem, box) < 0.8 && problem.sizes.shapeOf(box.statement).instances > hardlyAny;
}

/** Whether the points of the leaf's tile run one behind the other along its loop. */
export function isOnDiagonals({ jam, steps }: Box): boolean {
  const slopes = steps.at(-1)?.slopes ?? [];
  return jam?.steps.some((points) => Boolean(slopes[points.counter])) ?? false;
}

/** The same, as scalars. */
export function isWavefront(box: Box): boolean {
  return box.jam?.lanes === 1 && isOnDiagonals(box);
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
