/** What the printers of all languages share. */
import { offset, printAffine } from "./affine.ts";
import type { ArrayStorage } from "./storage.ts";
import type { Cell, Fold } from "./syntax.ts";

export function grouped(text: string): string {
  return text.includes(" ") ? `(${text})` : text;
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `    ${line}`);
}

/** The subscripts of a cell, the outermost first, for an array whose own start at `origin`. */
export function printSubscripts(
  { subscripts, folds }: Cell,
  { shifts }: ArrayStorage,
  origin: number,
  printFold: (value: string, fold: Fold) => string,
): string[] {
  return subscripts.map((subscript, dimension) => {
    const [fold, shift] = [folds?.[dimension], shifts[dimension] + origin];
    if (!fold) return printAffine(offset(subscript, shift));
    const folded = printFold(grouped(printAffine(subscript)), fold);
    return shift === 0 ? `(${folded})` : `${folded} + ${shift}`;
  });
}

/** The position of a cell in an array by rows. */
export function flattened(subscripts: readonly string[], lengths: readonly string[]): string {
  return subscripts.reduce((row, column, at) => `${grouped(row)} * ${grouped(lengths[at - 1])} + ${column}`);
}
