/** What later builds need of a run: which loops are worth new code, and how they were called. */
import type { Profile, ProfiledFunction, SiteLine, Usage } from "@hedron/registration/profile";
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
    const regions = groupedBy(own, ({ model }) => model).flatMap((copies) => usageOf(copies, recording.seconds) ?? []);
    const loops = [...new Set(own.flatMap((nest) => nest.loops))].sort((a, b) => a - b);
    return { ...host, hot: loops, ...(regions.length > 0 && { regions }) };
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

/** New code may be cold only because it is fast, so what counts is the time that it saves. */
function hotAmong(nests: readonly RunNest[], { seconds: total, interval }: Recording): RunNest[] {
  const savingOf = ({ fates, gain = 1 }: RunNest): number => {
    const versions = fates.filter(({ kind }) => kind === "version");
    // One that no sample has met took about half an interval at most.
    return versions.length === 0
      ? 0
      : Math.max(interval / 2, sumOf(versions, "seconds")) * (doubt * Math.max(2, gain) - 1);
  };
  let loss = 0;
  return nests
    .toSorted((a, b) => savingOf(a) - savingOf(b))
    .filter((nest) => {
      const isHot = nest.seconds >= leastShare * total || loss + savingOf(nest) > mostLoss * total;
      if (!isHot) loss += savingOf(nest);
      return isHot;
    });
}

function usageOf(copies: readonly RunNest[], total: number): Usage | undefined {
  const [{ model }] = copies;
  const fates = mergedFates(copies.flatMap((copy) => copy.fates));
  if (model === undefined || fates.length === 0) return undefined;
  const sizes = fates[0].sizes.flatMap(({ number, value }) =>
    number && Number.isSafeInteger(value) ? [[number, value] as const] : [],
  );
  const seconds = sumOf(copies, "seconds");
  const versions = fates.filter((fate) => fate.kind === "version" && fate.seconds >= seconds / 20);
  return {
    model,
    share: rounded(seconds / total),
    sizes: Object.fromEntries(sizes),
    versions: versions.map(({ text }) => text),
    ...(fates.some(({ kind }) => kind === "guard") && {
      failsGuard: true,
    }),
  };
}

function rounded(value: number): number {
  return Math.round(1000 * value) / 1000;
}
