/** The pipelines of LLVM's own passes that the bridge runs for us. */
import type { IrFunction } from "@hedron/ir";
import type { Pass } from "@hedron/pass-manager";

const combine = "instcombine<no-verify-fixpoint>";

/** After vectorizer-start LLVM runs few scalar passes, so generated code gets them before it is inlined. */
export const cleanUp: string = [
  `sroa,early-cse,${combine},simplifycfg`,
  "loop-mssa(licm,loop-rotate,licm),loop(indvars,loop-unroll-full)",
  `sroa,gvn,${combine},simplifycfg`,
].join(",");

/** By the name of the pass that stands for it. */
export const llvmPipelines: ReadonlyMap<string, string> = new Map([
  [
    "polly-canonicalize",
    `sroa,early-cse,${combine},simplifycfg,reassociate,loop(loop-rotate),${combine},loop(indvars)`,
  ],
]);

/** Holds a place in a plan, which gives the step to LLVM. */
export function llvmPassOf(name: string): Pass<IrFunction> {
  return {
    name,
    run() {
      throw new Error(`in LLVM, '${name}' must be a step of its own`);
    },
  };
}
