/** What differs between PTX for CUDA's driver and SPIR-V for OpenCL. */
import {
  Attributes,
  type Builder,
  declareFunction,
  functionType,
  i32,
  i64,
  integerConstant,
  type Type,
  type Value,
  voidType,
} from "@hedron/ir";
import { axisNames } from "@hedron/scop";
import { Decline } from "../decline.ts";

/** Along one axis: the thread's number in its block, the block's in the grid, and the number of blocks. */
export type Coordinate = "thread" | "block" | "blocks";

export interface BackEnd {
  /** The file of the runtime that talks to the driver. */
  readonly driver: string;
  readonly triple: string;
  readonly convention: string;
  /** For clang, to make the image from IR. */
  readonly flags: readonly string[];
  /** How many steps of a long innermost loop become one. Absent if that is left to the driver. */
  readonly unrolling?: number;
  /** Gives an `i64`. */
  coordinate(ir: Builder, which: Coordinate, axis: number): Value;
  barrier(ir: Builder): void;
  /** What the program embeds, from clang's output. */
  imageOf(compiled: Uint8Array): Uint8Array;
}

/** Both number the address spaces alike. */
export const [globalSpace, sharedSpace] = [1, 3];

const convergent = Attributes.of("convergent", "nounwind");

const ptx: BackEnd = {
  driver: "cuda",
  triple: "nvptx64-nvidia-cuda",
  convention: "ptx_kernel",
  flags: ["-target-cpu", "sm_75", "-target-feature", "+ptx70", "-O2", "-S"],
  // Left to itself, `ptxas` may unroll hundreds of steps and keep all their loads in registers.
  unrolling: 4,
  coordinate(ir, which, axis) {
    const register = { thread: "tid", block: "ctaid", blocks: "nctaid" }[which];
    return ir.cast("zext", ir.callNamed(`llvm.nvvm.read.ptx.sreg.${register}.${axisNames[axis]}`, i32, []), i64);
  },
  barrier: (ir) => void ir.callNamed("llvm.nvvm.barrier0", voidType, [], convergent),
  imageOf(compiled) {
    // Without a rounding mode, the driver may fuse a product with a sum.
    const loose = /\b(?:(?:add|sub|mul|mad)\.f\d+|\w+(?:\.\w+)*\.(?:approx|ftz|full)\b)/.exec(
      Buffer.from(compiled).toString(),
    );
    if (loose) throw new Decline(`the PTX has ${loose[0]}, which may round differently`);
    return Buffer.concat([compiled, Buffer.of(0)]);
  },
};

function callBuiltIn(ir: Builder, name: string, result: Type, argument: number): Value {
  const callee = declareFunction(ir.module, `_Z${name.length}${name}j`, functionType(result, [i32]), convergent);
  callee.convention = "spir_func";
  return ir.call(callee, [integerConstant(i32, argument)]);
}

const localFence = 1;

const spirv: BackEnd = {
  driver: "opencl",
  triple: "spirv64-unknown-unknown",
  convention: "spir_kernel",
  // The driver optimizes. LLVM's passes would make types and intrinsics that SPIR-V lacks.
  flags: ["-O0", "-disable-llvm-passes", "-emit-obj"],
  coordinate: (ir, which, axis) =>
    callBuiltIn(ir, { thread: "get_local_id", block: "get_group_id", blocks: "get_num_groups" }[which], i64, axis),
  barrier: (ir) => void callBuiltIn(ir, "barrier", voidType, localFence),
  imageOf: (compiled) => compiled,
};

export const backEnds = { ptx, spirv } as const;
export type ImageFormat = keyof typeof backEnds;
