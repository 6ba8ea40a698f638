import { optimize, type ScheduleOptions } from "@hedron/schedule";
import type { BandMember, ScheduleTree } from "@hedron/scop";
import type { Options } from "../options/table.ts";
import { loopsOf, prohibited } from "../regions/hints.ts";
import type { ScopTransform } from "../regions/scop-pass.ts";

export const reschedule: ScopTransform = (state, context) => {
  const { options, target } = context;
  const { site } = state.scop;
  const { vectors, unrolling } = prohibited(loopsOf(site, context));
  const scalar = vectors || options["polly-vectorizer"] === "none";
  const outcome = optimize(state.scop, target, scheduleOptions(options, unrolling));
  if (outcome.kind === "declined") return { kind: "changed", state: { ...state, noGain: outcome.reason } };
  const { scop, tree } = outcome.scheduled;
  const schedule = {
    tree: adjusted(tree, scalar, options["polly-scheduling"]),
    summary: outcome.summary,
    isOurs: true,
  };
  return { kind: "changed", state: { scop: { ...scop, site: scop.site ?? site }, schedule } };
};

function scheduleOptions(options: Options, noUnrolling: boolean): ScheduleOptions {
  const sizes = options["polly-tile-sizes"];
  return {
    parallel: options["polly-parallel"],
    parallelForce: options["polly-parallel"] && options["polly-parallel-force"],
    processUnprofitable: options["polly-process-unprofitable"],
    tiling: options["polly-tiling"],
    registerTiling: options["polly-register-tiling"] && !noUnrolling,
    tileSizes: sizes.length > 0 ? sizes : undefined,
    defaultTileSize: options["polly-default-tile-size"],
    greedyFusion: options["polly-loopfusion-greedy"] || options["polly-opt-fusion"] === "max",
  };
}

/** Neither change affects the order of dependent instances. */
function adjusted(tree: ScheduleTree, scalar: boolean, sharing: Options["polly-scheduling"]): ScheduleTree {
  if (tree.kind === "leaf") return tree;
  if (tree.kind === "sequence")
    return { ...tree, children: tree.children.map((each) => adjusted(each, scalar, sharing)) };
  const child = adjusted(tree.child, scalar, sharing);
  if (tree.kind === "jam" && scalar) return { ...tree, lanes: 1, child };
  if (tree.kind !== "band" || sharing === "runtime") return { ...tree, child };
  const balance = sharing === "static" ? "static" : "dynamic";
  const shared = (member: BandMember): BandMember => ({
    ...member,
    threads: member.threads && { ...member.threads, balance },
  });
  return { ...tree, members: tree.members.map(shared), child };
}
