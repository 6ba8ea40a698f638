import type { IrFunction, Module } from "@hedron/ir";
import type { Pipeline } from "./pass.ts";

export interface OptimizationLevel {
  readonly name: string;
  readonly speed: 0 | 1 | 2 | 3;
  readonly size: 0 | 1 | 2;
}

export const optimizationLevels = {
  O0: { name: "O0", speed: 0, size: 0 },
  O1: { name: "O1", speed: 1, size: 0 },
  O2: { name: "O2", speed: 2, size: 0 },
  O3: { name: "O3", speed: 3, size: 0 },
  Os: { name: "Os", speed: 2, size: 1 },
  Oz: { name: "Oz", speed: 2, size: 2 },
} as const satisfies Record<string, OptimizationLevel>;

/** The places in `default<…>` where passes can be added, in order, with the unit that those passes run on. */
export interface ExtensionPoints {
  "early-as-possible": IrFunction;
  "pipeline-start": Module;
  "vectorizer-start": IrFunction;
  "optimizer-last": Module;
}

export type ExtensionPoint = keyof ExtensionPoints;

export type ExtensionCallback<Point extends ExtensionPoint> = (
  level: OptimizationLevel,
) => Pipeline<ExtensionPoints[Point]>;

export interface TargetDescription {
  readonly name: string;
  /** Its passes come first at early-as-possible. Called at every level but O0. */
  readonly earlyPasses?: ExtensionCallback<"early-as-possible">;
}
