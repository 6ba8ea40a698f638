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
  const { inFinal } = outcome;
  const final = inFinal ? `, in the final (95%: ${inFinal.low.toFixed(2)} to ${inFinal.high.toFixed(2)})` : "";
  return `${ratio}  ${candidate}${final}${outcome.gain ? colors.green("  confirmed and saved") : ""}`;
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
  const results = site.trials.flatMap(({ outcome }) => (outcome.kind === "timed" ? [outcome] : []));
  if (!isDefault(choice)) return `${site.place} gets ${describeChoice(choice, site.copies[0])}.`;
  const ratios = results.filter(({ inFinal }) => !inFinal).map(({ ratio }) => ratio);
  if (ratios.length === 0) return undefined;
  // The greatest of many short measurements is mostly luck, so a final's comes first.
  const best = results.findLast(({ inFinal }) => inFinal)?.ratio ?? Math.max(...ratios);
  return `${site.place} keeps the default; of ${ratios.length} timed, the best other ran at ${best.toFixed(2)}×.`;
}
