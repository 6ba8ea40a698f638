/** The search for an order, on each spelling of a region. */

import { withinSteps } from "@hedron/polyhedra";
import { dependencesOf } from "../analysis/dependences/dependences.ts";
import type { Backend } from "./backend.ts";
import { isForced, type ScheduleOptions } from "./options.ts";
import { mainForms } from "./search/alternatives.ts";
import type { Candidate, Search } from "./search/candidate.ts";
import { planStatements, sourceOrder } from "./search/grouping.ts";
import { sourceRates } from "./search/relevance.ts";
import { longBodiesAmong } from "./search/whole-body.ts";
import type { Problem } from "./workload/problem.ts";

/** A region's model as written, and with fewer dependences if its scratch arrays and reductions allow that. */
export interface Spellings {
  readonly asWritten: Problem;
  readonly expanded: Problem | undefined;
}

const effort = 3000;
/** A twentieth of what an instance takes in the best register tile. */
const negligibleCyclesPerInstance = 0.004;
/** The gain that pays for the doubled code and the model's errors. */
export const leastGain = 1.1;

export interface Study {
  readonly problem: Problem;
  readonly source: Candidate;
  readonly found: Candidate;
  /** The cycles of the best order, even if a runner-up was asked for. */
  readonly cycles: number;
  /** The order for one thread that `found` was made from. */
  readonly alone?: Candidate;
  /** That order was cut into pieces for a team. */
  readonly isCut?: boolean;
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
export const stepsForExtraSearch = 600_000;

/** That of the model as written comes last. */
export function studiesOf(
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
  return expanded ? [expanded, asWritten] : [asWritten];
}

/** Without the study of the expanded spelling, unless that is clearly faster. */
export function preferred(studies: readonly Study[]): Study[] {
  const asWritten = studies[studies.length - 1];
  return studies.filter((each) => each === asWritten || each.cycles * leastGain < asWritten.cycles);
}
