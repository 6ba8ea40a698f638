/**
 * Divides a region into kernels, and the host's loops around them. A cycle of dependences is either one kernel, with the
 * rows that carry none of them as its grid, or gets a loop on the host, inside which it may fall apart. That loop is a
 * row of its permutable band, or the sum of the rows: a wavefront, after which all the others are parallel.
 */
import { Affine, stepsSpent } from "@hedron/polyhedra";
import { depthOf, type Placement, placementOf, type ScheduleTree, type Statement, sequenceOf } from "@hedron/scop";
import { componentsOf } from "../analysis/dependences/components.ts";
import { type Dependence, dependencesOf } from "../analysis/dependences/dependences.ts";
import { among, insideOf, isCarriedBy } from "../analysis/dependences/distances.ts";
import { freeDirections, placement, sourceLoop } from "../analysis/rows.ts";
import { findBand } from "../planner/search/band.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { cyclesOf, type Kernel, sum, throughputOf, tripsOf, warp } from "./cost.ts";
import { strategies } from "./strategies/table.ts";

export interface Mapping {
  readonly tree: ScheduleTree;
  readonly kernels: readonly Kernel[];
  readonly cycles: number;
}

interface Place {
  readonly outer: readonly Placement[];
  readonly dependences: readonly Dependence[];
}

/** After this many steps, only the first row of each band is tried on the host. */
const stepsOfFullSearch = 300_000;
/** A kernel that runs at this share of the device's rate has nothing to gain from a loop on the host. */
const fullEnough = 0.7;
const mostFusedStatements = 24;
const axes = 3;

export class Mapper {
  private readonly start = stepsSpent();

  /** With `launchCycles` of 0, even the smallest parallel loop gets a grid. */
  constructor(
    private readonly problem: Problem,
    private readonly launchCycles: number,
  ) {}

  map(): Mapping {
    const { scop } = this.problem;
    return this.inSequence(scop.statements, { outer: [], dependences: dependencesOf(scop) });
  }

  /** Neighbours become one kernel where that is predicted to be no slower. */
  private inSequence(statements: readonly Statement[], place: Place): Mapping {
    const parts: Mapping[] = [];
    for (const component of componentsOf(statements, place.dependences)) {
      const own = this.ofCycle(component, within(place, component));
      const last = parts.at(-1);
      const both = last?.tree.kind === "launch" && own.tree.kind === "launch" && last.kernels[0].statements;
      const together = both ? statements.filter((each) => both.includes(each) || component.includes(each)) : [];
      const mayFuse = together.length > 0 && together.length <= mostFusedStatements;
      const fused = mayFuse ? this.asKernel(together, within(place, together), []) : undefined;
      if (last && fused && fused.cycles <= last.cycles + own.cycles) parts[parts.length - 1] = fused;
      else parts.push(own);
    }
    return {
      tree: sequenceOf(parts.map(({ tree }) => tree)),
      kernels: parts.flatMap(({ kernels }) => kernels),
      cycles: sum(parts.map(({ cycles }) => cycles)),
    };
  }

  private ofCycle(statements: readonly Statement[], place: Place): Mapping {
    const { problem } = this;
    const plain = this.asKernel(statements, place, []);
    const isFull = throughputOf(problem, plain.kernels[0]) >= fullEnough * cyclesOf(problem, plain.kernels[0], 0);
    if (place.dependences.length === 0 || (isFull && plain.kernels[0].parallel.length > 1)) return plain;
    const band = findBand({ problem }, statements, place.dependences, place.outer);
    const carrying = band.filter((row) => place.dependences.some((dependence) => isCarriedBy(dependence, row)));
    const wavefront = placement(statements, ({ name }) => Affine.sum(carrying.map((row) => placementOf(row, name))));
    const rows = carrying.length > 1 ? [...carrying, wavefront] : carrying;
    const candidates = [plain, this.asKernel(statements, place, band)];
    for (const [at, values] of rows.entries()) {
      if (at > 0 && stepsSpent() - this.start > stepsOfFullSearch) break;
      const inside = { outer: [...place.outer, values], dependences: insideOf(place.dependences, [values]) };
      const inner = this.inSequence(statements, inside);
      candidates.push({
        ...inner,
        tree: { kind: "band", members: [{ values }], permutable: false, child: inner.tree },
      });
    }
    return cheapest(candidates);
  }

  /** Its grid comes from the rows of `band` and the source's loops. Each of them is tried along x. */
  private asKernel(statements: readonly Statement[], place: Place, band: readonly Placement[]): Mapping {
    const { problem } = this;
    const rows = this.parallelRows(statements, place, band);
    const byLength = rows.toSorted((a, b) => tripsOf(problem, statements, b) - tripsOf(problem, statements, a));
    const long = rows.filter((row) => tripsOf(problem, statements, row) >= warp / 2);
    const grids = (long.length > 0 ? long : rows)
      .toReversed()
      .map((x) => [x, ...byLength.filter((row) => row !== x)].slice(0, axes));
    const mappingsOn = (parallel: readonly Placement[]): Mapping[] =>
      strategies.flatMap((strategy) => {
        const proposal = strategy({ problem, statements, ...place, parallel });
        if (proposal === undefined) return [];
        const kernel = { statements, outer: place.outer, parallel, reuse: proposal.reuse };
        const cycles = cyclesOf(problem, kernel, this.launchCycles);
        return { tree: { kind: "launch", child: proposal.tree }, kernels: [kernel], cycles };
      });
    // A thread's chain of steps may hide the traffic, which still decides between equals.
    const mappings = (grids.length > 0 ? grids : [[]]).flatMap(mappingsOn);
    const traffic = ({ kernels: [kernel] }: Mapping): number => throughputOf(problem, kernel);
    return cheapest(mappings.toSorted((a, b) => traffic(a) - traffic(b)));
  }

  private parallelRows(statements: readonly Statement[], place: Place, band: readonly Placement[]): Placement[] {
    const heaviest = this.problem.sizes.heaviest(statements);
    const loops = Array.from({ length: Math.min(...statements.map(depthOf)) }, (_, at) => sourceLoop(statements, at));
    const freedom = (rows: readonly Placement[]): number => freeDirections(heaviest, [...place.outer, ...rows]).length;
    const rows: Placement[] = [];
    for (const row of [...loops, ...band]) {
      const isNew = freedom([...rows, row]) < freedom(rows);
      if (isNew && !place.dependences.some((dependence) => isCarriedBy(dependence, row))) rows.push(row);
    }
    return rows;
  }
}

function within({ outer, dependences }: Place, statements: readonly Statement[]): Place {
  const names = statements.map(({ name }) => name);
  return { outer, dependences: among(dependences, names) };
}

function cheapest(mappings: readonly Mapping[]): Mapping {
  return mappings.reduce((best, other) => (other.cycles < best.cycles ? other : best));
}
