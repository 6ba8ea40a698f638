/** What a call pays before the new loops start. */
import {
  arrayNamed,
  arraysReadIn,
  countersOf,
  nodesOf,
  raggedTestOf,
  type ScheduleTree,
  type Scop,
  treeNodes,
  tripsOf,
  variablesOfNode,
} from "@hedron/scop";
import { type Use, usesOf } from "../../analysis/storage/layout.ts";
import { memo } from "../../memo.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { machineOf } from "../machine.ts";

/** A pass of the guard over the first `rank` dimensions of an array. */
interface Pass {
  readonly uses: readonly Use[];
  readonly rank: number;
}

interface Guard {
  readonly overlapTests: number;
  readonly rows: readonly Pass[];
  readonly scans: readonly Pass[];
}

const guards = new WeakMap<Scop, Guard>();

export function entryCycles(problem: Problem, tree: ScheduleTree): number {
  const { rates } = machineOf(problem);
  const { overlapTests, rows, scans } = memo(guards, problem.scop, () => guardOf(problem.scop));
  const cells = (passes: readonly Pass[]): number => passes.reduce((sum, pass) => sum + cellsIn(problem, pass), 0);
  const allocates = treeNodes(tree).some(({ kind }) => kind === "pack");
  return (
    rates.guard +
    overlapTests * rates.overlapTest +
    // Rows in no order are sorted.
    cells(rows) * Math.log2(2 + cells(rows)) * rates.testedRow +
    cells(scans) * rates.scannedCell +
    sparseRowsIn(problem) * rates.sparseRow +
    (allocates ? rates.scratch : 0)
  );
}

function guardOf(scop: Scop): Guard {
  const claims = scop.assumptions.flatMap((each) =>
    each.kind === "holds" ? [] : [each.kind === "disjoint" ? each.arrays : [each.array]],
  );
  const rows = [...new Set(claims.flat())].flatMap((name) => {
    const { storage } = arrayNamed(scop, name);
    if (storage.kind !== "memory" || storage.base.kind !== "rows") return [];
    return { uses: usesOf(scop.statements, name), rank: arrayNamed(scop, storage.base.table).rank };
  });
  const scans = scop.inputs
    .flatMap(({ source }) => (source.kind === "scan" ? arraysReadIn(source.value) : []))
    .map((name) => ({ uses: usesOf(scop.statements, name), rank: arrayNamed(scop, name).rank }));
  return { overlapTests: claims.length, rows, scans };
}

function sparseRowsIn({ scop, sizes }: Problem): number {
  const counts = scop.statements.flatMap((statement) => {
    const test = raggedTestOf(statement.predicate);
    if (test === undefined) return [];
    const used = nodesOf(tripsOf(test)).flatMap(variablesOfNode);
    const { spans } = sizes.shapeOf(statement);
    return countersOf(statement).reduce((count, name, d) => count * (used.includes(name) ? spans[d] : 1), 1);
  });
  return Math.max(0, ...counts);
}

/** As many as the statement that touches most has values for those subscripts. */
function cellsIn({ sizes }: Problem, { uses, rank }: Pass): number {
  const counts = uses.map(({ statement, access }) => {
    const { spans } = sizes.shapeOf(statement);
    const ranges = access.subscripts
      .slice(0, rank)
      .map((value) =>
        countersOf(statement).reduce((sum, name, d) => sum + (value.mentions(name) ? spans[d] - 1 : 0), 1),
      );
    return ranges.reduce((a, b) => a * b, 1);
  });
  return Math.max(0, ...counts);
}
