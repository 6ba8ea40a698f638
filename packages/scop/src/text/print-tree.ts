/** The text form of schedule trees. `parse-tree.ts` reads it back. */
import {
  axisNames,
  type BandMember,
  type BufferDimension,
  childrenOf,
  type Placement,
  type ScheduleTree,
  type Spread,
  type TileLowering,
} from "../schedule-tree.ts";
import { printAccess, printFormula, printTest } from "./print-expression.ts";

/** One node to a line, with children indented. */
export function printScheduleTree(tree: ScheduleTree): string {
  return `${treeLines(tree).join("\n")}\n`;
}

function treeLines(tree: ScheduleTree): string[] {
  const [heading, ...details] = nodeLines(tree);
  return [heading, ...[...details, ...childrenOf(tree).flatMap(treeLines)].map((line) => `  ${line}`)];
}

function nodeLines(tree: ScheduleTree): string[] {
  switch (tree.kind) {
    case "leaf":
      return [tree.statement, ...(tree.prefetches ?? []).map((cell) => `prefetch ${printAccess(cell)}`)];
    case "sequence":
    case "launch":
    case "barrier":
      return [tree.kind];
    case "band":
      return [tree.permutable ? "permutable band" : "band", ...tree.members.map(printMember)];
    case "jam":
      return [
        `jam, ${tree.lanes} lanes${printLowering(tree.lowering)}`,
        ...tree.dimensions.map(
          ({ values, size, spread }) =>
            `${size} of ${printPlacement(values)}${spread ? `, ${printSpread(spread)}` : ""}`,
        ),
      ];
    case "pack":
      return [
        `pack ${printAccess(tree.read)} of ${tree.statement} as ${printLayout(tree.layout)}${printLowering(tree.lowering)}`,
      ];
    case "local":
      return [`local ${tree.array} as ${printLayout(tree.layout)}`];
  }
}

function printLowering(lowering: TileLowering = {}): string {
  const { transposes, edgesByPoint, narrowWidths, prefetchesSums, testsForRuns, pairsSteps } = lowering;
  const notes = [
    transposes && `transposes ${transposes.steps} steps or ${transposes.bytes} bytes`,
    edgesByPoint && "edges by point",
    narrowWidths?.length && `narrows to ${narrowWidths.join(" or ")}`,
    prefetchesSums && "prefetches its sums",
    testsForRuns && "tests for runs",
    pairsSteps && "pairs its steps",
  ];
  return notes.flatMap((note) => (note ? `, ${note}` : [])).join("");
}

function printSpread({ axis, threads }: Spread): string {
  return `${threads} to a block along ${axisNames[axis]}`;
}

function printMember(member: BandMember): string {
  const { values, tile, independent, threads, holdsWrite, staysScalar, singleVectors, streamLanes, grid } = member;
  const notes = [
    tile && `tiles ${tile.size} of ${printPlacement(tile.values)}`,
    independent !== undefined && (independent ? "independent" : "serial"),
    threads && `${threads.balance} threads if ${printTest(threads.when)}`,
    holdsWrite && "holds its write",
    staysScalar && "stays scalar",
    singleVectors && "in single vectors",
    streamLanes && `streams in ${streamLanes} lanes`,
    grid && printSpread(grid),
  ];
  return [`for ${printPlacement(values)}`, ...notes.filter(Boolean)].join(", ");
}

function printPlacement(values: Placement): string {
  return `{ ${[...values].map(([statement, value]) => `${statement}: ${value}`).join("; ")} }`;
}

function printLayout(layout: readonly BufferDimension[]): string {
  return layout.map(({ index, extent }) => `[${index} < ${printFormula(extent)}]`).join("") || "one cell";
}
