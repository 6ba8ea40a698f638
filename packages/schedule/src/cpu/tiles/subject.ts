/** One statement in a band, as the strategies for single statements see it. */
import type { BandMember, Placement, ScheduleTree, Statement } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { followsSkews, freeDirections } from "../../analysis/rows.ts";
import { findBand } from "../../planner/search/band.ts";
import {
  enter,
  fixedRows,
  type Group,
  loopIn,
  type Node,
  type Place,
  type Search,
  under,
} from "../../planner/search/candidate.ts";
import { isAlone, oncePerGroup } from "../../planner/search/groups.ts";
import { isNegligible } from "../../planner/search/relevance.ts";
import { moves } from "../../planner/workload/directions.ts";
import { counterAlong } from "./cache-tiles.ts";
import type { Subject } from "./register-tiles.ts";

/** Nothing for a group of several statements, or if the loops that the band leaves have no order. */
export const subjectOf: (group: Group) => Subject | undefined = oncePerGroup(({ search, place, statements, band }) => {
  const [statement] = statements;
  const rest = statements.length === 1 ? restOf(search, place, statement, band) : undefined;
  return rest && { search, place, statement, band, rest };
});

/** The rows to try innermost in the band. Above further loops that is only the row of a sum, or none. */
export function innerRowsOf({ statement, band, rest }: Subject): (Placement | undefined)[] {
  if (rest.length === 0) return band.toReversed();
  return [band.findLast((row) => !moves(statement.write, counterAlong(statement, row).direction))];
}

/** A statement that only fills memory is for LLVM, which can merge its loops into one call of memset. */
export function isWorthTiling(group: Group): boolean {
  const { search, statements } = group;
  return isAlone(group) && !isNegligible(search, statements) && accessesOf(statements[0]).length > 1;
}

export function leafUnder(statement: Statement, nodes: readonly Node[]): ScheduleTree {
  return under(nodes, { kind: "leaf", statement: statement.name }, [statement]);
}

/** Plain loops over what the band leaves free. Nothing, if no rows are found for it. */
function restOf(
  search: Search,
  outer: Place,
  statement: Statement,
  band: readonly Placement[],
): BandMember[] | undefined {
  const rest: BandMember[] = [];
  let place = enter(
    outer,
    band.map((values) => ({ values })),
  );
  while (freeDirections(statement, fixedRows(place)).length > 0) {
    const [row] = findBand(search, [statement], place.dependences, fixedRows(place));
    if (row === undefined) return undefined;
    rest.push(loopIn(place, row));
    place = enter(place, rest.slice(-1));
  }
  return rest;
}

/** Loops over the rows that `taken` leaves, to go outside it: in the band's order, and with the longest strides outermost. */
export function outerOrders({ search, place, statement, band }: Subject, taken: readonly Placement[]): BandMember[][] {
  const rows = band.filter((row) => !taken.includes(row));
  const reach = (row: Placement): number =>
    accessesOf(statement).reduce(
      (sum, access) => sum + search.problem.stepBytes(access, counterAlong(statement, row).direction),
      0,
    );
  const byStride = rows.toSorted((a, b) => reach(b) - reach(a));
  const isBandOrder = (order: readonly Placement[]): boolean => order.every((row, d) => row === band[d]);
  return (byStride.every((row, d) => row === rows[d]) ? [rows] : [rows, byStride])
    .filter(
      (order) => isBandOrder([...order, ...taken]) || followsSkews(statement, fixedRows(place), [...order, ...taken]),
    )
    .map((order) => order.map((values) => ({ values })));
}
