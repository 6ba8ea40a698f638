import { Attributes } from "./attributes.ts";

const arithmetic = new Set(
  `abs smin smax umin umax fshl fshr ctpop ctlz cttz bswap fabs copysign minnum maxnum minimum maximum fma fmuladd sqrt
  floor ceil trunc rint nearbyint round roundeven sin cos exp exp2 log log2 log10 pow powi`.split(/\s+/),
);
const pure = Attributes.of("nounwind", "speculatable", "willreturn", "memory(none)");

/** LLVM knows the attributes of an intrinsic from its name, so people who write IR leave them out. */
export function impliedAttributes(functionName: string): Attributes {
  const [prefix, operation] = functionName.split(".", 2);
  return prefix === "llvm" && arithmetic.has(operation) ? pure : Attributes.none;
}
