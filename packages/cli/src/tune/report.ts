/** What `hedron tune` prints. */
import { isDefault } from "@hedron/registration/tuning";
import colors from "picocolors";
import { describeSpeedUp } from "../measure/comparison.ts";
import { describeChoice } from "./moves.ts";
import type { Search, Site, Trial } from "./search.ts";

/** The ratio is to the leader of the time. A repeat gets no line. */
export function describeTrial({ place, copies }: Site, { choice, outcome }: Trial): string | undefined {
  if (outcome.kind === "repeat") return undefined;
  const candidate = `${place}: ${describeChoice(choice, copies[0])}`;
  if (outcome.kind === "disqualified") return `${colors.red("failed")}  ${candidate}: ${outcome.reason}`;
  const ratio = (outcome.ratio === 0 ? "slow" : `${outcome.ratio.toFixed(2)}×`).padStart(6);
  return `${ratio}  ${candidate}${outcome.gain ? colors.green("  confirmed and saved") : ""}`;
}

export function summarize(search: Search): string[] {
  const { sites, gain } = search;
  if (sites.length === 0) return ["There is no nest to tune; `hedron explain` tells why."];
  const untried = sites.flatMap((site) => search.untried(site)).length;
  return [
    ...sites.flatMap((site) => describeSite(search, site) ?? []),
    gain ? `Over the default: ${describeSpeedUp(gain)}.` : "No candidate was confirmed to be faster.",
    ...(untried > 0 ? [`${untried} candidates were not tried; a longer --time or --nest reaches more of them.`] : []),
  ];
}

function describeSite(search: Search, site: Site): string | undefined {
  const choice = search.choiceAt(site);
  const ratios = site.trials.flatMap(({ outcome }) => (outcome.kind === "timed" ? [outcome.ratio] : []));
  if (!isDefault(choice)) return `${site.place} gets ${describeChoice(choice, site.copies[0])}.`;
  if (ratios.length === 0) return undefined;
  return `${site.place} keeps the default; of ${ratios.length} timed, the best other ran at ${Math.max(...ratios).toFixed(2)}×.`;
}
