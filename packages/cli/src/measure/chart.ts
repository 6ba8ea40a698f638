/** Speed-ups as an SVG bar chart, with their confidence intervals. */
import { escaped } from "../markup.ts";
import { type BuildResult, type Comparison, type Entrant, titles } from "./comparison.ts";

const fills: Record<Entrant, string> = { plain: "#9aa5b5", polly: "#e0a23c", untuned: "#9dbbeb", hedron: "#3b78d8" };
const [left, barWidth, width, rowHeight] = [70, 440, 760, 22];

export function chartOf(comparisons: readonly Comparison[], caption: readonly string[]): string {
  const ratios = comparisons.flatMap(({ builds }) =>
    builds.map((build) => ("failure" in build ? 1 : (build.speedUp?.ratio ?? 1))),
  );
  const longest = 1.15 * Math.max(...ratios);
  // Few rounds give intervals of any length, which stop at the edge.
  const x = (ratio: number): number => Math.round(left + barWidth * Math.min(ratio / longest, 1));
  const bar = (build: BuildResult): string => {
    const title = `<text x="${left - 8}" y="14" text-anchor="end">${titles[build.optimizer]}</text>`;
    if ("failure" in build) return `${title}<text x="${left}" y="14">failed</text>`;
    const { ratio = 1, low = 1, high = 1, isNoise = false } = build.speedUp ?? {};
    const notes = [`${ratio.toFixed(2)}×`, isNoise && "noise", build.outputs === "differ" && "outputs differ"];
    return (
      `${title}<rect x="${left}" y="2" width="${x(ratio) - left}" height="16" fill="${fills[build.optimizer]}"/>` +
      `<path d="M${x(low)} 10H${x(high)}" stroke="black"/><text x="${x(high) + 6}" y="14">${notes.filter(Boolean).join(", ")}</text>`
    );
  };
  const rows = [
    ...comparisons.flatMap(({ name, builds }) => [
      `<text x="10" y="14" font-weight="bold">${escaped(name)}</text>`,
      ...builds.map(bar),
    ]),
    ...["Speed-up over the plain build, with its 95% confidence interval.", ...caption].map(
      (line) => `<text x="10" y="14" font-size="11" fill="#555">${escaped(line)}</text>`,
    ),
  ];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${rowHeight * (rows.length + 1)}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
${rows.map((row, at) => `<g transform="translate(0 ${rowHeight * (at + 0.5)})">${row}</g>`).join("\n")}
</svg>
`;
}
