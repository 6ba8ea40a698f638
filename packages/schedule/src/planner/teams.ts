/** Orders for a team of threads. They start from the best order for one, since a team may get only one core. */

import { stepsSpent, withinSteps } from "@hedron/polyhedra";
import { childrenOf, type ScheduleTree, threadedLoopsOf } from "@hedron/scop";
import { dependencesOf } from "../analysis/dependences/dependences.ts";
import type { Backend } from "./backend.ts";
import type { ScheduleOptions } from "./options.ts";
import { Candidate, markOuterLoops } from "./search/candidate.ts";
import { leastGain, preferred, type Spellings, type Study, stepsForExtraSearch, studiesOf } from "./studies.ts";
import type { Problem } from "./workload/problem.ts";
import type { Sizes } from "./workload/sizes.ts";

/** Another order may be at most this much slower on one core. */
const mostLossAlone = 1.1;
/** The caller's share of the computing, where a loop of three iterations feeds the model's four threads. */
const goodShare = 0.42;
/** Smaller tiles, or teams inside a tile, lose more than the model says: their data pass from core to core. */
const doubtOfSmallerTiles = 2;
const stepsForBothSearches = 3 * stepsForExtraSearch;

export function cyclesAlone({ estimate }: Backend, problem: Problem, { statements, tree }: Candidate): number {
  return estimate(problem.withThreads(false), statements, tree).cycles;
}

/** The studies for one thread with their work shared out; or, where that leaves much unshared, those for threads. */
export function studiesForTeam(
  backend: Backend,
  spellings: Spellings,
  sizes: Sizes,
  options: ScheduleOptions,
): Study[] {
  const searchForTeam = (): Study[] =>
    preferred(studiesOf(backend, spellings, (problem) => problem.at(sizes), options));
  if (options.parallelForce || options.alternative) return searchForTeam();
  const start = stepsSpent();
  const alone = studiesOf(backend, spellings, (problem) => problem.at(sizes).withThreads(false), options);
  const mostAlone = mostLossAlone * preferred(alone)[0].cycles;
  const serving = alone.filter((each) => each === alone.at(-1) || each.cycles <= mostAlone);
  const adapted = serving.map((each) => sharedOut(backend, each, options));
  const own = alone[alone.length - 1].cycles > mostAlone ? adapted : preferred(adapted);
  const [{ found, isCut }] = own;
  if (isWellShared(backend, own[0], options)) return own;
  const stepsLeft = stepsForBothSearches - (stepsSpent() - start);
  const shared = stepsLeft > 0 ? withinSteps(stepsLeft, searchForTeam) : undefined;
  if (shared === undefined) return own;
  const [rival] = shared;
  const isFaster = rival.cycles * (isCut ? doubtOfSmallerTiles : 1) < found.cycles;
  return isFaster && cyclesAlone(backend, rival.problem, rival.found) <= mostAlone ? shared : own;
}

function isWellShared(backend: Backend, { problem, found, isCut }: Study, options: ScheduleOptions): boolean {
  if (found.cycles - found.memory > goodShare * found.compute) return false;
  return isCut || !hasTeamInTile(backend.withThreads(problem, found.statements, found.tree, options, false));
}

function hasTeamInTile(tree: ScheduleTree): boolean {
  const isTiled = tree.kind === "band" && tree.members.some(({ tile }) => tile);
  return childrenOf(tree).some((child) => (isTiled ? threadedLoopsOf(child).length > 0 : hasTeamInTile(child)));
}

/** The study with its independent loops marked, and cut into independent pieces if that gains. */
function sharedOut(backend: Backend, alone: Study, options: ScheduleOptions): Study {
  const problem = alone.problem.withThreads(true);
  const { statements, tree } = alone.found;
  const dependences = dependencesOf({ ...problem.scop, statements });
  const studyOf = (own: ScheduleTree): Study => {
    const found = new Candidate(own, statements, () => backend.estimate(problem, statements, own));
    return { ...alone, problem, found, cycles: found.cycles, alone: alone.found };
  };
  const whole = studyOf(markOuterLoops(tree, dependences, true));
  const pieces = options.tiling !== false && backend.withTeamTiles(problem, statements, whole.found.tree, dependences);
  if (!pieces || pieces === whole.found.tree) return whole;
  const cut = studyOf(pieces);
  const gains = cut.cycles * leastGain < alone.cycles && cut.cycles < doubtOfSmallerTiles * whole.cycles;
  return gains ? { ...cut, isCut: true } : whole;
}
