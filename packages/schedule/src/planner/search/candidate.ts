import {
  type BandMember,
  type Jam,
  type Placement,
  placementOf,
  type ScheduleTree,
  type Statement,
  statementsOf,
} from "@hedron/scop";
import type { Dependence } from "../../analysis/dependences/dependences.ts";
import { among, insideOf, isCarriedBy } from "../../analysis/dependences/distances.ts";
import { identityOf } from "../../memo.ts";
import type { CostModel, Estimate } from "../estimate.ts";
import type { ScheduleOptions } from "../options.ts";
import type { Problem } from "../workload/problem.ts";
import { hasForm } from "./alternatives.ts";
import { inherited } from "./splitting.ts";

/** What stays the same during the search for one region's schedule. */
export interface Search {
  readonly problem: Problem;
  readonly options: ScheduleOptions;
  readonly estimate: CostModel;
  readonly strategies: readonly Strategy[];
  /** Cycles for one instance of each statement in the source's order. */
  readonly rates: ReadonlyMap<Statement, number>;
  /** Statements that take fewer cycles than this cannot matter, and get a plain order. */
  readonly negligible: number;
  /** How many more times a statement may be planned before each group of several gets its first legal order. */
  effort: number;
  /** For each statement of a long loop body, the first one of that body. */
  readonly longBodies: ReadonlyMap<Statement, Statement>;
  readonly candidates: Map<string, Candidate | undefined>;
  /** The forms of earlier winners, when a runner-up is sought. */
  readonly ruledOut: ReadonlySet<string>;
}

/** Statements that are to share their next loop, and a permutable band of rows for them. */
export interface Group {
  readonly search: Search;
  readonly place: Place;
  readonly statements: readonly Statement[];
  readonly band: readonly Placement[];
}

/** One way to use a band. A target lists its strategies, the plainest first. */
export interface Strategy {
  /** `earlier` are the candidates of the strategies before this one. */
  applies(group: Group, earlier: readonly Candidate[]): boolean;
  propose(group: Group): readonly (Candidate | undefined)[];
  /** Where it applies, the strategies after it are not tried. */
  readonly isLast?: boolean;
}

export type RegisterTile = Omit<Jam, "child">;
export type Node = BandMember | RegisterTile;

/** A place in the tree under construction: the nodes above it, and what they leave to be ordered. */
export interface Place {
  readonly above: readonly Node[];
  readonly dependences: readonly Dependence[];
  /** Splitting, tiling and fusion of several statements were weighed further out, and are not tried again. */
  readonly isSettled?: boolean;
}

/** A subtree, and the time of its statements in their scope. Splitting makes them differ from those asked for. */
export class Candidate implements Estimate {
  private known: Estimate | undefined;

  /** Many plans are only parts of others and have no rival, so `weigh` is not called until the time is asked for. */
  constructor(
    readonly tree: ScheduleTree,
    readonly statements: readonly Statement[],
    private readonly weigh: () => Estimate,
  ) {}

  private get estimate(): Estimate {
    this.known ??= this.weigh();
    return this.known;
  }

  get cycles(): number {
    return this.estimate.cycles;
  }

  get memory(): number {
    return this.estimate.memory;
  }

  get compute(): number {
    return this.estimate.compute;
  }

  /** Another tree that counts as equally fast. */
  withTree(tree: ScheduleTree): Candidate {
    return new Candidate(tree, this.statements, () => this.estimate);
  }

  /** The plan with the innermost nodes of its scope made part of it. */
  inside(nodes: readonly Node[]): Candidate {
    return this.withTree(under(nodes, this.tree, this.statements));
  }
}

export function isJam(node: Node): node is RegisterTile {
  return "lanes" in node;
}

export function isJammed({ above }: Place): boolean {
  return above.some(isJam);
}

export function isTiled({ above }: Place): boolean {
  return above.some((node) => !isJam(node) && node.tile);
}

export function usesTemporaries({ problem }: Search, statements: readonly Statement[]): boolean {
  return statements.some(({ write }) => write.subscripts.length > 0 && problem.array(write.array).temporaryUses);
}

/** The rows that have one value at each instance that runs here together. */
export function fixedRows({ above }: Place): Placement[] {
  return above.flatMap((node) =>
    isJam(node) ? node.dimensions.map(({ values }) => values) : node.tile ? [] : [node.values],
  );
}

export function placeKey({ above }: Place, statements: readonly Statement[]): string {
  const rowKey = (row: Placement): string =>
    statements.map((statement) => placementOf(inherited(row, [statement]), statement.name).key).join();
  const nodeKey = (node: Node): string => (isJam(node) ? `jam ${node.lanes}` : rowKey(node.values));
  // Splits along different rows give their pieces the same names.
  return [statements.map(identityOf).join(), ...above.map(nodeKey)].join("|");
}

/** A loop over the row, directly in the scope. */
export function loopIn({ dependences }: Place, values: Placement): BandMember {
  return { values, independent: !dependences.some((dependence) => isCarriedBy(dependence, values)) };
}

/** Inside the nodes. Tiles keep all dependences, which errs on the safe side and spares the arithmetic of floors. */
export function enter(place: Place, nodes: readonly Node[]): Place {
  const rows = nodes.flatMap((node) => (isJam(node) || node.tile ? [] : [node.values]));
  return { ...place, above: [...place.above, ...nodes], dependences: insideOf(place.dependences, rows) };
}

/** The tree under the nodes, outermost first. */
export function under(nodes: readonly Node[], tree: ScheduleTree, statements: readonly Statement[]): ScheduleTree {
  return nodes.reduceRight((child, node): ScheduleTree => {
    if (isJam(node)) {
      const dimensions = node.dimensions.map(({ values, size }) => ({ values: inherited(values, statements), size }));
      return { ...node, dimensions, child };
    }
    const tile = node.tile && { ...node.tile, values: inherited(node.tile.values, statements) };
    return {
      kind: "band",
      members: [{ ...node, values: inherited(node.values, statements), tile }],
      permutable: false,
      child,
    };
  }, tree);
}

export function candidateOf(
  search: Search,
  place: Place,
  unmarked: ScheduleTree,
  statements: readonly Statement[],
): Candidate {
  const tree = search.problem.hasThreads ? markOuterLoops(unmarked, place.dependences) : unmarked;
  search.effort -= statements.length;
  return new Candidate(tree, statements, () => {
    const whole = under(place.above, tree, statements);
    const { cycles, memory, compute } = search.estimate(search.problem, statements, whole);
    const handicap = hasForm(search.problem, statements, whole, search.ruledOut) ? 1000 : 1;
    return { cycles: cycles * handicap, memory: memory * handicap, compute };
  });
}

/** Nodes with the model's own sizes, and the same with those sizes scaled as the user asks. */
export interface Sizing {
  readonly weighed: readonly Node[];
  readonly used: readonly Node[];
}

/** The nodes around a plan. They are ranked at the model's own sizes, or another choice would undo the scaling. */
export function sizedAround(
  search: Search,
  place: Place,
  { weighed, used }: Sizing,
  { tree, statements }: Candidate,
): Candidate {
  const candidate = candidateOf(search, place, under(weighed, tree, statements), statements);
  return used === weighed
    ? candidate
    : candidate.withTree(candidateOf(search, place, under(used, tree, statements), statements).tree);
}

export function sizing(scale: number | undefined, nodesAt: (scale: number) => readonly Node[]): Sizing {
  const weighed = nodesAt(1);
  return { weighed, used: scale === undefined ? weighed : nodesAt(scale) };
}

/**
 * Says of the loops at the top that do not yet say so whether they are independent; a tile loop is if its row is.
 * `isWhole` goes on to all loops outside register tiles.
 */
export function markOuterLoops(tree: ScheduleTree, dependences: readonly Dependence[], isWhole = false): ScheduleTree {
  if (tree.kind === "pack") return { ...tree, child: markOuterLoops(tree.child, dependences, isWhole) };
  if (tree.kind === "sequence" && isWhole) {
    const children = tree.children.map((child) => markOuterLoops(child, among(dependences, statementsOf(child)), true));
    return { ...tree, children };
  }
  if (tree.kind !== "band") return tree;
  const [member] = tree.members;
  if (dependences.some(({ source, target }) => !member.values.has(source.name) || !member.values.has(target.name)))
    return tree;
  const inner = member.tile && !isWhole ? dependences : insideOf(dependences, [member.values]);
  return { ...tree, members: [marked(member, dependences)], child: markOuterLoops(tree.child, inner, isWhole) };
}

export function marked(member: BandMember, dependences: readonly Dependence[]): BandMember {
  const row = member.tile?.values ?? member.values;
  return {
    ...member,
    independent: member.independent ?? !dependences.some((dependence) => isCarriedBy(dependence, row)),
  };
}

/** The model is not exact, so a later candidate, which is the more elaborate one, must win by this factor. */
const clearGain = 1.03;

export function best<T extends Candidate>(candidates: Iterable<T | undefined>): T | undefined {
  let winner: T | undefined;
  for (const candidate of candidates)
    if (candidate && (winner === undefined || candidate.cycles * clearGain < winner.cycles)) winner = candidate;
  return winner;
}
