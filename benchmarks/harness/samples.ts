/** Statistics of repeated timings. Other work only ever adds time, so the best run stands for a build. */
import { typicalSeconds } from "@hedron/cli/statistics";

export function best(seconds: readonly number[]): number {
  return Math.min(...seconds);
}

/** How far the median run lies above the best one, as a fraction of it; of several builds, the most. */
export function spread(...builds: readonly (readonly number[])[]): number {
  return Math.max(...builds.map((seconds) => typicalSeconds(seconds) / best(seconds) - 1));
}

export function leastBy<T>(items: readonly T[], key: (item: T) => number): T {
  return items.reduce((least, item) => (key(item) < key(least) ? item : least));
}
