import type { IrFunction } from "@hedron/ir";
import type { Scop, Site } from "@hedron/scop";
import type { Rejection } from "./rejection.ts";

export interface DetectionOptions {
  /** The steps that modelling one region may spend, within any enclosing budget. */
  readonly stepsPerRegion?: number;
  /** Takes differently based arrays to be disjoint, without a test. */
  readonly ignoreAliasing?: boolean;
}

export interface DetectedScop {
  readonly scop: Scop & { readonly site: Site };
  /** The smaller regions in this one: each of several nests alone, or those inside the loop of a single nest. */
  parts(): Detection;
}

/** Both lists are in execution order. A rejected loop may still have scops inside it. */
export interface Detection {
  readonly scops: readonly DetectedScop[];
  readonly rejections: readonly Rejection[];
}

export function detectScops(_fn: IrFunction, _options: DetectionOptions = {}): Detection {
  return { scops: [], rejections: [] };
}
