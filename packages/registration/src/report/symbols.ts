/** Functions and global variables by their names in the source, and not as the linker knows them. */
import { fortranName, isFortran } from "@hedron/scop-detection";
import type { FunctionContext } from "../regions/context.ts";

type Naming = Pick<FunctionContext, "fn" | "demangle">;

/** A symbol of C++ or of flang, with any suffixes that LLVM gave to a copy. A path's parts are not symbols. */
const mangled = /(?<![\w/.$-])_(?:Z[\w$]+|Q[A-Z]\w*)(?:\.+\w+)*(?![\w/])/g;

export function withSourceNames(text: string, naming: Naming): string {
  return text.replace(mangled, (symbol) => {
    const name = sourceName(symbol, naming);
    return symbol.startsWith(`${name}.`) ? symbol : name;
  });
}

/** `Grid::at` for `_ZNK4GridIdE2atEii`, and `solve` for `_QMgridPsolve`. */
export function sourceName(symbol: string, { fn, demangle }: Naming): string {
  const [stem] = symbol.split(".");
  if (stem.startsWith("_Z")) return withoutArguments(demangle(stem));
  return stem.startsWith("_Q") || isFortran(fn) ? fortranName(stem) : symbol;
}

/** One word for a global variable. There is none for a constant or a common block that the compiler has named. */
export function globalName(symbol: string, naming: Naming): string | undefined {
  if (/^(_QQ|__BLNK__|\.)/.test(symbol)) return undefined;
  // clang puts the function's name in front of that of a static variable in C.
  const words = sourceName(symbol.replace(/^__const\./, ""), naming).split(/::|\./);
  return words.findLast((word) => /^[A-Za-z_]/.test(word));
}

/** The brackets in an operator's name, and those around a scope without one, enclose no arguments. */
const token = /\boperator(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)|\(anonymous namespace\)::|\[abi:\w+\]|__cxx11::|./gs;

/** Drops the arguments of templates and of enclosing functions, and what the library hides in its names. */
function withoutArguments(name: string): string {
  let depth = 0;
  const kept = (name.match(token) ?? []).filter((each) => {
    if (each === "<" || each === "(") depth++;
    const isKept = depth === 0 && (each.length === 1 || each.startsWith("operator"));
    if (each === ">" || each === ")") depth--;
    return isKept;
  });
  return kept
    .join("")
    .replace(/ const(?=::)/g, "")
    .replace(/\$_\d+|'lambda\d*'/g, "lambda")
    .trim();
}
