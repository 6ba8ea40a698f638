/** The limits on the depth of a nest and on the code that replaces it. `docs/limits.md` lists all limits. */
import { definedFunctions, type IrFunction, type ReplaceRegion } from "@hedron/ir";
import { depthOf } from "@hedron/scop";
import { declined, type ScopResult, type ScopTransform } from "./scop-pass.ts";

/** Twice what a contraction of tensors needs. */
const deepestNest = 16;
/** LLVM takes a few seconds for a function of this size. */
const largestKernel = 16_000;
/**
 * Several of LLVM's passes take time in the square of a function's size: four kernels of 20,000 instructions took
 * 28 s in one function. Kernels beyond this total are called instead of inlined, which keeps the time linear.
 */
const mostInlined = 4000;

export const limitDepth: ScopTransform = ({ scop }) => {
  const depth = scop.statements.reduce((deepest, statement) => Math.max(deepest, depthOf(statement)), 0);
  return depth > deepestNest ? declined(`the nest is ${depth} loops deep, and the limit is ${deepestNest}`) : undefined;
};

export function isTooLarge({ kernel }: ReplaceRegion): boolean {
  return countedSizeOf(definedFunctions(kernel)) > largestKernel;
}

/** The calls of a device have a limit of their own, so that they cost the CPU no version. */
function countedSizeOf(functions: readonly IrFunction[]): number {
  const forDevice = sizeOf(functions.filter(({ name }) => name.endsWith("hedron.offload")));
  return Math.max(forDevice, sizeOf(functions) - forDevice);
}

/** The code that the kernels add to one function. */
export class Growth {
  private inlined = 0;

  /** Returns the refusal of a kernel that is too large. Marks one that should stay a function of its own. */
  admit({ kernel, entry }: ReplaceRegion): Extract<ScopResult, { kind: "declined" }> | undefined {
    const functions = definedFunctions(kernel);
    const size = countedSizeOf(functions);
    if (size > largestKernel) {
      const reason = `the new loops would have ${size} instructions, and the limit is ${largestKernel}`;
      return { kind: "declined", reason, tryParts: true };
    }
    const inlined = functions.filter(({ attributes }) => !attributes.has("noinline"));
    if (this.inlined + sizeOf(inlined) <= mostInlined) {
      this.inlined += sizeOf(inlined);
      return undefined;
    }
    for (const fn of inlined) if (fn.name === entry) fn.attributes = fn.attributes.with("noinline");
    return undefined;
  }
}

function sizeOf(functions: readonly IrFunction[]): number {
  return functions.flatMap(({ blocks }) => blocks).reduce((sum, block) => sum + block.instructions.length, 0);
}
