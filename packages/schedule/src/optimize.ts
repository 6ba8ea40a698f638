import {
  depthOf,
  originalOrder,
  rewriteBody,
  type ScheduledScop,
  type Scop,
  type Statement,
  type Target,
} from "@hedron/scop";
import { contractPrivateArrays } from "./contraction.ts";
import type { Estimate } from "./cost/estimate.ts";
import { CostModel } from "./cost/model.ts";
import { Sizes } from "./cost/sizes.ts";
import { dependencesOf } from "./dependences.ts";
import { isForced, type ScheduleOptions } from "./options.ts";
import { withPartialResults } from "./partial-results.ts";
import { withPrefetches } from "./prefetch.ts";
import { privatizeScratch } from "./privatize.ts";
import { mainForms } from "./search/alternatives.ts";
import { planStatements, sourceOrder } from "./search/plan.ts";
import { sourceRates } from "./search/relevance.ts";
import { Plan, type Search } from "./search/scope.ts";
import { assertPartition } from "./search/splitting.ts";
import { longBodiesAmong } from "./search/whole-body.ts";
import { sizeAssumption } from "./size-test.ts";
import { UnboundedTemporary, withStorage } from "./storage.ts";
import { summarize } from "./summary.ts";
import { withThreads } from "./threads.ts";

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
  readonly model: CostModel;
  readonly source: Plan;
  readonly found: Plan;
}

function study(whole: Scop, sizes: Sizes, target: Target, options: ScheduleOptions): Study {
  const model = new CostModel(
    whole,
    sizes,
    target,
    Boolean(options.parallel || options.parallelForce) && target.hasThreads,
  );
  const negligible =
    model.sizes.shapeOf(model.sizes.heaviest(whole.statements)).instances * negligibleCyclesPerInstance;
  const scope = { above: [], dependences: dependencesOf(whole) };
  const rates = sourceRates(model, whole.statements, scope.dependences);
  const isSteered = isForced(options) || options.greedyFusion || options.fusion || options.alternative;
  const longBodies = longBodiesAmong(isSteered ? [] : whole.statements);
  const forms: string[] = [];
  const search = (): Search => ({
    model,
    options,
    rates,
    negligible,
    effort,
    longBodies,
    plans: new Map(),
    ruledOut: new Set(forms),
  });
  const source = sourceOrder(search(), scope, whole.statements);
  const bestPlan = (): Plan => planStatements(search(), scope, whole.statements) ?? source;
  const winner = bestPlan();
  let found = winner;
  for (let rank = 0; rank < (options.alternative ?? 0); rank++) {
    forms.push(...mainForms(model, found.statements, found.tree));
    found = bestPlan();
  }
  const weigh = (): Estimate => ({ cycles: winner.cycles, memory: found.memory, compute: found.compute });
  return { whole, model, source, found: new Plan(found.tree, found.statements, weigh) };
}

/** The order that the machine model ranks first, for a normalized model. */
export function optimize(original: Scop, target: Target, options: ScheduleOptions = {}): Outcome {
  if (original.statements.length === 0) return { kind: "declined", reason: "the loops compute nothing" };
  const whole = { ...original, statements: original.statements.map(withoutOverflowFlags) };
  const sizes = new Sizes(whole);
  const asWritten = study(whole, sizes, target, options);
  const privatized = target.hasScratchMemory ? privatizeScratch(whole) : whole;
  const freed =
    target.hasScratchMemory && (asWritten.model.hasThreads || whole.statements.some((each) => depthOf(each) > 1))
      ? withPartialResults(privatized)
      : privatized;
  const expanded = freed === whole ? asWritten : study(freed, sizes, target, options);
  const isBetter = expanded.found.cycles * leastGain < asWritten.found.cycles;
  const outcome = isBetter ? finish(expanded, asWritten.source, options) : undefined;
  return outcome?.kind === "optimized" ? outcome : finish(asWritten, asWritten.source, options);
}

/** Adds threads, the size test and storage to the best order, if it is enough faster than `toBeat`. */
function finish({ whole, model, source, found }: Study, toBeat: Plan, options: ScheduleOptions): Outcome {
  const needed = leastGain + doubtPerStatement * Math.max(0, whole.statements.length - fewStatements);
  const gains =
    isForced(options) || Boolean(options.alternative) || (found.cycles + guardCycles) * needed < toBeat.cycles;
  if (!gains && !model.hasThreads) return noGain;

  const { statements, tree: order } = gains ? found : source;
  assertPartition(whole.statements, statements);
  const tree = model.hasThreads ? withThreads(model, statements, order, options) : order;
  if (!gains && tree === order) return noGain;
  const computesFaster = gains && found.compute * leastGain < toBeat.compute;
  const speedup = isForced(options) ? Infinity : computesFaster ? toBeat.compute / found.compute : 1;
  // Constant sizes have been weighed already.
  const isWeighed = statements.every((statement) => model.sizes.isExact(statement));
  const sizeTests = options.processUnprofitable || isWeighed ? [] : [sizeAssumption(model, statements, tree, speedup)];
  const tested = { ...whole, statements, assumptions: [...sizeTests, ...whole.assumptions] };
  const scop =
    model.machine.canAllocate && !options.keepsEveryStore ? contractPrivateArrays(whole, tested, tree) : tested;
  try {
    const scheduled = { scop, tree: withStorage(scop, withPrefetches(model, scop, tree)) };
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
