import { readFileSync } from "node:fs";

/** The code blocks of one language on a page, given by its path from the checkout's root. */
export function blocksOf(page: string, language: string): string[] {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), "utf8");
  return [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, tag, code]) => (tag === language ? [code] : []));
}
