/** What the dependences say about the function's own loops, for passes that generate no code. */
import { isAccess, type Loop, printValue } from "@hedron/ir";
import { Affine, atLeast, BudgetExceeded, equal, withBudget } from "@hedron/polyhedra";
import { type Dependence, dependencesOf, expandScalars, primed } from "@hedron/schedule";
import { counter, depthOf, type Scop, type Statement } from "@hedron/scop";
import type { DetectedScop, Detection } from "@hedron/scop-detection";
import { stepsPerRegion } from "../regions/budget.ts";
import type { FunctionContext } from "../regions/context.ts";
import { loopsOf } from "../regions/hints.ts";

export interface LoopDependence {
  /** The least number of iterations between two that depend on each other. Absent if the loop is parallel. */
  readonly leastDistance: bigint | undefined;
  /** The answer rests on assumptions that only a run-time test can confirm, such as that arrays do not overlap. */
  readonly isConditional: boolean;
}

/** Has an entry for each loop that lies in a region and stores to memory. */
export type LoopDependences = ReadonlyMap<Loop, LoopDependence>;

export function loopDependences(context: FunctionContext, { scops }: Detection): LoopDependences {
  return new Map(
    scops.flatMap((detected) => {
      try {
        return withBudget(stepsPerRegion(context.options), () => inRegion(context, detected));
      } catch (error) {
        if (error instanceof BudgetExceeded) return [];
        throw error;
      }
    }),
  );
}

function inRegion(context: FunctionContext, { scop: detected }: DetectedScop): [Loop, LoopDependence][] {
  // A scalar that each iteration sets before it reads is a register, and ties no iterations together.
  const scop = expandScalars(detected);
  const dependences = dependencesOf(scop);
  const loops = loopsOf(detected.site, context);
  const isConditional = scop.assumptions.length > 0 || context.options["polly-ignore-aliasing"];
  return loops.flatMap((loop): [Loop, LoopDependence][] => {
    const depth = loop.depth - loops[0].depth;
    const isInside = membership(scop, loop, depth);
    if (isInside === undefined) return [];
    const distances = dependences
      .filter(({ source, target }) => isInside(source) && isInside(target))
      .flatMap((dependence) => leastCarried(dependence, depth) ?? []);
    return [[loop, { leastDistance: distances.sort((a, b) => Number(a - b))[0], isConditional }]];
  });
}

/** The statements of a loop share the start of their position with any of its stores. */
function membership({ statements }: Scop, loop: Loop, depth: number): ((statement: Statement) => boolean) | undefined {
  const place = ({ position }: Statement): string => position.slice(0, depth + 1).join();
  const stores = statements.filter(({ origin }) => origin?.opcode === "store" && loop.contains(origin.parent));
  const places = new Set(stores.map(place));
  if (places.size !== 1 || stores.some((store) => depthOf(store) <= depth)) return undefined;
  return (statement) => depthOf(statement) > depth && places.has(place(statement));
}

function leastCarried({ pairs }: Dependence, depth: number): bigint | undefined {
  const gap = (d: number): Affine => Affine.variable(primed(counter(d))).minus(Affine.variable(counter(d)));
  const outerTied = Array.from({ length: depth }, (_, d) => equal(gap(d), 0));
  const least = pairs.and(...outerTied, atLeast(gap(depth), 1)).minimum(gap(depth));
  return "value" in least ? least.value : undefined;
}

export function loopDependencesText(loops: LoopDependences): string {
  return [...loops]
    .map(([{ header }, { leastDistance, isConditional }]) => {
      const verdict = leastDistance === undefined ? "parallel" : `least distance ${leastDistance}`;
      return `  loop ${printValue(header)}: ${verdict}${isConditional ? ", if the assumptions hold" : ""}\n`;
    })
    .join("");
}

/** Writes `llvm.loop.parallel_accesses` on the loops that are parallel without any test. */
export function annotateParallel({ submit }: FunctionContext, loops: LoopDependences): void {
  for (const [loop, { leastDistance, isConditional }] of loops) {
    if (leastDistance !== undefined || isConditional || loop.properties().has("llvm.loop.parallel_accesses")) continue;
    const parallelAccesses = loop.blocks.flatMap(({ instructions }) => instructions).filter(isAccess);
    submit({ kind: "set-loop-metadata", header: loop.header, properties: [], parallelAccesses });
  }
}
