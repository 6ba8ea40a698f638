import { type Call, calleeName, type Invoke } from "@hedron/ir";
import { Declined } from "../rejection.ts";
import type { Wording } from "../wording.ts";

const complexArithmetic = /^__(mul|div)[hsdxt]c3$/;

/** Calls that the source does not show: the pattern, what the user wrote, and what would help. */
const runtimeCalls: readonly (readonly [RegExp, Wording, Wording])[] = [
  [
    /^llvm\.stack(save|restore)/,
    {
      c: "a variable-length array is declared in the loop",
      fortran: "an automatic or temporary array is made in the loop",
    },
    { c: "declare it before the nest", fortran: "declare it before the nest, or write the array expression as a loop" },
  ],
  [
    /^(_Zn[wa]m|_Zd[la]Pv)|_M_realloc_(insert|append)/,
    "a container is created, grown or destroyed",
    "size it before the nest, and index it",
  ],
  [
    /^(malloc|calloc|realloc|aligned_alloc|posix_memalign|free)$/,
    { c: "memory is allocated or released", fortran: "memory is allocated or released, perhaps for a temporary array" },
    { c: "allocate before the nest", fortran: "allocate before the nest, or write the array expression as a loop" },
  ],
  [
    /^_FortranAAssign/,
    "an assignment to a whole array calls the run-time library",
    "assign to a section, as in a(:, :) = b",
  ],
  [
    /^(__ubsan_|llvm\.[su](add|sub|mul)\.with\.overflow)/,
    "a test for overflow or undefined behaviour",
    "build without -fsanitize=undefined or -ftrapv",
  ],
  [
    /^(_FortranAio|_ZNS[oi]|_ZSt16__ostream_insert)|^(f?printf|f?puts|f?putc|putchar|fread|fwrite)$/,
    "input or output",
    "move it out of the nest",
  ],
  [/^_FortranA/, "an intrinsic or a statement calls the run-time library", "move it out of the nest"],
];

/** Why a call is in the way, with the advice that fits its kind. */
export function callRejection(call: Call | Invoke): Declined {
  const name = calleeName(call);
  const because = (detail: Wording, advice?: Wording): Declined => new Declined("call", call, detail, advice);
  if (name === undefined) return because("through a pointer", "call the function by name, or in a loop of its own");
  if (complexArithmetic.test(name)) {
    return because(`a complex ${name.includes("mul") ? "product" : "quotient"} calls the library`, {
      c: "-fcx-limited-range computes it in line",
      fortran: "write it out by real and imaginary parts",
    });
  }
  const known = runtimeCalls.find(([pattern]) => pattern.test(name));
  if (known) return because(known[1], known[2]);
  const isProcedure = call.type.kind === "void" || call.type.kind === "pointer";
  const advice = {
    c: "move the call out of the nest, or make the function inlinable",
    fortran: "move the call out of the nest, or write the subroutine's body into the loop",
  };
  return because({ c: sourceName(name), fortran: fortranName(name) }, isProcedure ? advice : undefined);
}

/** `solve` for `solve_`, and for `_QMgridPsolve` in the module `grid`. */
function fortranName(symbol: string): string {
  return symbol.replace(/^_Q.*[A-Z]|_$/, "");
}

/** `solve` for `_ZL5solvePd`, `Grid::at` for `_ZNK4Grid2atEii`. Any name that is more involved stays as it is. */
function sourceName(symbol: string): string {
  const [prefix, nested] = /^_Z(?:L|(NK?))?/.exec(symbol) ?? [];
  if (prefix === undefined) return symbol;
  const parts: string[] = [];
  let rest = symbol.slice(prefix.length);
  do {
    const [digits] = /^\d+/.exec(rest) ?? [];
    if (digits === undefined) return symbol;
    parts.push(rest.slice(digits.length, digits.length + Number(digits)));
    rest = rest.slice(digits.length + Number(digits));
  } while (nested && !rest.startsWith("E"));
  return parts.join("::");
}
