/** The mathematical functions of the C library, which a model knows by name. */
import { type Call, callAttributes, calleeOf, f32, f64, isDeclaration } from "@hedron/ir";

export type Errno = "EDOM" | "ERANGE";

/** The errors that each can report, by the name of the `double` version. */
const libraryErrors = new Map<string, readonly Errno[]>(
  (
    [
      ["fabs floor ceil trunc round rint nearbyint fmin fmax copysign cbrt atan tanh asinh erf", []],
      ["sqrt sin cos tan asin acos acosh fmod remainder lrint llrint lround llround ilogb", ["EDOM"]],
      ["exp exp2 exp10 expm1 sinh cosh hypot atan2 erfc ldexp scalbn scalbln fdim logb nextafter", ["ERANGE"]],
      ["log log2 log10 log1p pow atanh tgamma fma", ["EDOM", "ERANGE"]],
    ] as const
  ).flatMap(([names, errors]) => names.split(" ").map((name): [string, readonly Errno[]] => [name, errors])),
);

/** A pattern for the names of all their versions. */
export const libraryNames = `(${[...libraryErrors.keys()].join("|")})[fl]?`;

const givesInteger = /^(l?l(rint|round)|ilogb)$/;

/**
 * The errors that the call can report, if it is to the library. The name alone does not tell: a program may have a
 * `remainder` or a `round` of its own. The bridge shows no bodies, and marks a callee that has one `nobuiltin`.
 */
export function libraryErrorsOf(call: Call): readonly Errno[] | undefined {
  const callee = calleeOf(call);
  if (callee.kind !== "function" || !callsLibrary(call)) return undefined;
  const stem = libraryErrors.has(callee.name) ? callee.name : callee.name.replace(/[fl]$/, "");
  const suffix = callee.name.slice(stem.length);
  const [real] = call.functionType.parameters;
  const takesReal = suffix === "l" ? real?.kind === "float" : real === (suffix === "f" ? f32 : f64);
  const hasResult = givesInteger.test(stem) ? call.type.kind === "integer" : call.type === real;
  return takesReal && hasResult ? libraryErrors.get(stem) : undefined;
}

/** The names of the functions that return fresh memory and release none. */
export const allocator = /^(malloc|calloc|aligned_alloc|_Zn[aw]m)$/;

/** A function that the module defines is the program's own, whatever its name. */
export function callsLibrary(call: Call): boolean {
  const callee = call.operands.at(-1);
  const attributes = callAttributes(call);
  const isForeign = callee?.kind === "function" && isDeclaration(callee) && !callee.isStreamed;
  return isForeign && (attributes.has("builtin") || !attributes.has("nobuiltin"));
}
