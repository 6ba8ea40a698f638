import type { Block } from "@hedron/ir";
import type { Site } from "@hedron/scop";
import type { Detection } from "./detect.ts";

function label(block: Block): string {
  return `%${block.name || `bb${block.parent.blocks.indexOf(block)}`}`;
}

/** `%entry => %exit`: the blocks in which the region starts and ends. */
export function regionName({ start, end }: Site): string {
  const first = start.kind === "edge" ? start.to : start.instruction.parent;
  const last = end.kind === "edges" ? end.to : end.instruction.parent;
  return `${label(first)} => ${label(last)}`;
}

/** One line for each region and each declined loop. */
export function printDetection({ scops, rejections }: Detection): string {
  return [
    ...scops.map(({ scop }) => `Valid Region for Scop: ${regionName(scop.site)}\n`),
    ...rejections.map(({ nest, reason, message }) => `Declined loop ${label(nest.parent)}: ${reason}: ${message}\n`),
  ].join("");
}
