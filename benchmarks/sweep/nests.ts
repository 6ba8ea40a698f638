/** The nests of the sweep, as the macros of `nest.h` declare them in `nests/`. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { compile } from "mathjs/number";

/** A value for each size that the nest uses. */
export type Sizes = readonly number[];

export interface NestArray {
  /** The name of its macro. */
  readonly kind: string;
  readonly type: string;
  readonly rows: number;
  readonly columns: number;
}

export interface Nest {
  readonly name: string;
  readonly group: string;
  readonly source: string;
  /** Those of n, m and k that it uses. */
  readonly sizeNames: readonly string[];
  work(sizes: Sizes): number;
  arrays(sizes: Sizes): NestArray[];
}

export const allSizeNames: readonly string[] = ["n", "m", "k"];
const folder = fileURLToPath(new URL("nests", import.meta.url));

export function allNests(): Nest[] {
  return readdirSync(folder)
    .sort()
    .flatMap((file) => {
      const source = join(folder, file);
      const declarations = readFileSync(source, "utf8").matchAll(/^NEST\((\w+), ([^,]+),\s([^{]*)\)\n\{/gm);
      return [...declarations].map(([, name, work, arrays]) => nestOf(source, name, work, arrays));
    });
}

function nestOf(source: string, name: string, work: string, arrayList: string): Nest {
  const sizeNames = allSizeNames.filter((size) => new RegExp(`\\b${size}\\b`).test(work));
  const formula = (text: string): ((sizes: Sizes) => number) => {
    const compiled = compile(text);
    return (sizes) => compiled.evaluate(Object.fromEntries(sizeNames.map((size, at) => [size, sizes[at]])));
  };
  const arrays = arrayList.split(/,\s+(?=[A-Z])/).map((declaration) => {
    const [, kind, inside] = /^(\w+)\((.*)\)$/.exec(declaration.trim()) ?? [];
    const [type, , ...extents] = inside.split(", ");
    const [rows, columns] = extents.length === 2 ? extents : [kind === "DOMINANT" ? extents[0] : "1", extents[0]];
    return { kind, type, rows: formula(rows), columns: formula(columns) };
  });
  return {
    name: name.replaceAll("_", "-"),
    group: basename(source, ".c"),
    source,
    sizeNames,
    work: formula(work),
    arrays: (sizes) =>
      arrays.map(({ rows, columns, ...rest }) => ({ ...rest, rows: rows(sizes), columns: columns(sizes) })),
  };
}

export function symbolOf({ name }: Nest): string {
  return name.replaceAll("-", "_");
}

function cellBytes(type: string): number {
  const real = type.includes("long") ? 16 : type.includes("double") ? 8 : 4;
  const bits = /int(\d+)/.exec(type)?.[1];
  return bits ? Number(bits) / 8 : type.includes("complex") ? 2 * real : real;
}

export function bytesOf(nest: Nest, sizes: Sizes): number {
  return nest.arrays(sizes).reduce((total, { type, rows, columns }) => total + cellBytes(type) * rows * columns, 0);
}
