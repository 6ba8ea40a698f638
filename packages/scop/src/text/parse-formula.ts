/** Reads what `printFormula`, `printTest` and `printAccess` write. Faults are `NotationError`s. */
import { parseAffine, parseConditions } from "@hedron/polyhedra";
import type { Access } from "../expression.ts";
import { affineFormula, type Formula, type Test } from "../formula.ts";

/** The parts between the separators that lie outside all brackets. */
export function splitOutside(text: string, separator: string): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    if ("([{".includes(text[at])) depth++;
    else if (")]}".includes(text[at])) depth--;
    else if (depth === 0 && at >= start && text.startsWith(separator, at)) {
      parts.push(text.slice(start, at));
      start = at + separator.length;
    }
  }
  return [...parts, text.slice(start)];
}

/** What is inside, if one pair of parentheses encloses the whole text. */
function enclosed(text: string): string | undefined {
  const inside = /^\((.*)\)$/.exec(text)?.[1];
  return inside !== undefined && splitOutside(text, " ").length === 1 ? inside : undefined;
}

export function parseFormula(text: string): Formula {
  if (!/\*|\b(min|max)\(/.test(text)) return affineFormula(parseAffine(text));
  for (const [kind, separator] of [["sum", " + "] as const, ["product", " * "] as const]) {
    const parts = splitOutside(text, separator);
    if (parts.length > 1) return { kind, operands: parts.map(parseFormula) };
  }
  const [, extremum, operands] = /^(min|max)\((.*)\)$/.exec(text) ?? [];
  if (extremum === "min" || extremum === "max")
    return { kind: extremum, operands: splitOutside(operands, ", ").map(parseFormula) };
  const inside = enclosed(text);
  return inside === undefined ? affineFormula(parseAffine(text)) : parseFormula(inside);
}

export function parseTest(text: string): Test {
  if (text === "true" || text === "false") return { kind: text === "true" ? "all" : "any", operands: [] };
  for (const [kind, separator] of [["all", " and "] as const, ["any", " or "] as const]) {
    const parts = splitOutside(text, separator).map(enclosed);
    if (parts.every((part) => part !== undefined)) return { kind, operands: parts.map(parseTest) };
  }
  const sides = splitOutside(text, " <= ");
  if (sides.length !== 2 || / (and|or) /.test(text)) return { kind: "within", set: parseConditions(text) };
  return { kind: "atMost", left: parseFormula(sides[0]), right: parseFormula(sides[1]) };
}

export function parseAccess(text: string): Access {
  const [array, ...subscripts] = text.replaceAll("]", "").split("[");
  return { array, subscripts: subscripts.map((subscript) => parseAffine(subscript)) };
}
