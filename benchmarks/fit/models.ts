/** The models of the sweep's nests, made in this process so that the cost model can be asked about them. */
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { type IrFunction, parseModule, type Value } from "@hedron/ir";
import { targetOf } from "@hedron/registration";
import { normalize } from "@hedron/schedule";
import type { Scop, Target } from "@hedron/scop";
import { detectScops } from "@hedron/scop-detection";
import { vectorizerStartIr } from "../../test/support/vectorizer-start.ts";
import { allSizeNames, type Nest, type Sizes, symbolOf } from "../sweep/nests.ts";

export interface Modelled {
  readonly nest: Nest;
  readonly scop: Scop;
  readonly target: Target;
  /** The values of the model's parameters in a call. */
  parametersAt(sizes: Sizes): Map<string, number>;
}

/** Those that are one region, whose parameters are the nest's own sizes. Any other's time is not one tree's. */
export function modelsOf(nests: readonly Nest[], flags: readonly string[], llvm: string): Modelled[] {
  const sources = [...new Set(nests.map(({ source }) => source))];
  return sources.flatMap((source) => {
    const text = vectorizerStartIr(readFileSync(source, "utf8"), { flags: [...flags, `-I${dirname(source)}`], llvm });
    const { functions } = parseModule(text);
    return nests.flatMap((nest) => {
      const fn = nest.source === source ? functions.get(symbolOf(nest)) : undefined;
      return (fn && modelOf(nest, fn)) ?? [];
    });
  });
}

function modelOf(nest: Nest, fn: IrFunction): Modelled | undefined {
  const target = targetOf(fn, {});
  const { scops, rejections } = detectScops(fn, { backEnd: target.fusion && { fusion: target.fusion } });
  if (scops.length !== 1 || rejections.length > 0) return undefined;
  const scop = normalize(scops[0].scop);
  const arguments_: readonly Value[] = fn.parameters.slice(0, allSizeNames.length);
  const places = scop.parameters.flatMap(({ name, input }) => {
    const source = scop.inputs.find((each) => each.name === input)?.source;
    if (source?.kind === "scan") return [];
    const size = source?.kind === "host" ? allSizeNames[arguments_.indexOf(source.value)] : undefined;
    return [[name, nest.sizeNames.indexOf(size ?? "")] as const];
  });
  if (places.some(([, at]) => at < 0)) return undefined;
  return { nest, scop, target, parametersAt: (sizes) => new Map(places.map(([name, at]) => [name, sizes[at]])) };
}
