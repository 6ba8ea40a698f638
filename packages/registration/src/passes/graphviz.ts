/** The control-flow graph with its regions, in Graphviz's language. */
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Block, printFunction, successors } from "@hedron/ir";
import { type Detection, regionName } from "@hedron/scop-detection";
import { type FunctionContext, warn } from "../regions/context.ts";
import { fileName, writeOutput } from "./files.ts";

export type Detail = "instructions" | "names";

/** A quoted label with left-justified lines. Whatever the text holds stays text. */
function label(...lines: readonly string[]): string {
  const escaped = lines.map((line) =>
    line
      .replace(/[\\"]/g, "\\$&")
      .replace(/&/g, "&amp;")
      .replace(/\p{Cc}/gu, " "),
  );
  return `label="${escaped.map((line) => `${line}\\l`).join("")}"`;
}

function graphOf({ fn }: FunctionContext, { scops, rejections }: Detection, detail: Detail): string {
  const bodies = printFunction(fn).trimEnd().split("\n").slice(1, -1).join("\n").split("\n\n");
  const numbers = new Map(fn.blocks.map((block, index) => [block, index]));
  const node = (block: Block): string => `b${numbers.get(block)}`;
  const nodes = fn.blocks.map((block, index) => {
    const lines = bodies[index].split("\n").slice(0, detail === "names" ? 1 : undefined);
    const reasons = rejections.filter(({ nest }) => nest.parent === block).map(({ message }) => `declined: ${message}`);
    return `${node(block)} [${label(...lines, ...reasons)}${reasons.length > 0 ? ", color=red" : ""}];`;
  });
  const edges = fn.blocks.flatMap((block) => successors(block).map((next) => `${node(block)} -> ${node(next)};`));
  const clusters = scops.map(({ scop: { site } }, index) => {
    const members = site.blocks.map((block) => `${node(block)};`).join(" ");
    return `subgraph cluster_${index} { ${label(regionName(site))}; style=filled; fillcolor=palegreen; ${members} }`;
  });
  const lines = [
    `${label(`Regions of ${fn.name}`)};`,
    "node [shape=box, fontname=monospace];",
    ...nodes,
    ...edges,
    ...clusters,
  ];
  return `digraph scops {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}

function nameFor({ fn }: FunctionContext, detail: Detail): string {
  return `${detail === "names" ? "scopsonly" : "scops"}.${fileName(fn.name)}.dot`;
}

export function writeGraph(context: FunctionContext, detection: Detection, detail: Detail): void {
  writeOutput(context, nameFor(context, detail), graphOf(context, detection, detail));
}

/** Waits for the viewer to close. */
export function viewGraph(context: FunctionContext, detection: Detection, detail: Detail): void {
  const folder = mkdtempSync(join(tmpdir(), "hedron-view-"));
  const path = join(folder, nameFor(context, detail));
  if (!writeOutput(context, path, graphOf(context, detection, detail))) return;
  // Loaded only here, since it would add to the start of every compile.
  const { spawnSync }: typeof import("node:child_process") = createRequire(process.execPath)("node:child_process");
  if (spawnSync("xdot", [path], { stdio: "ignore" }).status === 0) rmSync(folder, { recursive: true });
  else warn(context, `xdot could not show the graph, which is in ${path}`);
}
