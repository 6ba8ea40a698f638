/** Joins what the compiles said of each site with what the run has shown. */
import { readFileSync } from "node:fs";
import { type ProbedNest, type SiteLabel, type SiteLine, siteLine } from "@hedron/registration/profile";
import type { Recording, SiteTime } from "./sampler.ts";

export interface Size extends SiteLabel {
  readonly value: number;
}

/** Some calls of a nest that fared alike. */
export interface Fate {
  /** A new version ran; the original loops were chosen; a test of the guard failed; or the nest has no new code. */
  readonly kind: "version" | "original" | "guard" | "alone";
  /** The version's name, or the reason. */
  readonly text: string;
  readonly calls: number;
  readonly seconds: number;
  /** Those of a call that is typical of the time spent. */
  readonly sizes: readonly Size[];
  readonly sizesVary: boolean;
}

/** One copy of a nest, in one function. */
export interface RunNest extends ProbedNest {
  readonly calls: number;
  /** Without that of the nests that it holds or calls. */
  readonly seconds: number;
  /** The longest first. */
  readonly fates: readonly Fate[];
}

export function readSites(path: string): SiteLine[] {
  const lines = new Set(readFileSync(path, "utf8").split("\n").filter(Boolean));
  return [...lines].sort().map((line) => siteLine.parse(JSON.parse(line)));
}

export function nestsThatRan(lines: readonly SiteLine[], { sites }: Recording): RunNest[] {
  const ran = new Map(
    lines.flatMap((line) => (line.kind !== "function" && sites.has(line.key) ? [[line.key, line]] : [])),
  );
  const fatesOf = new Map<string, Fate[]>();
  for (const [key, line] of ran) {
    const time = sites.get(key);
    if (time && line.kind !== "nest")
      fatesOf.set(line.of, [...(fatesOf.get(line.of) ?? []), fateOf(line.kind, line.text, line.labels, time)]);
  }
  return [...ran].flatMap(([key, line]) => {
    const time = sites.get(key);
    if (line.kind !== "nest" || time === undefined) return [];
    const { nest, labels } = line;
    const hasNewCode = nest.gain !== undefined;
    const fates = hasNewCode ? mergedFates(fatesOf.get(key) ?? []) : [fateOf("alone", nest.message, labels, time)];
    return { ...nest, calls: time.calls, seconds: sumOf(fates, "seconds") + (hasNewCode ? time.seconds : 0), fates };
  });
}

export function sumOf<Key extends string>(items: readonly Readonly<Record<Key, number>>[], key: Key): number {
  return items.reduce((sum, item) => sum + item[key], 0);
}

export function groupedBy<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups.values()];
}

export function longestFirst<Item extends Pick<Fate, "seconds" | "calls">>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => b.seconds - a.seconds || b.calls - a.calls);
}

/** Equal ones become one, with the sizes of the longest. */
export function mergedFates(fates: readonly Fate[]): Fate[] {
  const merged = groupedBy(longestFirst(fates), ({ kind, text }) => [kind, text]).map((group) => ({
    ...group[0],
    calls: sumOf(group, "calls"),
    seconds: sumOf(group, "seconds"),
    sizesVary: group.some(
      ({ sizes, sizesVary }) => sizesVary || JSON.stringify(sizes) !== JSON.stringify(group[0].sizes),
    ),
  }));
  return longestFirst(merged);
}

/** The typical call is the median of the samples by the product of their sizes. */
function fateOf(kind: Fate["kind"], text: string, labels: readonly SiteLabel[], time: SiteTime): Fate {
  const lengthsIn = (values: readonly number[]): number[] =>
    values.filter((_, at) => labels[at] && !["distance", "bytes"].includes(labels[at].kind));
  const volumeOf = (values: readonly number[]): number =>
    lengthsIn(values).reduce((sum, value) => sum + Math.log(Math.max(1, value)), 0);
  const seen = (time.seen.length > 0 ? time.seen : [time.values]).toSorted((a, b) => volumeOf(a) - volumeOf(b));
  const typical = seen[Math.floor(seen.length / 2)];
  const alike = seen.filter((values) => volumeOf(values) === volumeOf(typical));
  const sizes = labels.map((label, at) => ({ ...label, value: typical[at] }));
  return { kind, text, calls: time.calls, seconds: time.seconds, sizes, sizesVary: alike.length < 0.9 * seen.length };
}
