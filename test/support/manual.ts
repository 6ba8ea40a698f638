import { readdirSync, readFileSync } from "node:fs";
import { inCheckout } from "./paths.ts";

/** By their paths from the checkout's root. */
export const pages: readonly string[] = [
  "README.md",
  ...readdirSync(inCheckout("docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export function textOf(page: string): string {
  return readFileSync(inCheckout(page), "utf8");
}

/** The code blocks of one language on a page. */
export function blocksOf(page: string, language: string): string[] {
  return [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, tag, code]) =>
    tag === language ? [code] : [],
  );
}
