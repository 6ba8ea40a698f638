/** What a function's attributes demand of new code, beyond being inherited by it. */
import { frameLimitAttribute, type IrFunction, instructionsOf, kernelCallBytes, scalarType } from "@hedron/ir";
import { nodesOf, type Scop } from "@hedron/scop";
import type { FunctionContext } from "./context.ts";

/** With AVX2, the benchmarks' new functions have frames of up to 2.6 KB with register tiles, and 0.9 KB without. */
const [leastFrame, leastFrameForTiles] = [1024, 4096];

function turnsOff({ attributes }: IrFunction, feature: string): boolean {
  const changes = (attributes.get("target-features") ?? "").split(",");
  return changes.findLast((change) => change.slice(1) === feature)?.[0] === "-";
}

function usesSoftFloat({ attributes }: IrFunction): boolean {
  return attributes.get("use-soft-float") === "true";
}

/** As under `-mno-implicit-float`, `-mgeneral-regs-only`, `-mno-sse` or `-msoft-float`. */
export function forbidsVectors(fn: IrFunction): boolean {
  const isOff = ["sse", "neon"].some((feature) => turnsOff(fn, feature));
  return isOff || usesSoftFloat(fn) || fn.attributes.has("noimplicitfloat");
}

/** The N of `-Wframe-larger-than=N`. */
export function frameLimitOf({ attributes }: IrFunction): number | undefined {
  const limit = attributes.get(frameLimitAttribute);
  return limit === undefined ? undefined : Number(limit);
}

export function hasRoomForTiles(fn: IrFunction): boolean {
  return (frameLimitOf(fn) ?? leastFrameForTiles) >= leastFrameForTiles;
}

export const optimizedForSize =
  "the function is optimized for size, under -Os or -Oz or as a cold one, and new loops are larger";

/** Size wins over a predicted gain, unless the user asks for new code in any case. */
export function prefersSmallCode({ fn, options, annotations }: FunctionContext): boolean {
  const isWanted = options["polly-process-unprofitable"] || annotations.includes("hedron.require");
  return !isWanted && (fn.attributes.has("optsize") || fn.attributes.has("minsize"));
}

/** Why no new code for the region could meet the demands. */
export function unmetDemand(scop: Scop, { fn, target }: FunctionContext): string | undefined {
  const limit = frameLimitOf(fn);
  if (limit !== undefined) {
    const needed = Math.max(leastFrame, localBytesOf(fn) + kernelCallBytes);
    if (needed > limit) return `new code needs frames of up to ${needed} bytes, past -Wframe-larger-than=${limit}`;
  }
  const usesX87 =
    target.architecture === "x86" && ["sse", "sse2"].some((each) => turnsOff(fn, each)) && !usesSoftFloat(fn);
  if (usesX87 && hasFloats(scop)) {
    return "without SSE2, floating-point results depend on which values stay in the wider x87 registers";
  }
  return undefined;
}

function localBytesOf(fn: IrFunction): number {
  const { dataLayout } = fn.parent;
  return instructionsOf(fn).reduce((total, instruction) => {
    if (instruction.opcode !== "alloca") return total;
    const [count] = instruction.operands;
    return total + dataLayout.sizeOf(instruction.allocatedType) * (count?.kind === "integer" ? Number(count.value) : 1);
  }, 0);
}

function hasFloats({ statements }: Scop): boolean {
  return statements.some(({ predicate, value }) =>
    nodesOf(predicate, value).some(({ type }) => scalarType(type).kind === "float"),
  );
}
