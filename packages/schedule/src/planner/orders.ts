/** The best order of a region's statements at one choice of sizes. */

import { stepsSpent, withinSteps } from "@hedron/polyhedra";
import {
  type BandMember,
  childrenOf,
  depthOf,
  type ScheduleTree,
  type Scop,
  type Statement,
  type Target,
  threadedLoopsOf,
} from "@hedron/scop";
import { withLoopsOverResults } from "../analysis/by-result.ts";
import { dependencesOf } from "../analysis/dependences/dependences.ts";
import { withTapsOutside } from "../analysis/scattered-windows.ts";
import { withDiagonalCopies } from "../analysis/storage/diagonals.ts";
import { withPanelCopies } from "../analysis/storage/panels.ts";
import { withPartialResults } from "../analysis/storage/partial-results.ts";
import { withPivotCopies } from "../analysis/storage/pivot-copies.ts";
import { privatizeScratch } from "../analysis/storage/privatize.ts";
import { withRecordedSteps } from "../analysis/storage/recorded-steps.ts";
import { withSeparateTerms } from "../analysis/storage/separate-terms.ts";
import { withWorkArraysByLine } from "../analysis/storage/work-arrays.ts";
import type { Backend } from "./backend.ts";
import { isForced, type ScheduleOptions } from "./options.ts";
import { mainForms } from "./search/alternatives.ts";
import { Candidate, markOuterLoops, type Search } from "./search/candidate.ts";
import { planStatements, sourceOrder } from "./search/grouping.ts";
import { sourceRates } from "./search/relevance.ts";
import { longBodiesAmong } from "./search/whole-body.ts";
import { Problem } from "./workload/problem.ts";
import type { Sizes } from "./workload/sizes.ts";

/** A tree without storage, and the statements that it runs: those of the problem's model, or pieces of them. */
export interface Order {
  readonly problem: Problem;
  readonly statements: readonly Statement[];
  readonly tree: ScheduleTree;
}

/** Whether it runs a spelling that copies blocks to buffers. */
export function hasBlocks({ statements }: Order): boolean {
  return statements.some(({ keptLoops }) => keptLoops);
}

/** A region's model as written, and with fewer dependences if its scratch arrays and reductions allow that. */
export interface Spellings {
  readonly asWritten: Problem;
  readonly expanded: Problem | undefined;
}

export function spellingsOf(scop: Scop, sizes: Sizes, target: Target, options: ScheduleOptions): Spellings {
  const hasThreads = Boolean(options.parallel || options.parallelForce) && target.hasThreads;
  const privatized = withTapsOutside(target.hasScratchMemory ? privatizeScratch(scop, options.keepsEveryStore) : scop);
  const mayRegroup = target.hasScratchMemory && (hasThreads || scop.statements.some((each) => depthOf(each) > 1));
  const regrouped = mayRegroup ? withPartialResults(privatized, hasThreads) : privatized;
  const buffered = target.hasScratchMemory ? withSeparateTerms(withRecordedSteps(regrouped)) : regrouped;
  const respellings = [
    withLoopsOverResults,
    ...(target.hasScratchMemory ? [withPivotCopies, withWorkArraysByLine, withDiagonalCopies, withPanelCopies] : []),
  ];
  // These renumber the counters or statements, so one comes into play only where a stored tree can mean no earlier one.
  const expanded = respellings.reduce((model, respell) => (model === scop ? respell(scop) : model), buffered);
  return {
    asWritten: new Problem(scop, sizes, target, hasThreads),
    expanded: expanded === scop ? undefined : new Problem(expanded, sizes, target, hasThreads),
  };
}

const effort = 3000;
/** A twentieth of what an instance takes in the best register tile. */
const negligibleCyclesPerInstance = 0.004;
/** The gain that pays for the doubled code and the model's errors. */
const leastGain = 1.1;
/**
 * The model weighs each statement alone. In a long body the source shares loads, arithmetic and branches among them,
 * and cases that exclude each other all count as run, so each further statement asks for more predicted gain.
 */
const [fewStatements, doubtPerStatement] = [8, 0.006];
/** In cycles. A nest that saves less in a call is not worth its code. */
const leastSaving = 1000;

/** The factor by which new loops must be predicted to beat the original ones. */
export function neededGain({ statements }: Scop): number {
  return leastGain + doubtPerStatement * Math.max(0, statements.length - fewStatements);
}

interface Study {
  readonly problem: Problem;
  readonly source: Candidate;
  readonly found: Candidate;
  /** The cycles of the best order, even if a runner-up was asked for. */
  readonly cycles: number;
  /** The order for one thread that `found` was made from. */
  readonly alone?: Candidate;
}

function study({ estimate, strategies }: Backend, problem: Problem, options: ScheduleOptions): Study {
  const { scop, sizes } = problem;
  const negligible = sizes.shapeOf(sizes.heaviest(scop.statements)).instances * negligibleCyclesPerInstance;
  const place = { above: [], dependences: dependencesOf(scop) };
  const rates = sourceRates(estimate, problem, scop.statements, place.dependences);
  const isSteered = isForced(options) || options.greedyFusion || options.fusion || options.alternative;
  const longBodies = longBodiesAmong(isSteered ? [] : scop.statements);
  const forms: string[] = [];
  const search = (): Search => ({
    problem,
    options,
    estimate,
    strategies,
    rates,
    negligible,
    effort,
    longBodies,
    candidates: new Map(),
    ruledOut: new Set(forms),
  });
  const source = sourceOrder(search(), place, scop.statements);
  const searchOnce = (): Candidate => planStatements(search(), place, scop.statements) ?? source;
  const winner = searchOnce();
  let found = winner;
  for (let rank = 0; rank < (options.alternative ?? 0); rank++) {
    forms.push(...mainForms(problem, found.statements, found.tree));
    found = searchOnce();
  }
  return { problem, source, found, cycles: winner.cycles };
}

/** For a search that may be costly, and that must leave most of a region's budget to the rest of its compile. */
const stepsForExtraSearch = 600_000;

/** A team may get only one core, so an order that was found for threads may be at most this much slower there. */
const mostLossAlone = 1.1;

/** Smaller tiles, or teams inside a tile, lose more than the model says: their data pass from core to core. */
const doubtOfSmallerTiles = 1.5;

function cyclesAlone({ estimate }: Backend, problem: Problem, { statements, tree }: Candidate): number {
  return estimate(problem.withThreads(false), statements, tree).cycles;
}

/** The better of the spellings first, unless it is the expanded one and not clearly faster. */
function studiesOf(
  backend: Backend,
  spellings: Spellings,
  at: (problem: Problem) => Problem,
  options: ScheduleOptions,
): Study[] {
  const asWritten = study(backend, at(spellings.asWritten), options);
  const other = spellings.expanded;
  const isCutUp = other && other.scop.statements.length > 2 * spellings.asWritten.scop.statements.length + 4;
  const expanded =
    other && withinSteps(isCutUp ? stepsForExtraSearch : Infinity, () => study(backend, at(other), options));
  return expanded && expanded.cycles * leastGain < asWritten.cycles ? [expanded, asWritten] : [asWritten];
}

/** The studies for threads, or in their place those for one thread, whose independent loops can still be shared. */
function studiesForTeam(backend: Backend, spellings: Spellings, sizes: Sizes, options: ScheduleOptions): Study[] {
  const start = stepsSpent();
  const shared = studiesOf(backend, spellings, (problem) => problem.at(sizes), options);
  if (options.parallelForce || options.alternative || stepsSpent() - start > 2 * stepsForExtraSearch) return shared;
  const alone = withinSteps(stepsForExtraSearch, () =>
    studiesOf(backend, spellings, (problem) => problem.at(sizes).withThreads(false), options),
  );
  if (!alone) return shared;
  const [{ problem, found, cycles }] = shared;
  const cut = options.tiling === false ? undefined : cutForTeam(backend, alone[0]);
  const isAsGoodAlone = cyclesAlone(backend, problem, found) <= mostLossAlone * alone[0].cycles;
  if (isAsGoodAlone && (!cut || cycles * doubtOfSmallerTiles < cut.cycles)) return shared;
  return alone.map((each) => (each === alone[0] && cut) || forTeam(backend, each, each.found.tree));
}

/** The study of one thread with that tree, whose independent loops can be shared. */
function forTeam(backend: Backend, alone: Study, unmarked: ScheduleTree): Study {
  const problem = alone.problem.withThreads(true);
  const { statements } = alone.found;
  const tree = markOuterLoops(unmarked, dependencesOf({ ...problem.scop, statements }), true);
  const found = new Candidate(tree, statements, () => backend.estimate(problem, statements, tree));
  return { ...alone, problem, found, cycles: found.cycles, alone: alone.found };
}

/** The study of one thread cut into independent pieces, if that gains. */
function cutForTeam(backend: Backend, alone: Study): Study | undefined {
  const { statements, tree } = alone.found;
  const dependences = dependencesOf({ ...alone.problem.scop, statements });
  const pieces = backend.withTeamTiles(alone.problem, statements, tree, dependences);
  if (pieces === tree) return undefined;
  const cut = forTeam(backend, alone, pieces);
  const gains =
    cut.cycles * leastGain < alone.cycles && cut.cycles < doubtOfSmallerTiles * forTeam(backend, alone, tree).cycles;
  return gains ? cut : undefined;
}

/** The orders that beat the source's at these sizes, the best first. The later one serves if it gets no storage. */
export function ordersAt(backend: Backend, spellings: Spellings, sizes: Sizes, options: ScheduleOptions): Order[] {
  const studies = spellings.asWritten.hasThreads
    ? studiesForTeam(backend, spellings, sizes, options)
    : studiesOf(backend, spellings, (problem) => problem.at(sizes), options);
  const asWritten = studies[studies.length - 1];
  const original = asWritten.problem.asOriginal(asWritten.problem.hasThreads);
  const toBeat = backend.estimate(original, asWritten.source.statements, asWritten.source.tree).cycles;
  return studies.flatMap(({ problem, source, found, cycles, alone = found }) => {
    const entry = Math.max(leastSaving, backend.entryCycles(problem, found.tree));
    const beats = (own: number, other: number): boolean => (own + entry) * neededGain(problem.scop) < other;
    const gainsAlone = (): boolean =>
      beats(cyclesAlone(backend, problem, alone), cyclesAlone(backend, original, asWritten.source));
    const gains =
      isForced(options) ||
      Boolean(options.alternative) ||
      beats(cycles, toBeat) ||
      (problem.hasThreads && gainsAlone());
    const { statements, tree: serial } = gains ? found : source;
    const tree = problem.hasThreads ? backend.withThreads(problem, statements, serial, options) : serial;
    if (tree !== serial) return [{ problem, statements, tree }];
    return gains ? [withThreadsForLargeCalls(backend, { problem, statements, tree }, options)] : [];
  });
}

/** An order for a small shape may also be the best for long calls. Threads on inner loops would slow its short ones. */
function withThreadsForLargeCalls(backend: Backend, order: Order, options: ScheduleOptions): Order {
  const { problem, statements } = order;
  if (!problem.hasThreads || problem.sizes === problem.sizes.large) return order;
  const tree = backend.withThreads(problem.at(problem.sizes.large), statements, order.tree, options);
  const outermost = (node: ScheduleTree): BandMember[] =>
    node.kind === "band" ? [node.members[0]] : childrenOf(node).flatMap(outermost);
  return threadedLoopsOf(tree).every((loop) => outermost(tree).includes(loop)) ? { ...order, tree } : order;
}
