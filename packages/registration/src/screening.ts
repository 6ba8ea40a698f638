/**
 * Which functions are worth starting Node for. The bridge must decide that alone, so the build writes this policy into
 * a header for it. It passes whatever detection could model, and some more.
 */
import { firstStrideOffset, obstacles } from "@hedron/scop-detection";
import type { OptionName } from "./options/table.ts";

/** Under any of these, every function with a loop is shown, even a cold one. */
const showingEveryLoop: readonly OptionName[] = [
  "polly-process-unprofitable",
  "polly-import",
  "polly-export",
  "polly-dot",
  "polly-dot-only",
  "polly-show",
  "polly-show-only",
  "polly-view-cfg",
  "polly-dump-before",
  "polly-dump-after",
  "polly-dump-before-file",
  "polly-dump-after-file",
  "hedron-passes",
];

/** Under these, a build has the same models and orders to choose from as without them. */
const neutralToPlans: readonly OptionName[] = [
  "hedron-caches",
  "hedron-measure",
  "hedron-profile",
  "hedron-report",
  "hedron-strict",
  "hedron-timeout",
  "hedron-trace",
  "hedron-tuning",
];

export const screeningPolicy = {
  /** Single loops are left to LLVM's vectorizer, but for the few kinds that it leaves scalar. */
  leastDepth: 2,
  /** Loops over sparse rows and their entries gain only with a third one, over several vectors. */
  leastSparseDepth: 3,
  firstStrideOffset,
  showingEveryLoop: showingEveryLoop.join(" "),
  neutralToPlans: neutralToPlans.join(" "),
  ...obstacles,
} as const;
