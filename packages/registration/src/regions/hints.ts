/**
 * Loop hints are the user's word. A request (vectorize this loop, unroll it by 4) is about one particular loop, so its
 * nest is left for LLVM to honour it. A prohibition stays true under any reordering, so it moves to the new loops.
 */
import {
  asInteger,
  changeLoopProperties,
  definedFunctions,
  type Loop,
  LoopInfo,
  loopProperty,
  type Metadata,
  type Module,
} from "@hedron/ir";
import type { Site } from "@hedron/scop";
import { type FunctionContext, note } from "./context.ts";

export function loopsOf({ nests }: Pick<Site, "nests">, { loops }: FunctionContext): Loop[] {
  const within = (loop: Loop | undefined): Loop[] => (loop ? [loop, ...loop.children.flatMap(within)] : []);
  return nests.flatMap((nest) => within(loops.loopAt(nest.parent)));
}

function isProhibition(name: string, [operand]: readonly Metadata[]): boolean {
  if (/^llvm\.loop\.(unroll|unroll_and_jam|unroll\.runtime|pipeline|vectorize|distribute)\.disable$/.test(name))
    return true;
  if (/^llvm\.loop\.(vectorize|distribute)\.enable$/.test(name)) return asInteger(operand) === 0n;
  return /^llvm\.loop\.(vectorize\.width|interleave\.count|unroll\.count)$/.test(name) && asInteger(operand) === 1n;
}

const hintName =
  /^llvm\.loop\.(disable_nonforced|(vectorize|distribute|unroll|unroll_and_jam)\.(enable|full|count|width)|interleave\.count)$/;

/** The name of a hint that rules out reordering the loop, if it has one. */
export function requestOn(loop: Loop): string | undefined {
  return [...loop.properties()].find(([name, operands]) => hintName.test(name) && !isProhibition(name, operands))?.[0];
}

function prohibitionsOn(loop: Loop): [name: string, operands: Metadata[]][] {
  return [...loop.properties()].filter(([name, operands]) => isProhibition(name, operands));
}

/** Hedron's own vector code and register tiles count as vectorizing and unrolling. */
export function prohibited(loops: readonly Loop[]): { readonly vectors: boolean; readonly unrolling: boolean } {
  const names = loops.flatMap(prohibitionsOn).map(([name]) => name);
  return {
    vectors: names.some((name) => name.startsWith("llvm.loop.vectorize.")),
    unrolling: names.some((name) => /^llvm\.loop\.unroll(_and_jam)?\.(disable|count)$/.test(name)),
  };
}

/**
 * Puts the prohibitions of each old loop on the new loops whose own blocks hold instructions from its own blocks.
 * A loop that holds only other loops has no such heir, so its prohibitions are dropped, with a remark.
 */
export function carryProhibitions(site: Site, kernel: Module, context: FunctionContext): void {
  const heirless = new Set(loopsOf(site, context).filter((loop) => prohibitionsOn(loop).length > 0));
  if (heirless.size === 0) return;
  for (const fn of definedFunctions(kernel)) {
    const loops = new LoopInfo(fn);
    for (const loop of loops.all) {
      const origins = loop.blocks
        .filter((block) => loops.loopFor(block) === loop)
        .flatMap(({ instructions }) => instructions.flatMap(({ origin }) => origin ?? []));
      const sources = new Set(origins.flatMap(({ parent }) => context.loops.loopFor(parent) ?? []));
      const carried = new Map([...sources].flatMap(prohibitionsOn));
      if (carried.size === 0) continue;
      for (const source of sources) heirless.delete(source);
      const properties = [...carried].map(([name, operands]) => loopProperty(name, ...operands));
      changeLoopProperties(loop, properties);
    }
  }
  for (const loop of heirless) {
    for (const [name] of prohibitionsOn(loop)) {
      note(
        context,
        loop.header,
        "HintDropped",
        `the hint ${name} is dropped, since no new loop stands for this one alone`,
      );
    }
  }
}
