/** Follows a region's control flow in topological order, to find for which counters each block and edge runs. */

import { type Block, Loop, type Phi, terminatorOf } from "@hedron/ir";
import { IntegerSet } from "@hedron/polyhedra";
import type { Condition, Symbolic } from "../evolution/symbolic.ts";
import type { ControlFlow, Modelling } from "../modelling.ts";
import type { Node } from "../regions/function-facts.ts";
import { blaming } from "../rejection.ts";
import { assumePassed, assumeRequired } from "./checks.ts";
import { conditionalLoop } from "./conditional-loops.ts";
import type { Check, Edge, Incoming, LoopRange, Reach } from "./edges.ts";
import { rangeOf, startedRange } from "./loop-range.ts";
import { belongsToRaggedLoop } from "./row-guards.ts";

/** A branch that would split a domain further than this is treated like one on data. */
const mostPieces = 6;

export class ControlFlowAnalysis implements ControlFlow {
  readonly checks: Check[] = [];
  private readonly reaches = new Map<Block, Reach>();
  private readonly visited = new Set<Block>();
  private readonly edges = new Map<Block, Edge[]>();
  private readonly firstCounts = new Map<Loop, Symbolic>();
  private readonly ranges = new Map<Loop, LoopRange>();
  /** For each loop that has been entered, the best bound so far on its iterations. */
  private readonly iterations = new Map<Loop, IntegerSet>();

  constructor(private readonly modelling: Modelling) {}

  follow(): void {
    const { head, nodes } = this.modelling.region;
    this.run(head, { domain: IntegerSet.universe });
    this.followLevel(nodes, undefined);
  }

  liveBlocks(): Block[] {
    return this.modelling.region.blocks.filter((block) => this.reaches.has(block));
  }

  isLive(block: Block): boolean {
    return this.reaches.has(block);
  }

  hasVisited(block: Block): boolean {
    return this.visited.has(block);
  }

  reachOf(block: Block): Reach {
    return this.reaches.get(block) ?? { domain: IntegerSet.empty };
  }

  around(block: Block): IntegerSet {
    const { region } = this.modelling;
    const known = this.reaches.get(block)?.domain;
    if (known) return known;
    const bounds = region.loopsAround(region.loopOf(block)).map((loop) => this.iterations.get(loop));
    return bounds.findLast((bound) => bound) ?? IntegerSet.universe;
  }

  firstCountOf(loop: Loop): Symbolic | undefined {
    return this.firstCounts.get(loop);
  }

  rangeOf(loop: Loop): LoopRange | undefined {
    return this.ranges.get(loop);
  }

  edgesInto(block: Block): readonly Edge[] {
    return this.edges.get(block) ?? [];
  }

  edge(from: Block, to: Block): Edge | undefined {
    return this.edgesInto(to).find((edge) => edge.from === from);
  }

  edgesFrom(block: Block): Edge[] {
    return this.modelling.region.targetsOf(block).flatMap((to) => this.edge(block, to) ?? []);
  }

  possibleIncoming({ blocks, operands, parent }: Phi): Incoming[] {
    const { facts } = this.modelling.region;
    const isPossible = (from: Block): boolean =>
      this.visited.has(from) ? this.edge(from, parent) !== undefined : facts.dominators.isReachable(from);
    return [...new Set(blocks)].filter(isPossible).map((from) => ({ from, value: operands[blocks.indexOf(from)] }));
  }

  areDisjoint(edges: readonly Edge[]): boolean {
    if (edges.every((edge) => !edge.guarded && !edge.isDataDependent)) return true;
    const { premises } = this.modelling;
    return edges.every((a, k) => edges.slice(0, k).every((b) => premises.isEmpty(a.domain.intersect(b.domain))));
  }

  private followLevel(nodes: readonly Node[], level: Loop | undefined): void {
    for (const node of nodes) {
      const block = node instanceof Loop ? node.header : node;
      if (block === level?.header) continue;
      const reach = this.arrival(block, level);
      if (!reach) this.markDead(node instanceof Loop ? node.blocks : [node]);
      else if (node instanceof Loop) this.enter(node, reach);
      else this.run(node, reach);
    }
  }

  private markDead(blocks: readonly Block[]): void {
    for (const block of blocks) this.visited.add(block);
    this.modelling.invariants.reconsider();
  }

  /** How control first arrives at a block of the level or at the header of a loop in it. */
  private arrival(block: Block, level: Loop | undefined): Reach | undefined {
    const { region, premises } = this.modelling;
    const { dominators, postDominators } = region.facts;
    const edges = this.edgesInto(block);
    if (edges.length === 0) return undefined;
    let above = dominators.parentOf(block);
    while (above && region.loopOf(above) !== level) above = dominators.parentOf(above);
    if (above && this.reaches.has(above) && postDominators.postDominates(block, above)) return this.reachOf(above);
    const union = edges.reduce((all, { domain }) => all.union(domain), IntegerSet.empty);
    const domain = edges.length === 1 ? edges[0].domain : premises.simplify(union);
    if (edges.length === 1 && !edges[0].isDataDependent) return { domain, guarded: edges[0].guarded };
    return edges.some((edge) => edge.guarded || edge.isDataDependent) ? { domain, guarded: block } : { domain };
  }

  private enter(loop: Loop, { domain: entry, guarded }: Reach): void {
    const { region, inductions, premises } = this.modelling;
    const here = terminatorOf(loop.header);
    if (guarded && !belongsToRaggedLoop(this.modelling, loop, guarded))
      throw conditionalLoop(this.modelling, loop, guarded);
    const range = blaming(here, () => {
      this.iterations.set(loop, entry);
      const first = premises.prune(inductions.firstCountOf(loop), entry);
      premises.require(first.needs, entry);
      this.firstCounts.set(loop, { ...first, needs: [] });
      const started = startedRange(region.counterOf(loop), entry, first);
      this.iterations.set(loop, started);
      return rangeOf(this.modelling, loop, entry, first, started);
    });
    this.ranges.set(loop, range);
    this.iterations.set(loop, range.domain);
    this.run(loop.header, { domain: range.domain, guarded });
    this.followLevel(region.facts.nodesIn(loop), loop);
  }

  private run(from: Block, reach: Reach): void {
    const { region, premises, invariants } = this.modelling;
    this.reaches.set(from, reach);
    assumeRequired(this.modelling, from, reach.domain);
    const failure = region.failureOf(from);
    if (failure) this.checks.push(...assumePassed(this.modelling, from, failure, reach.domain));
    const presumed = this.modelling.presumedEdges.get(from);
    // Like a check, it is confirmed only after the sizes have been loaded.
    if (presumed) {
      this.checks.push({ branch: terminatorOf(from), parameters: undefined });
      invariants.reconsider();
    }
    const targets = presumed ? [presumed] : region.targetsOf(from);
    const domains = blaming(terminatorOf(from), () => this.branch(from, targets, reach.domain));
    for (const [index, to] of targets.entries()) {
      const domain = domains?.[index] ?? reach.domain;
      if (domain !== reach.domain && premises.isEmpty(domain)) invariants.reconsider();
      else this.edges.set(to, [...this.edgesInto(to), { ...reach, from, to, domain, isDataDependent: !domains }]);
    }
    this.visited.add(from);
  }

  /** The domain of the edge to each target, unless the branch depends on data. */
  private branch(from: Block, targets: readonly Block[], domain: IntegerSet): IntegerSet[] | undefined {
    if (targets.length === 1) return [domain];
    const { region, premises, conditions } = this.modelling;
    const loop = region.loopOf(from);
    const range = loop && this.ranges.get(loop);
    if (loop && range && targets.some((to) => !loop.contains(to)))
      return targets.map((to) => range.domainOf(from, to, domain));
    const tests: Condition[] = [];
    for (const to of targets) {
      const test = conditions.ofEdge(from, to);
      if (!test || !this.isTrustworthy(test, domain)) return undefined;
      tests.push(test);
    }
    const domains = tests.map(({ holds }) => premises.simplify(domain.intersect(holds)));
    if (from !== region.head && domains.some(({ pieces }) => pieces.length > mostPieces)) return undefined;
    for (const { needs } of tests) premises.require(needs, domain);
    return domains;
  }

  /** Narrow integers do wrap in practice, so a branch on one is affine only if it provably does not. */
  private isTrustworthy({ needs }: Condition, domain: IntegerSet): boolean {
    const { premises } = this.modelling;
    return needs.every(
      (need) => need.greatest === undefined || need.greatest >= 2n ** 16n || premises.meets(need, domain),
    );
  }
}
