/** The shapes besides the large one that may deserve a version of their own. */
import { depthOf, type ScheduleTree, statementsOf, treeNodes } from "@hedron/scop";
import { bodyOf } from "../../analysis/accesses.ts";
import { hasBlocks, type Order } from "../orders.ts";
import type { Sizes } from "../workload/sizes.ts";
import type { Forecaster } from "./forecaster.ts";

export type ShapeName = "small" | "skinny";

/** The side of a small nest of two loops or fewer, three, and more. */
const smallSides = [40, 20, 10];
const [thinLength, longBesideThin] = [3, 256];

/** A shape is planned for only if a unit of work takes this many times as long there as at large sizes. */
const leastShortfall = 2;
/** Its version is kept only if it gains this much over the others, in the geometric mean of all probes. */
const leastMeanGain = 1.12;
/** Copies to the buffers of blocks pay only over many steps. Calls with few are a small share of the probes, but common. */
const leastMeanGainOverCopies = 1.03;
/** The code of all further versions, in nodes of expressions after unrolling. */
const mostExtraNodes = 160;

/** Of the skinny shapes, this is the one that the orders serve worst. */
export function sizesFor(shape: ShapeName, forecaster: Forecaster, orders: readonly Order[]): Sizes | undefined {
  const { workload, original } = forecaster;
  const { dimensions } = workload;
  if (shape === "small") {
    const depth = Math.max(...original.statements.map(depthOf));
    const side = smallSides[Math.min(smallSides.length - 1, Math.max(0, depth - 2))];
    return dimensions.length > 0 ? workload.at(dimensions.map(({ typical }) => Math.min(typical, side))) : undefined;
  }
  const skinny = dimensions.map((_, thin) =>
    workload.at(dimensions.map(({ typical }, d) => (d === thin ? thinLength : Math.min(typical, longBesideThin)))),
  );
  const byShortfall = skinny.toSorted(
    (a, b) => shortfallAt(b, forecaster, orders) - shortfallAt(a, forecaster, orders),
  );
  return dimensions.length > 1 ? byShortfall[0] : undefined;
}

function leastCycles(sizes: Sizes, forecaster: Forecaster, orders: readonly Order[]): number {
  return Math.min(...[forecaster.original, ...orders].map((order) => forecaster.cyclesOf(order, sizes)));
}

/** How many times as long a unit of work takes as at large sizes. */
export function shortfallAt(sizes: Sizes, forecaster: Forecaster, orders: readonly Order[]): number {
  const rateAt = (at: Sizes): number => leastCycles(at, forecaster, orders) / forecaster.workAt(at);
  return rateAt(sizes) / rateAt(forecaster.workload.large);
}

export function isIllServed(sizes: Sizes, forecaster: Forecaster, orders: readonly Order[]): boolean {
  return shortfallAt(sizes, forecaster, orders) >= leastShortfall;
}

export function isWorthItsCode(order: Order, forecaster: Forecaster, orders: readonly Order[]): boolean {
  const nodes = [...orders.slice(1), order].reduce((sum, each) => sum + unrolledNodes(each), 0);
  if (nodes > mostExtraNodes) return false;
  const meanGain = (probes: readonly Sizes[]): number =>
    probes
      .map((sizes) => Math.max(0, Math.log(leastCycles(sizes, forecaster, orders) / forecaster.cyclesOf(order, sizes))))
      .reduce((a, b) => a + b) / probes.length;
  if (hasBlocks(orders[0])) return meanGain(forecaster.probes) >= Math.log(leastMeanGainOverCopies);
  // A quarter of the probes is enough to turn most orders down.
  const [few, needed] = [forecaster.probes.filter((_, at) => at % 4 === 0), Math.log(leastMeanGain)];
  return meanGain(few) >= needed / 3 && meanGain(forecaster.probes) >= needed;
}

function unrolledNodes({ statements, tree }: Order): number {
  const jams = treeNodes(tree).filter((node) => node.kind === "jam");
  const copiesUnder = (jam: Extract<ScheduleTree, { kind: "jam" }> | undefined): number =>
    jam ? jam.dimensions.reduce((points, { size }) => points * size, 1) / jam.lanes : 1;
  return statements.reduce(
    (sum, each) => sum + bodyOf(each).length * copiesUnder(jams.find((jam) => statementsOf(jam).includes(each.name))),
    0,
  );
}
