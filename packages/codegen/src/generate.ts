import type { ReplaceRegion } from "@hedron/ir";
import type { ScheduledScop, Target } from "@hedron/scop";

export interface GenerateOptions {
  /** `FILE:LINE` of each nest. At exit the program prints, for each, how often the new code and the fallback ran. */
  readonly trace?: string | readonly string[];
  /** The size of a team of threads. By default the OpenMP runtime chooses. */
  readonly threadCount?: number;
}

export type Generated =
  { readonly kind: "generated"; readonly edit: ReplaceRegion } | { readonly kind: "declined"; readonly reason: string };

/** The edit that puts the scheduled loops, behind their guard, in front of the region. */
export function generate(_scheduled: ScheduledScop, _target: Target, _options: GenerateOptions = {}): Generated {
  return { kind: "declined", reason: "code generation is not implemented" };
}
