import {
  type BandMember,
  childrenOf,
  placementOf,
  type ScheduledScop,
  type ScheduleTree,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { slopesOf } from "../analysis/rows.ts";
import { isPiece } from "./search/splitting.ts";

/** What the schedule does to the source's loops, in a few words. */
export function summarize({ scop, tree }: ScheduledScop): string {
  const paths = new Map<string, ScheduleTree[]>();
  const visit = (node: ScheduleTree, above: readonly ScheduleTree[]): void => {
    if (node.kind === "leaf") paths.set(node.statement, [...above]);
    for (const child of childrenOf(node)) visit(child, [...above, node]);
  };
  visit(tree, []);
  const nodes = [...new Set([...paths.values()].flat())];
  const loopsOf = ({ name }: Statement): BandMember[] =>
    (paths.get(name) ?? []).flatMap((node) => (node.kind === "band" ? node.members : []));
  const rowsOf = (statement: Statement): (readonly number[])[] =>
    loopsOf(statement).flatMap(({ values, tile }) => (tile ? [] : [slopesOf(placementOf(values, statement.name))]));
  const isReordered = (statement: Statement): boolean => {
    const depths = rowsOf(statement)
      .map((slopes) => slopes.findLastIndex(Boolean))
      .filter((depth) => depth >= 0);
    return depths.some((depth, index) => depth < depths[index - 1]);
  };
  const pairs = scop.statements.flatMap((a, index) => scop.statements.slice(index + 1).map((b) => [a, b] as const));
  const sharedNow = (a: Statement, b: Statement): number =>
    loopsOf(a).filter((loop) => loopsOf(b).includes(loop)).length;
  const jams = nodes.filter((node) => node.kind === "jam");
  const tileLoops = (statement: Statement): number => loopsOf(statement).filter(({ tile }) => tile).length;
  const jamDimensions = ({ name }: Statement): number =>
    paths.get(name)?.find((node) => node.kind === "jam")?.dimensions.length ?? 0;
  const packs = nodes.filter((node) => node.kind === "pack").length;
  const contracted = nodes.filter((node) => node.kind === "local" && scop.privateArrays?.includes(node.array)).length;

  const steps = [
    scop.statements.some(isPiece) && "split",
    pairs.some(([a, b]) => sharedDepth(a, b) > 0 && sharedNow(a, b) === 0) && "distributed",
    pairs.some(([a, b]) => sharedDepth(a, b) === 0 && sharedNow(a, b) > 0) && "fused",
    scop.statements.some(isReordered) && "interchanged",
    scop.statements.some((statement) => rowsOf(statement).some((slopes) => slopes.filter(Boolean).length > 1)) &&
      "skewed",
    scop.statements.some((statement) => tileLoops(statement) > jamDimensions(statement)) && "tiled",
    scop.statements.some(({ keptLoops }) => keptLoops) && "blocked through buffers",
    ...new Set(
      jams.map(({ dimensions, lanes }) => {
        const shape = dimensions.map(({ size }) => size).join("x");
        return lanes > 1 ? `vectorized in a register tile of ${shape}` : `interleaved ${shape} iterations`;
      }),
    ),
    contracted > 0 && `shrank ${contracted} temporary ${contracted === 1 ? "array" : "arrays"}`,
    packs > 0 && `packed ${packs} ${packs === 1 ? "operand" : "operands"}`,
    scop.statements.some((statement) => loopsOf(statement).some(({ threads }) => threads)) && "threaded",
  ];
  const plain = scop.arrays.some(({ isObscure }) => isObscure) ? "rewritten with plain subscripts" : "regenerated";
  return steps.filter(Boolean).join(", ") || `${plain} in the original order`;
}
