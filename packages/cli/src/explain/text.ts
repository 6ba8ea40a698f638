/** An explanation for the terminal. */
import type { Transformation } from "@hedron/registration/report";
import colors from "picocolors";
import { counted, percent } from "../wording.ts";
import type { Explanation, Nest } from "./explanation.ts";

export function explanationText(explanation: Explanation): string {
  const { nests, obstacles } = explanation;
  const width = String(obstacles[0]?.nests).length;
  const summary = [
    colors.bold(tally(explanation)),
    ...(obstacles.length > 0 ? ["What stopped the others:"] : []),
    ...obstacles.map(
      ({ nests: count, cause, advice }) => `  ${String(count).padStart(width)}  ${cause}${advice ? `; ${advice}` : ""}`,
    ),
  ];
  return [...nests.map((nest) => nestLines(nest, nests)), summary].map((lines) => lines.join("\n")).join("\n\n");
}

export function tally({ nests, singleLoops }: Explanation): string {
  const transformed = nests.filter(({ transformation }) => transformation).length;
  const head =
    nests.length === 0 ? "Found no nest of loops." : `Transformed ${transformed} of ${counted(nests.length, "nest")}.`;
  return singleLoops === 0 ? head : `${head} Left ${counted(singleLoops, "single loop")} to LLVM.`;
}

export function shareText({ share }: Nest): string {
  return share === undefined ? "" : ` (${percent(share)} of the time)`;
}

/** The earlier nest that shows the loops which replace this one too. */
export function leaderOf(nest: Nest, nests: readonly Nest[]): Nest | undefined {
  const { transformation, file } = nest;
  const leader = nests.find(
    (other) =>
      other.file === file &&
      transformation?.lines.includes(other.line) &&
      other.transformation?.loops === transformation.loops &&
      other.transformation.device === transformation.device,
  );
  return leader === nest ? undefined : leader;
}

/** The loops of each version, and the choice among them. */
export function listingsOf(transformation: Transformation): { title: string; text: string }[] {
  const { loops, device, versions, choice, isMeasured } = transformation;
  const title = isMeasured
    ? "The first choice of version, which the program's timings may overrule"
    : "The choice of version";
  return [
    ...(device ? [{ title: "On the device", text: device }] : []),
    ...(loops ? [{ title: versions.length > 0 ? "New loops for large shapes" : "New loops", text: loops }] : []),
    ...versions.map(({ name, summary, loops: text }) => ({ title: `New loops for ${name} shapes (${summary})`, text })),
    ...(choice ? [{ title, text: choice }] : []),
  ];
}

function nestLines(nest: Nest, nests: readonly Nest[]): string[] {
  const { file, line, message, source, transformation } = nest;
  const verdict = transformation ? colors.green("transformed") : colors.yellow("left alone");
  const shown = transformation || source.length <= 12 ? source : [...source.slice(0, 10), "…"];
  const head = [
    `${colors.bold(`${file}:${line}`)}${shareText(nest)}: ${verdict}: ${message}`,
    ...shown.map((text, at) => `${colors.dim(`${String(line + at).padStart(6)} |`)} ${text}`.trimEnd()),
  ];
  if (!transformation) return head;
  const leader = leaderOf(nest, nests);
  if (leader) return [...head, `  It shares the new loops of the nest at line ${leader.line}.`];
  const { conditions } = transformation;
  return [
    ...head,
    ...listingsOf(transformation).flatMap(({ title, text }) => [
      `  ${title}:`,
      ...text.split("\n").map((each) => `    ${each}`),
    ]),
    ...(conditions.length > 0 ? ["  They run if all of this holds, and otherwise the original loops do:"] : []),
    ...conditions.map(({ claim, test }) => `    - ${claim}${test ? `: ${test}` : ""}`),
  ];
}
