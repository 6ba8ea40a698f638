/** The benchmarks' table as an SVG chart: speed-ups on a logarithmic axis, and beside them the share of the limit. */
import { escaped } from "@hedron/cli";
import { percent, times } from "./harness/output.ts";
import type { Limit } from "./limits/limits.ts";

export interface Series {
  readonly title: string;
  readonly colour: string;
}

export interface ChartRow {
  readonly name: string;
  /** One for each series; none where the build failed. */
  readonly gains: readonly (number | undefined)[];
  readonly reached?: { readonly kind: Limit["kind"]; readonly fraction: number };
}

const width = 900;
const top = 64;
const barHeight = 9;
const gainPanel = { left: 170, width: 430 };
const limitPanel = { left: 670, width: 170 };
const computeSeries: Series = { title: "compute", colour: "#3b78d8" };
const bandwidthSeries: Series = { title: "bandwidth", colour: "#8e6bbf" };

export function chartOf(rows: readonly ChartRow[], series: readonly Series[], caption: string): string {
  const rowHeight = Math.max(series.length, 2) * barHeight + 8;
  const bottom = top + rows.length * rowHeight;
  const middleOf = (row: number): number => top + (row + 0.5) * rowHeight;
  const rowTitles = rows.flatMap(({ name }, row) => [
    row % 2 === 0 ? rectangle(0, width, middleOf(row), rowHeight, "#f4f6f9") : "",
    label(gainPanel.left - 40, middleOf(row), name, 'text-anchor="end"'),
  ]);
  const parts = [
    ...rowTitles,
    ...drawGains(rows, series, middleOf, bottom),
    ...(rows.some(({ reached }) => reached) ? drawLimits(rows, middleOf, bottom) : []),
    label(10, bottom + 18, caption, 'font-size="10" fill="#555"'),
  ];
  const height = bottom + 34;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="11">
<title>Speed-ups over the plain build, and each nest's share of its limit</title>
<rect width="100%" height="100%" fill="white"/>
${parts.filter(Boolean).join("\n")}
</svg>
`;
}

/** Bars start at 1×, so a slow-down points to the left. */
function drawGains(
  rows: readonly ChartRow[],
  series: readonly Series[],
  middleOf: (row: number) => number,
  bottom: number,
): string[] {
  const exponents = rows.flatMap(({ gains }) => gains.map((gain) => Math.log2(gain ?? 1)));
  const [least, most] = [Math.floor(Math.min(0, ...exponents)), Math.ceil(Math.max(1, ...exponents))];
  const x = (gain: number): number => gainPanel.left + (gainPanel.width * (Math.log2(gain) - least)) / (most - least);
  const ticks = Array.from({ length: most - least + 1 }, (_, at) => 2 ** (least + at));
  const bars = rows.flatMap(({ gains }, row) =>
    gains.map((gain, at) => {
      const y = middleOf(row) + (at - (series.length - 1) / 2) * barHeight;
      const end = x(gain ?? 1);
      const note = label(Math.max(end, x(1)) + 4, y, gain === undefined ? "failed" : times(gain), 'font-size="9"');
      return rectangle(Math.min(end, x(1)), Math.abs(end - x(1)), y, barHeight - 1, series[at].colour) + note;
    }),
  );
  return [
    ...heading(gainPanel.left, "Speed-up over the plain build", series),
    ...ticks.map((gain) => gridLine(x(gain), gain < 1 ? `1/${1 / gain}` : `${gain}×`, bottom, gain === 1)),
    ...bars,
  ];
}

function drawLimits(rows: readonly ChartRow[], middleOf: (row: number) => number, bottom: number): string[] {
  const x = (fraction: number): number => limitPanel.left + limitPanel.width * Math.min(fraction, 1.1);
  const bars = rows.map(({ reached }, row) => {
    if (!reached) return "";
    const { colour } = reached.kind === "compute" ? computeSeries : bandwidthSeries;
    const note = label(x(reached.fraction) + 4, middleOf(row), percent(reached.fraction));
    return rectangle(x(0), x(reached.fraction) - x(0), middleOf(row), 1.5 * barHeight, colour) + note;
  });
  return [
    ...heading(limitPanel.left, "Hedron's share of the limit", [computeSeries, bandwidthSeries]),
    ...[0, 0.5, 1].map((fraction) => gridLine(x(fraction), percent(fraction), bottom, fraction === 0)),
    ...bars,
  ];
}

function heading(left: number, title: string, series: readonly Series[]): string[] {
  const legend = series.map(
    ({ title, colour }, at) => rectangle(left + 90 * at, 10, 34, 10, colour) + label(left + 90 * at + 14, 34, title),
  );
  return [label(left, 15, title, 'font-size="13" font-weight="bold"'), ...legend];
}

function gridLine(x: number, title: string, bottom: number, isOrigin: boolean): string {
  const line = `<path d="M${x.toFixed(1)} ${top}V${bottom}" stroke="${isOrigin ? "#555" : "#d9dde3"}"/>`;
  return line + label(x, top - 9, title, 'text-anchor="middle" fill="#555"');
}

function rectangle(left: number, length: number, middle: number, height: number, fill: string): string {
  return `<rect x="${left.toFixed(1)}" y="${middle - height / 2}" width="${length.toFixed(1)}" height="${height}" fill="${fill}"/>`;
}

function label(x: number, middle: number, text: string, attributes = ""): string {
  return `<text x="${x.toFixed(1)}" y="${middle}" dy="0.35em" ${attributes}>${escaped(text)}</text>`;
}
