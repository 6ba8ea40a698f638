import type { Options } from "../options/table.ts";

/** The function passes that `hedron` stands for. */
export function defaultPipeline(options: Options): string {
  const dumps = (moment: "before" | "after"): string | false =>
    (options[`polly-dump-${moment}`] || options[`polly-dump-${moment}-file`].length > 0) &&
    `polly-dump-function<${moment}>`;
  return listed(
    options["polly-position"] === "early" && "polly-canonicalize",
    dumps("before"),
    options["polly-dot"] && "polly-scop-printer",
    options["polly-dot-only"] && "polly-scop-only-printer",
    options["polly-show"] && "polly-scop-viewer",
    options["polly-show-only"] && "polly-scop-only-viewer",
    options["polly-only-scop-detection"] ? "require<polly-detect>" : `scop(${scopPipeline(options)})`,
    dumps("after"),
    options["polly-view-cfg"] && "polly-scop-viewer",
  );
}

function scopPipeline(options: Options): string {
  return (
    options["hedron-passes"] ??
    listed(
      options["polly-enable-prune-unprofitable"] && !options["polly-import"] && "polly-prune-unprofitable",
      normalization(options),
      options["polly-run-dce"] && "polly-dce",
      options["polly-enable-mse"] && "polly-mse",
      options["polly-target"] !== "cpu" && !options["polly-import"] && "hedron-offload",
      options["polly-import"] ? "polly-import-jscop" : options["polly-optimizer"] === "isl" && "polly-opt-isl",
      options["polly-export"] && "polly-export-jscop",
      "polly-codegen<if-faster>",
    )
  );
}

function normalization(options: Options): string {
  const simplify = options["polly-enable-simplify"] && "polly-simplify";
  const forward = options["polly-enable-optree"] && "polly-optree";
  const map = options["polly-enable-delicm"] && "polly-delicm";
  return simplify && forward && map ? "hedron-normalize" : listed(simplify, forward, map, simplify);
}

function listed(...passes: readonly (string | false)[]): string {
  return passes.filter(Boolean).join(",");
}
