/** What later builds need of a run: which loops are worth new code, and how they were called. */
import {
  deservesOwnVersion,
  type Profile,
  type ProfiledFunction,
  type SiteLine,
  type Usage,
} from "@hedron/registration/profile";
import { groupedBy, mergedFates, type RunNest, sumOf } from "./nests.ts";
import type { Ranking } from "./ranking.ts";
import type { Recording } from "./sampler.ts";

/** All cold nests together are estimated to lose at most this share of the run by keeping their loops. */
const mostLoss = 0.01;
/** A nest without new code stays open to it from this share on. */
const leastShare = 0.01;
/** The model may be this wrong about a gain. */
const doubt = 2;

export function profileOf(
  ranking: Ranking,
  nests: readonly RunNest[],
  lines: readonly SiteLine[],
  recording: Recording,
): Profile {
  const hot = hotAmong(nests, recording);
  const hosts = lines.flatMap(({ kind, ...host }) => ("shape" in host ? host : []));
  const functions = hosts.map((host): ProfiledFunction => {
    const own = hot.filter((nest) => JSON.stringify(nest.host) === JSON.stringify(host));
    const regions = groupedBy(own, ({ model }) => model).flatMap((copies) => usageOf(copies, recording) ?? []);
    const loops = [...new Set(own.flatMap((nest) => nest.loops))].sort((a, b) => a - b);
    const isSettled =
      own.length > 0 &&
      own.every(({ model, gain }) => model !== undefined || gain === undefined) &&
      regions.every(
        (region) => region.trees?.length === 0 && region.versions.length === 0 && !deservesOwnVersion(region),
      );
    return { ...host, hot: loops, ...(regions.length > 0 && { regions }), ...(isSettled && { isSettled }) };
  });
  const places = ranking.nests
    .filter(({ share }) => share > 0)
    .map(({ file, lines: own, function: name, share, calls }) => ({
      file,
      lines: [...own],
      function: name,
      share: rounded(share),
      calls,
    }));
  return { run: ranking.run, seconds: rounded(recording.seconds), places, functions };
}

/** New code may take little time only because it is fast, so what counts is the time that it saves. */
function savingOf({ fates, gain = 1 }: Pick<RunNest, "fates" | "gain">, { interval }: Recording): number {
  const versions = fates.filter(({ kind }) => kind === "version");
  // One that no sample has met took about half an interval at most.
  return versions.length === 0
    ? 0
    : Math.max(interval / 2, sumOf(versions, "seconds")) * (doubt * Math.max(2, gain) - 1);
}

function hotAmong(nests: readonly RunNest[], recording: Recording): RunNest[] {
  const total = recording.seconds;
  let loss = 0;
  return nests
    .toSorted((a, b) => savingOf(a, recording) - savingOf(b, recording))
    .filter((nest) => {
      const isHot = nest.seconds >= leastShare * total || loss + savingOf(nest, recording) > mostLoss * total;
      if (!isHot) loss += savingOf(nest, recording);
      return isHot;
    });
}

function usageOf(copies: readonly RunNest[], recording: Recording): Usage | undefined {
  const [{ model, trees, gain }] = copies;
  const total = recording.seconds;
  const fates = mergedFates(copies.flatMap((copy) => copy.fates));
  if (model === undefined || fates.length === 0) return undefined;
  const sizes = fates[0].sizes.flatMap(({ number, value }) =>
    number && Number.isSafeInteger(value) ? [[number, value] as const] : [],
  );
  const seconds = sumOf(copies, "seconds");
  const ran = fates.filter(({ kind }) => kind === "version");
  const versions = ran.filter((fate) => fate.seconds >= seconds / 20).map(({ text }) => text);
  const failsGuard = fates.some(({ kind }) => kind === "guard");
  const minor = ran.filter(({ text }) => !versions.includes(text));
  // The large version stands in for those that seldom ran. And the nests inside get versions only behind a guard.
  const needsLarge = failsGuard || savingOf({ fates: minor, gain }, recording) > (mostLoss / 2) * total;
  const isKept = (name: string): boolean => versions.includes(name) || (name === "large" && needsLarge);
  return {
    model,
    share: rounded(seconds / total),
    sizes: Object.fromEntries(sizes),
    versions,
    ...(failsGuard && { failsGuard }),
    ...(trees && { trees: trees.filter(({ name }) => isKept(name)) }),
  };
}

function rounded(value: number): number {
  return Math.round(1000 * value) / 1000;
}
