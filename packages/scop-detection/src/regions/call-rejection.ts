import { type Call, callArguments, calleeName, type Invoke } from "@hedron/ir";
import type { Advice } from "../advice.ts";
import { Declined } from "../rejection.ts";
import { fortranName, type Wording } from "../wording.ts";
import { hasPlainSignature } from "./signatures.ts";

export const arrayInLoop: Wording = {
  c: "a variable-length array is declared in the loop",
  fortran: "an automatic or temporary array is made in the loop",
};

/** Calls that the source does not show: the pattern, what the user wrote, and what would help. */
const runtimeCalls: readonly (readonly [RegExp, Wording, Advice])[] = [
  [/^__mul[hsdxt]c3$/, "a complex product calls the library", ["limited-range", "complex-by-parts"]],
  [/^__div[hsdxt]c3$/, "a complex quotient calls the library", ["limited-range", "complex-by-parts"]],
  [/^llvm\.stack(save|restore)/, arrayInLoop, "declare-before"],
  [/^(_Zn[wa]m|_Zd[la]Pv)|_M_realloc_(insert|append)/, "a container is created, grown or destroyed", "size-container"],
  [
    /^(malloc|calloc|realloc|aligned_alloc|posix_memalign|free)$/,
    { c: "memory is allocated or released", fortran: "memory is allocated or released, perhaps for a temporary array" },
    ["allocate-before", "elementwise-loops"],
  ],
  [
    /^_FortranA(IsContiguous|Copy(In|Out)Assign)$/,
    "an argument is copied by the run-time library unless it is contiguous",
    "contiguous",
  ],
  [/^_FortranAAssign/, "an array assignment calls the run-time library", "elementwise-loops"],
  [
    /^(__ubsan_|llvm\.[su](add|sub|mul)\.with\.overflow)/,
    "a test for overflow or undefined behaviour",
    "no-overflow-tests",
  ],
  [
    /^(_FortranAio|_ZNS[oi]|_ZSt16__ostream_insert)|^(f?printf|f?puts|f?putc|putchar|fread|fwrite)$/,
    "input or output",
    "move-input-output",
  ],
  [/^_FortranA/, "an intrinsic or a statement calls the run-time library", "move-call"],
];

/** The compiler's and the C++ library's functions, whose declarations the user cannot change. */
const foreignFunction = /^(llvm\.|__|_Z(NK?)?(S[tabsiod]|9__gnu_cxx))/;

/** Why a call is in the way, with the advice that fits its kind. The host gives a C++ symbol its name in the source. */
export function callRejection(call: Call | Invoke): Declined {
  const name = calleeName(call);
  const because = (detail: Wording, advice: Advice): Declined => new Declined("call", call, detail, advice);
  if (name === undefined) return because("through a pointer", ["move-call", "call-by-name"]);
  const known = runtimeCalls.find(([pattern]) => pattern.test(name));
  if (known) return because(known[1], known[2]);
  const callee = { c: name, fortran: fortranName(name.split(".")[0]) };
  if (foreignFunction.test(name)) return because(name, "move-call");
  const mayBeConst = hasPlainSignature(call) && callArguments(call).length > 0;
  return because(callee, ["move-call", "inline-call", ...(mayBeConst ? (["const-call"] as const) : [])]);
}
