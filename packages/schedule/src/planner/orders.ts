/** The best order of a region's statements at one choice of sizes. */

import { depthOf, type ScheduleTree, type Scop, type Statement, type Target } from "@hedron/scop";
import { withLoopsOverResults } from "../analysis/by-result.ts";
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
import { leastGain, preferred, type Spellings, studiesOf } from "./studies.ts";
import { cyclesAlone, studiesForTeam } from "./teams.ts";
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

/** The orders that beat the source's at these sizes, the best first. The later one serves if it gets no storage. */
export function ordersAt(backend: Backend, spellings: Spellings, sizes: Sizes, options: ScheduleOptions): Order[] {
  const studies = spellings.asWritten.hasThreads
    ? studiesForTeam(backend, spellings, sizes, options)
    : preferred(studiesOf(backend, spellings, (problem) => problem.at(sizes), options));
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
    const tree = problem.hasThreads ? backend.withThreads(problem, statements, serial, options, gains) : serial;
    return gains || tree !== serial ? [{ problem, statements, tree }] : [];
  });
}
