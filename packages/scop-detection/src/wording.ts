/** Words for the user that depend on the language of the source. */
import type { IrFunction } from "@hedron/ir";

/** One text for all languages, or one for C and C++ and another for Fortran. */
export type Wording = string | { readonly c: string; readonly fortran: string };

export function wordedFor(fn: IrFunction, wording: Wording): string {
  if (typeof wording === "string") return wording;
  return isFortran(fn) ? wording.fortran : wording.c;
}

export function isFortran({ parent }: IrFunction): boolean {
  // flang gives this name to every module.
  return parent.sourceFilename === "FIRModule";
}

/** `solve` for `solve_`, and for `_QMgridPsolve` in the module `grid`. flang's tags are the only capitals. */
export function fortranName(symbol: string): string {
  return symbol === "_QQmain" ? "the main program" : symbol.replace(/^_Q.*[A-Z]|(?<!^_Q.*)_$/, "");
}
