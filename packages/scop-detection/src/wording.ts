/** Words for the user that depend on the language of the source. */
import type { IrFunction } from "@hedron/ir";

/** One text for all languages, or one for C and C++ and another for Fortran. */
export type Wording = string | { readonly c: string; readonly fortran: string };

export function wordedFor({ parent }: IrFunction, wording: Wording): string {
  if (typeof wording === "string") return wording;
  // flang gives this name to every module.
  return parent.sourceFilename === "FIRModule" ? wording.fortran : wording.c;
}
