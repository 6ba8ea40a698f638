import {
  depthOf,
  originalOrder,
  rewriteBody,
  type ScheduledScop,
  type Scop,
  type Statement,
  type Target,
} from "@hedron/scop";
import { dependencesOf } from "../analysis/dependences/dependences.ts";
import { contractPrivateArrays } from "../analysis/storage/contraction.ts";
import { UnboundedTemporary, withStorage } from "../analysis/storage/layout.ts";
import { withPartialResults } from "../analysis/storage/partial-results.ts";
import { privatizeScratch } from "../analysis/storage/privatize.ts";
import { estimate } from "../cpu/cost/estimate.ts";
import { machineOf } from "../cpu/machine.ts";
import { withPrefetches } from "../cpu/prefetch.ts";
import { sizeAssumption } from "../cpu/size-test.ts";
import { strategies } from "../cpu/strategies/table.ts";
import { withThreads } from "../cpu/threads.ts";
import type { Estimate } from "./estimate.ts";
import { isForced, type ScheduleOptions } from "./options.ts";
import { mainForms } from "./search/alternatives.ts";
import { Candidate, type Search } from "./search/candidate.ts";
import { planStatements, sourceOrder } from "./search/grouping.ts";
import { sourceRates } from "./search/relevance.ts";
import { assertPartition } from "./search/splitting.ts";
import { longBodiesAmong } from "./search/whole-body.ts";
import { summarize } from "./summary.ts";
import { Problem } from "./workload/problem.ts";
import { Sizes } from "./workload/sizes.ts";

export type Outcome =
  | { readonly kind: "optimized"; readonly scheduled: ScheduledScop; readonly summary: string }
  | { readonly kind: "declined"; readonly reason: string };

/** The original order, with storage for the temporaries. */
export function keepOrder(scop: Scop): ScheduledScop {
  return { scop, tree: withStorage(scop, originalOrder(scop.statements)) };
}

const effort = 3000;
/** A twentieth of what an instance takes in the best register tile. */
const negligibleCyclesPerInstance = 0.004;
/** The gain that pays for the run-time tests, the doubled code and the model's errors. */
const leastGain = 1.1;
/**
 * The model weighs each statement alone. In a long body the source shares loads, arithmetic and branches among them,
 * and cases that exclude each other all count as run, so each further statement asks for more predicted gain.
 */
const [fewStatements, doubtPerStatement] = [8, 0.006];
const guardCycles = 1000;

/** The source's order and the best other one, for one spelling of the model. */
interface Study {
  readonly whole: Scop;
  readonly problem: Problem;
  readonly source: Candidate;
  readonly found: Candidate;
}

function study(whole: Scop, sizes: Sizes, target: Target, options: ScheduleOptions): Study {
  const problem = new Problem(
    whole,
    sizes,
    target,
    Boolean(options.parallel || options.parallelForce) && target.hasThreads,
  );
  const negligible =
    problem.sizes.shapeOf(problem.sizes.heaviest(whole.statements)).instances * negligibleCyclesPerInstance;
  const place = { above: [], dependences: dependencesOf(whole) };
  const rates = sourceRates(estimate, problem, whole.statements, place.dependences);
  const isSteered = isForced(options) || options.greedyFusion || options.fusion || options.alternative;
  const longBodies = longBodiesAmong(isSteered ? [] : whole.statements);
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
  const source = sourceOrder(search(), place, whole.statements);
  const bestPlan = (): Candidate => planStatements(search(), place, whole.statements) ?? source;
  const winner = bestPlan();
  let found = winner;
  for (let rank = 0; rank < (options.alternative ?? 0); rank++) {
    forms.push(...mainForms(problem, found.statements, found.tree));
    found = bestPlan();
  }
  const weigh = (): Estimate => ({ cycles: winner.cycles, memory: found.memory, compute: found.compute });
  return { whole, problem, source, found: new Candidate(found.tree, found.statements, weigh) };
}

/** The order that the machine model ranks first, for a normalized model. */
export function optimize(original: Scop, target: Target, options: ScheduleOptions = {}): Outcome {
  if (original.statements.length === 0) return { kind: "declined", reason: "the loops compute nothing" };
  const whole = { ...original, statements: original.statements.map(withoutOverflowFlags) };
  const sizes = new Sizes(whole);
  const asWritten = study(whole, sizes, target, options);
  const privatized = target.hasScratchMemory ? privatizeScratch(whole) : whole;
  const freed =
    target.hasScratchMemory && (asWritten.problem.hasThreads || whole.statements.some((each) => depthOf(each) > 1))
      ? withPartialResults(privatized)
      : privatized;
  const expanded = freed === whole ? asWritten : study(freed, sizes, target, options);
  const isBetter = expanded.found.cycles * leastGain < asWritten.found.cycles;
  const outcome = isBetter ? finish(expanded, asWritten.source, options) : undefined;
  return outcome?.kind === "optimized" ? outcome : finish(asWritten, asWritten.source, options);
}

/** Adds threads, the size test and storage to the best order, if it is enough faster than `toBeat`. */
function finish({ whole, problem, source, found }: Study, toBeat: Candidate, options: ScheduleOptions): Outcome {
  const needed = leastGain + doubtPerStatement * Math.max(0, whole.statements.length - fewStatements);
  const gains =
    isForced(options) || Boolean(options.alternative) || (found.cycles + guardCycles) * needed < toBeat.cycles;
  if (!gains && !problem.hasThreads) return noGain;

  const { statements, tree: order } = gains ? found : source;
  assertPartition(whole.statements, statements);
  const tree = problem.hasThreads ? withThreads(problem, statements, order, options) : order;
  if (!gains && tree === order) return noGain;
  const computesFaster = gains && found.compute * leastGain < toBeat.compute;
  const speedup = isForced(options) ? Infinity : computesFaster ? toBeat.compute / found.compute : 1;
  // Constant sizes have been weighed already.
  const isWeighed = statements.every((statement) => problem.sizes.isExact(statement));
  const sizeTests =
    options.processUnprofitable || isWeighed ? [] : [sizeAssumption(problem, statements, tree, speedup)];
  const tested = { ...whole, statements, assumptions: [...sizeTests, ...whole.assumptions] };
  const scop =
    machineOf(problem).canAllocate && !options.keepsEveryStore ? contractPrivateArrays(whole, tested, tree) : tested;
  try {
    const scheduled = { scop, tree: withStorage(scop, withPrefetches(problem, scop, tree)) };
    return { kind: "optimized", scheduled, summary: summarize(scheduled) };
  } catch (error) {
    if (error instanceof UnboundedTemporary)
      return { kind: "declined", reason: "a temporary would need storage of unknown size" };
    throw error;
  }
}

const noGain: Outcome = { kind: "declined", reason: "no other order of these loops is predicted to be faster" };

/** A sum that cannot overflow in the source's order may do so in another, and still end at the same value. */
function withoutOverflowFlags(statement: Statement): Statement {
  if (statement.reduction === undefined) return statement;
  return rewriteBody(statement, (node) =>
    node.kind === "operation" && node.opcode === statement.reduction ? { ...node, flags: [] } : node,
  );
}
