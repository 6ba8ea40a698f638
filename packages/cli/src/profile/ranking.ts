/** The nests of the source by their share of a run. */
import { causeAndAdvice } from "../explain/obstacles.ts";
import { type Fate, groupedBy, longestFirst, mergedFates, type RunNest, sumOf } from "./nests.ts";

export interface RankedNest {
  readonly file: string;
  /** Several if new loops replace adjacent nests together. */
  readonly lines: readonly number[];
  readonly function: string;
  readonly share: number;
  readonly seconds: number;
  readonly calls: number;
  /** What was done to it, if anything. */
  readonly transformation?: string;
  readonly fates: readonly Fate[];
}

/** What `--json` prints for a program. */
export interface Ranking {
  readonly run: string;
  readonly seconds: number;
  readonly nests: readonly RankedNest[];
  /** The shares of the time that went to new code, and to no loop of the program. */
  readonly optimized: number;
  readonly outside: number;
  /** The longest first. */
  readonly obstacles: readonly { readonly cause: string; readonly advice?: string; readonly share: number }[];
}

/** Inlining, headers and templates give copies of a nest, which count together. `shown` gives a file's name. */
export function rankingOf(
  run: string,
  total: number,
  copies: readonly RunNest[],
  shown: (path: string) => string,
): Ranking {
  const nests = groupedBy(longestFirst(copies), ({ file, lines: [line], host }) => [file, line || host]).map(
    (group): RankedNest => {
      const [{ file, lines, function: name }] = group;
      const outermost = group.some(({ isBehind }) => !isBehind) ? group.filter(({ isBehind }) => !isBehind) : group;
      const seconds = sumOf(group, "seconds");
      return {
        file: shown(file),
        lines,
        function: name,
        share: seconds / total,
        seconds,
        calls: sumOf(outermost, "calls"),
        transformation: group.find(({ gain }) => gain !== undefined)?.message,
        fates: mergedFates(group.flatMap(({ fates }) => fates)),
      };
    },
  );
  const fates = nests.flatMap((nest) => nest.fates);
  const stopped = fates
    .filter(({ kind, seconds }) => kind !== "version" && seconds > 0)
    .map(({ kind, text, seconds }) => ({
      ...(kind === "alone" ? causeAndAdvice(text) : { cause: `calls ${text}` }),
      seconds,
    }));
  const obstacles = groupedBy(stopped, ({ cause }) => cause).map((group) => {
    const [{ seconds: _, ...obstacle }] = group;
    return { ...obstacle, share: sumOf(group, "seconds") / total };
  });
  return {
    run,
    seconds: total,
    nests: longestFirst(nests),
    optimized:
      sumOf(
        fates.filter(({ kind }) => kind === "version"),
        "seconds",
      ) / total,
    outside: Math.max(0, 1 - sumOf(nests, "share")),
    obstacles: obstacles.sort((a, b) => b.share - a.share),
  };
}
