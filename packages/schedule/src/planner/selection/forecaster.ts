import {
  type Decision,
  type Formula,
  forecastFor,
  originalOrder,
  type Selection,
  threadedLoopsOf,
  variablesOfFormula,
} from "@hedron/scop";
import { dependencesOf } from "../../analysis/dependences/dependences.ts";
import { markIndependent } from "../../analysis/dependences/independence.ts";
import { memo } from "../../memo.ts";
import type { Backend } from "../backend.ts";
import { neededGain, type Order } from "../orders.ts";
import type { Problem } from "../workload/problem.ts";
import type { Sizes } from "../workload/sizes.ts";
import type { Workload } from "../workload/workload.ts";
import { decide, type Verdict } from "./decision.ts";
import { type Measures, measuresOf, remainderOf } from "./measures.ts";
import { probesOf } from "./probes.ts";

/** In cycles of the original loops. Below this, choosing and testing would eat any gain. */
const shortestCall = 500;
/** Weighing a tree takes time in its statements, so long nests get fewer probes. */
const [statementProbes, fewestProbes, mostProbes] = [400, 12, 80];
/** The large shape is where the most time is at stake. */
const [weightOfLarge, overruling] = [4, 1000];
/** With a loop that is shorter than this, a call is mostly edges and set-up, which the model knows less well. */
const [longLoop, doubtOfShortLoops] = [128, 1.25];
/** A tree that has won a measurement gives way only where it is predicted to take twice as long as the original. */
const trustInTuned = 0.5;

/** Where all loops are this long, the small tiles of a further version fall further behind than the model says. */
const [fullTiles, doubtOfFurtherVersions] = [32, 1.3];
/** Gains within this factor count as the same. */
const sameGain = 1.25;

/** Asks the cost model about whole calls of a region, at any sizes. */
export class Forecaster {
  readonly original: Order;
  readonly measures: Measures;
  private knownProbes: readonly Sizes[] | undefined;
  private readonly known = new WeakMap<Order, Map<Sizes, number>>();

  constructor(
    private readonly backend: Backend,
    readonly workload: Workload,
    asWritten: Problem,
  ) {
    const { scop } = asWritten;
    const tree = markIndependent(originalOrder(scop.statements), dependencesOf(scop));
    const problem = asWritten.asOriginal(false);
    this.original = { problem, statements: scop.statements, tree };
    this.measures = measuresOf(scop, workload.large);
  }

  /** The first is the large one. */
  get probes(): readonly Sizes[] {
    const count = Math.round(statementProbes / this.original.statements.length);
    this.knownProbes ??= probesOf(this.workload, this.measures, Math.min(mostProbes, Math.max(fewestProbes, count)));
    return this.knownProbes;
  }

  /** The cycles of one call, with the guard unless it runs the original loops. */
  cyclesOf(order: Order, sizes: Sizes): number {
    return memo(
      memo(this.known, order, () => new Map()),
      sizes,
      () => {
        const isShared = order.problem.hasThreads && threadedLoopsOf(order.tree).length > 0;
        const problem = order.problem.withThreads(isShared).at(sizes);
        const entry = problem.isOriginal ? 1 : this.backend.entryCycles(problem, order.tree);
        return entry + this.backend.estimate(problem, order.statements, order.tree).cycles;
      },
    );
  }

  workAt(sizes: Sizes): number {
    return Math.max(1, sizes.valueOf(this.measures.work));
  }

  /**
   * With `knownGain`, the orders' times are scaled so that the first gains at least that much at large sizes.
   * `usual` are the sizes of a profile, and perhaps the order that is to run there.
   */
  select(
    orders: readonly Order[],
    knownGain?: number,
    usual?: { readonly sizes: Sizes; readonly order?: Order },
  ): Omit<Selection, "isMeasured"> {
    const { work, lengths, areas, extents, pitches } = this.measures;
    const { large } = this.workload;
    const repeating = this.repeatingIn(orders);
    const matters = (measure: Formula): boolean => !variablesOfFormula(measure).every((name) => repeating.has(name));
    const remainders = pitches.map(remainderOf);
    const measures = lengths.length === 0 ? [] : [...[...lengths, ...areas].filter(matters), work, ...remainders];
    const predictedGain = this.cyclesOf(this.original, large) / this.cyclesOf(orders[0], large);
    const scale = knownGain === undefined ? 1 : Math.min(1, predictedGain / knownGain);
    const isLong = (sizes: Sizes): boolean => sizes === large || this.cyclesOf(this.original, sizes) >= shortestCall;
    const hasShortLoop = (sizes: Sizes): boolean =>
      sizes !== large && lengths.some((length) => sizes.valueOf(length) < longLoop);
    const marginAt = (sizes: Sizes): number =>
      neededGain(this.original.problem.scop) * (hasShortLoop(sizes) ? doubtOfShortLoops : 1);
    const doubtOf = (version: number, sizes: Sizes): number =>
      version > 0 && lengths.every((length) => sizes.valueOf(length) >= fullTiles) ? doubtOfFurtherVersions : 1;
    const verdictAt = (sizes: Sizes): Verdict => ({
      // Only whether a remainder is 0 matters. A test of its size would take 1024 for a short length.
      measures: measures.map((measure) =>
        Math.min(sizes.valueOf(measure), remainders.includes(measure) ? 1 : Infinity),
      ),
      work: this.workAt(sizes),
      cycles: [
        this.cyclesOf(this.original, sizes),
        ...orders.map((order, at) => this.cyclesOf(order, sizes) * scale * doubtOf(at, sizes)),
      ],
      margin: knownGain === undefined ? marginAt(sizes) : trustInTuned,
      weight: sizes === large ? weightOfLarge : 1,
    });
    const usualVerdict = (sizes: Sizes, leader?: Order): Verdict => {
      const verdict = { ...verdictAt(sizes), weight: overruling };
      if (leader === undefined) return verdict;
      const lead = Math.min(...verdict.cycles) / sameGain;
      return { ...verdict, margin: 1, cycles: verdict.cycles.with(orders.indexOf(leader) + 1, lead) };
    };
    const verdicts = [
      ...this.probes.filter(isLong).map(verdictAt),
      ...(usual ? [usualVerdict(usual.sizes, usual.order)] : []),
    ];
    const decided = (all: readonly Verdict[]): Decision =>
      decide(measures, all, knownGain === undefined ? extents.filter(matters) : []);
    const common = decided(verdicts);
    // A modest gain may be outvoted at all other shapes, but not at the one that it was planned for.
    const isOutvoted = usual === undefined && forecastFor(common, (size) => large.valueOf(size)).favourite === 0;
    const decision = isOutvoted ? decided(verdicts.with(0, { ...verdicts[0], weight: overruling })) : common;
    return { work, lengths, leastWork: this.leastWork(), decision };
  }

  /**
   * The lengths that only repeat the same work, as that of a batch does. With few probes in many dimensions, a test of
   * one could fit them by chance, and would then turn away large calls.
   */
  private repeatingIn(orders: readonly Order[]): Set<string> {
    const { dimensions, large } = this.workload;
    const gainAt = (order: Order, sizes: Sizes): number =>
      Math.log(this.cyclesOf(this.original, sizes) / this.cyclesOf(order, sizes));
    const repeats = (_: unknown, single: number): boolean => {
      const sizes = this.workload.at(dimensions.map(({ typical }, d) => (d === single ? 1 : typical)));
      return orders.every((order) => Math.abs(gainAt(order, sizes) - gainAt(order, large)) < Math.log(sameGain));
    };
    return new Set(dimensions.length > 2 ? dimensions.filter(repeats).map(({ name }) => name) : []);
  }

  /** The work of the shortest call, at the rate of the quickest among the small probes. */
  leastWork(): number {
    if (this.measures.lengths.length === 0) return 0;
    const small = this.probes.toSorted((a, b) => this.workAt(a) - this.workAt(b)).slice(0, 8);
    const rates = small.map((sizes) => this.cyclesOf(this.original, sizes) / this.workAt(sizes)).sort((a, b) => a - b);
    return Math.ceil(shortestCall / rates[Math.floor(rates.length / 4)]);
  }
}
