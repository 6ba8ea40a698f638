/** What the cost model says of the stored timings, and how well that fits them. */
import { plannerFor, type Rates, restoreOrder } from "@hedron/schedule";
import { allNests, type Sizes } from "../sweep/nests.ts";
import { type Modelled, modelsOf } from "./models.ts";
import type { NestTimings, Timings } from "./timings.ts";

export interface Case extends Modelled {
  readonly timings: NestTimings;
  /** It takes no part in the fit, and so shows how the model does on nests that it has not seen. */
  readonly isLeftOut: boolean;
}

/** One nest at one shape. Both lists have the original loops first. */
export interface Comparison {
  readonly nest: string;
  readonly sizes: Sizes;
  readonly nanoseconds: readonly number[];
  readonly cycles: readonly number[];
}

/** Every third nest is left out. */
export function casesOf({ nests, flags, llvm }: Timings): Case[] {
  const known = allNests().filter(({ name }) => nests.some(({ nest }) => nest === name));
  const models = modelsOf(known, flags, `${llvm}`);
  return nests.map((timings, at) => {
    const model = models.find(({ nest }) => nest.name === timings.nest);
    if (model === undefined) throw new Error(`${timings.nest} is no longer one region; time the candidates again`);
    return { ...model, timings, isLeftOut: at % 3 === 2 };
  });
}

/** The comparisons at each of the nest's points, under the given rates or else the CPU's own. */
export function comparer({ scop, target, timings, parametersAt }: Case): (rates?: Rates) => Comparison[] {
  const { forecaster, spellings, workload } = plannerFor(scop, target);
  const orders = [forecaster.original, ...timings.trees.map((tree) => restoreOrder(tree, spellings, {}))];
  const calls = timings.points.map(([sizes]) => workload.withValues(parametersAt(sizes)));
  return (rates) => {
    const machine = { ...target, rates };
    const moved = orders.map((order) => ({ ...order, problem: order.problem.on(machine) }));
    return timings.points.map(([sizes, nanoseconds], at) => {
      const cycles = moved.map((order) => forecaster.cyclesOf(order, calls[at]));
      return { nest: timings.nest, sizes, nanoseconds, cycles };
    });
  };
}

/** The time of the candidate that the model prefers, over that of the fastest. */
export function regretOf({ nanoseconds, cycles }: Comparison): number {
  return nanoseconds[cycles.indexOf(Math.min(...cycles))] / Math.min(...nanoseconds);
}

export const closeEnough = 1.15;

/** The share of the points at which the model's favourite is close enough to the fastest candidate. */
export function shareChosenWell(comparisons: readonly Comparison[]): number {
  return comparisons.filter((each) => regretOf(each) <= closeEnough).length / comparisons.length;
}
