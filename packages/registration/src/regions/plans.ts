/**
 * Plans equal models once for a module. The instantiations of a template often differ only in constant sizes: after the
 * first few, those become parameters, so that all the others share one plan and one kernel.
 */

import { type Loop, postOrderFrom, successors } from "@hedron/ir";
import {
  GeneralModel,
  type Outcome,
  optimize,
  plannerFor,
  type ScheduleOptions,
  type StoredPlan,
  UnfitOrder,
} from "@hedron/schedule";
import { depthOf, printScop, type Scop } from "@hedron/scop";
import type { ModuleState } from "../host.ts";
import type { FunctionContext } from "./context.ts";

/** How many members of a family keep their constants. */
const specialMembers = 2;

interface Memory {
  readonly plans: Map<string, (() => StoredPlan) | string>;
  /** By the text of the model without its sizes: the sizes of the members that keep theirs. */
  readonly families: Map<string, (readonly bigint[])[]>;
}

const memories = new WeakMap<ModuleState, Memory>();

export function planOnce(scop: Scop, context: FunctionContext, options: ScheduleOptions, mayEconomize = true): Outcome {
  const isSteered = options.usual || options.processUnprofitable || options.version || !mayEconomize;
  if (isSteered || scop.statements.length === 0) return optimize(scop, context.target, options);
  return planOrRecall(scop, context, isOneOfManyCases(scop, context) ? { ...options, isLean: true } : options);
}

/** Each product of a nest takes some 10 KiB with its edges and copies. */
const [manyCases, manyProducts] = [6, 2];

/**
 * Whether it is one of many deep nests of which a call runs only one, and has several products. Each of those serves a
 * small part of the calls, so they do not all get the largest code.
 */
function isOneOfManyCases({ statements, site }: Scop, { loops }: FunctionContext): boolean {
  const own = site && loops.loopAt(site.nests[0].parent);
  if (!own || statements.filter((statement) => depthOf(statement) >= 3).length < manyProducts) return false;
  const isDeep = ({ children }: Loop): boolean => children.some((inner) => inner.children.length > 0);
  const isReached = (from: Loop, to: Loop): boolean => postOrderFrom(from.header, successors).includes(to.header);
  const others = loops.topLevel.filter((loop) => isDeep(loop) && !isReached(own, loop) && !isReached(loop, own));
  return others.length + 1 >= manyCases;
}

function planOrRecall(given: Scop, { module, target }: FunctionContext, options: ScheduleOptions): Outcome {
  const memory = memories.get(module) ?? { plans: new Map(), families: new Map() };
  memories.set(module, memory);
  const keyOf = (scop: Scop): string =>
    JSON.stringify([
      printScop(scop),
      scop.privateArrays,
      scop.arrays.map(({ isObscure }) => isObscure),
      target,
      options,
    ]);
  const scop = representative(given, keyOf, memory);
  const key = keyOf(scop);
  const known = memory.plans.get(key);
  if (typeof known === "string") return { kind: "declined", reason: known };
  try {
    if (known) return plannerFor(scop, target, options).planAgain(known());
  } catch (error) {
    if (!(error instanceof UnfitOrder)) throw error;
  }
  const outcome = optimize(scop, target, options);
  // A plan that has a plainer one behind it may come out too large.
  if (outcome.kind === "declined" || !outcome.plainer)
    memory.plans.set(key, outcome.kind === "declined" ? outcome.reason : outcome.storedPlan);
  return outcome;
}

/** A size on which all members agree stays a constant. */
function representative(scop: Scop, keyOf: (scop: Scop) => string, { families }: Memory): Scop {
  const general = new GeneralModel(scop);
  const { sizes } = general;
  if (sizes.length === 0) return scop;
  const family = keyOf({ ...general.withParameters((place) => place), assumptions: [] });
  const members = families.get(family) ?? [];
  const differs = (member: readonly bigint[], place: number): boolean => member[place] !== sizes[place];
  if (members.some((member) => !sizes.some((_, place) => differs(member, place)))) return scop;
  if (members.length < specialMembers) {
    families.set(family, [...members, sizes]);
    return scop;
  }
  return general.withParameters((place) =>
    members.some((member) => differs(member, place)) ? sizes.indexOf(sizes[place]) : undefined,
  );
}
