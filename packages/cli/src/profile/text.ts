/** A ranking for the terminal. */
import colors from "picocolors";
import { counted, percent } from "../wording.ts";
import type { Fate } from "./nests.ts";
import type { RankedNest, Ranking } from "./ranking.ts";

/** Those below this share are listed only to make up the first few. */
const [leastShare, fewestListed, mostListed] = [0.005, 5, 25];

export function rankingText({ seconds, nests, optimized, outside, obstacles }: Ranking): string {
  const listed = nests.filter(({ share }, at) => at < fewestListed || (at < mostListed && share >= leastShare));
  const rest = nests.slice(listed.length);
  const [obstacle] = obstacles;
  return [
    ...listed.flatMap(nestLines),
    ...(rest.length > 0
      ? [
          `${percent(rest.reduce((sum, { share }) => sum + share, 0)).padStart(6)}  ${counted(rest.length, "further nest")}`,
        ]
      : []),
    "",
    colors.bold(`Optimized code ran for ${percent(optimized)} of the time.`) +
      ` The run took ${seconds.toFixed(2)} s of processor time, ${percent(outside)} of it outside the program's loops.`,
    obstacle
      ? `The obstacle that holds the most time, ${percent(obstacle.share)}: ${obstacle.cause}${obstacle.advice ? `; ${obstacle.advice}` : ""}`
      : "No obstacle holds any time.",
  ].join("\n");
}

function nestLines({
  file,
  lines: [line, ...others],
  function: name,
  share,
  calls,
  transformation,
  fates,
}: RankedNest): string[] {
  const company = others.length > 0 ? ` (with ${others.length > 1 ? "lines" : "line"} ${others.join(", ")})` : "";
  const shown = fates.filter(({ seconds }, at) => at < 3 || seconds > 0);
  const details = [
    ...(transformation ? [`${colors.green("transformed")}: ${transformation}`] : []),
    ...shown.flatMap(fateLines),
  ];
  return [
    `${percent(share).padStart(6)}  ${colors.bold(`${file}:${line}`)}${company} in ${name}, ${callsText(calls)}`,
    ...details.map((text) => `        ${text}`),
  ];
}

function fateLines(fate: Fate): string[] {
  const { kind, text, calls } = fate;
  const sizes = sizesText(fate);
  if (kind === "alone") return [`${colors.yellow("left alone")}: ${text}`, ...(sizes ? [sizes] : [])];
  const moved = fate.sizes.flatMap((size) =>
    size.kind === "bytes" ? `${counted(size.value, "byte")} ${size.text}` : [],
  );
  const ran = moved.length > 0 ? `went to the device, each moving ${moved.join(" and ")}` : `ran the ${text} version`;
  return [`${callsText(calls)} ${kind === "version" ? ran : text}${sizes && `, ${sizes}`}`];
}

/** The runtime estimates a count beyond this. */
const exactCalls = 1 << 16;

function callsText(calls: number): string {
  return calls > exactCalls ? `about ${counted(Number(calls.toPrecision(2)), "call")}` : counted(calls, "call");
}

/** Not a constant, a value that the compiler has derived, or the declaration of a loop's own counter. */
function isVariable(text: string): boolean {
  return /^[A-Za-z_][\w.>%[\]-]*$/.test(text) && !/^(int|long|unsigned|size_t|auto)$/.test(text);
}

/** Trip counts stand in where no size has a name. The runtime gives -1 for one that it cannot tell, and -2 for no loop. */
function sizesText({ sizes, sizesVary }: Fate): string {
  const named = sizes
    .filter(({ kind, text }) => kind === "distance" || (kind === "parameter" && isVariable(text)))
    .map(({ kind, text, value }) => `${text} = ${value}${kind === "distance" ? " bytes" : ""}`);
  const trips = sizes
    .filter(({ kind, value }) => kind === "trips" && value !== -2)
    .map(({ value }) => (value > 0 && value < 2 ** 31 - 2 ? `${value}` : "?"));
  const text =
    named.length > 0
      ? [...new Set(named)].join(", ")
      : trips.some((each) => each !== "?") && `${trips.join(" × ")} iterations`;
  return text ? `${sizesVary ? "usually " : ""}at ${text}` : "";
}
