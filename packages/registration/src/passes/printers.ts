/** The text of the `print<…>` passes. */
import { Relation } from "@hedron/polyhedra";
import { type Dependence, primed } from "@hedron/schedule";
import { countersOf, printScheduleTree, printScop } from "@hedron/scop";
import { regionName } from "@hedron/scop-detection";
import type { Region } from "../regions/region.ts";
import { scheduledOf } from "../regions/scop-pass.ts";
import { notOnDevice } from "./offload.ts";

export function heading(subject: string, { detected, context }: Region): string {
  return `${subject} of ${regionName(detected.scop.site)} in '${context.fn.name}':\n`;
}

export function modelText({ state }: Region): string {
  return printScop(state.scop);
}

export function offloadText({ state: { device } }: Region): string {
  return typeof device === "object" ? printScheduleTree(device.tree) : `${notOnDevice(device ?? "")}\n`;
}

export function scheduleText({ state }: Region): string {
  const verdict = state.schedule?.summary ?? `the original order${state.noGain ? `: ${state.noGain}` : ""}`;
  return `${verdict}\n${printScheduleTree(scheduledOf(state).tree)}`;
}

const dependenceTitles = { flow: "RAW", anti: "WAR", output: "WAW", reduction: "Reduction" } as const;

/** Each kind as a relation `{ Source[i] -> Target[j] }`. */
export function dependencesText(dependences: readonly Dependence[]): string {
  const relationOf = ({ source, target, pairs }: Dependence): Relation =>
    Relation.of(
      { name: source.name, variables: countersOf(source) },
      { name: target.name, variables: countersOf(target).map(primed) },
      pairs,
    );
  return Object.entries(dependenceTitles)
    .map(([kind, title]) => {
      const relations = dependences.filter((dependence) => dependence.kind === kind).map(relationOf);
      return `${title} dependences:\n  ${relations.reduce((all, one) => all.union(one), Relation.empty).coalesce()}\n`;
    })
    .join("");
}
