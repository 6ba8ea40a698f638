/** An explanation as one page, without scripts or other files. */
import type { Picture } from "@hedron/registration/report";
import { escaped } from "../markup.ts";
import { percent } from "../wording.ts";
import type { Explanation, Nest } from "./explanation.ts";
import { leaderOf, listingsOf, shareText, tally } from "./text.ts";

const style = `
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; margin: 2rem auto; max-width: 110rem; padding: 0 1rem }
section { border-top: 1px solid #ccd3de; margin-top: 1.5rem }
h2 { font-size: 1.1rem; margin-bottom: 0 } h3 { font-size: .9rem; margin: .5rem 0 .2rem }
.transformed { color: #166534 } .alone { color: #92400e }
.pair { display: grid; gap: 1rem }
@media (min-width: 60rem) { .pair { grid-template-columns: 1fr 2fr } }
.pair > * { min-width: 0 } figure { margin: 1rem 0 } figcaption { font-size: .85rem; max-width: 30rem }
pre { background: #f4f6f9; font-size: 12.5px; margin: 0; overflow-x: auto; padding: .7rem }
pre span::before { content: attr(data-line); color: #69748a; display: inline-block; width: 3em }
.shares { border-collapse: collapse; max-width: 60rem; width: 100% } .shares td, .shares th { padding: .15rem .5rem .15rem 0 }
.shares th { font-weight: normal; overflow-wrap: anywhere; text-align: left; width: 30% } .shares .number { text-align: right; width: 4em }
.bar { background: currentColor; height: 1rem; min-width: 1px } .shares .verdict { white-space: nowrap; width: 7em }`;

export function explanationHtml(explanation: Explanation): string {
  const { nests, obstacles, problems, llvm } = explanation;
  const stops = obstacles.map(({ nests: count, cause, advice }) => `${count} × ${cause}${advice ? `; ${advice}` : ""}`);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>What Hedron did</title>
<style>${style}</style>
<h1>What Hedron did</h1>
<p>${escaped(tally(explanation))} LLVM ${llvm}.</p>
${chartOf(nests)}
${list("What stopped the others", stops)}
${list(
  "Not explained",
  problems.map(({ file, message }) => `${file}: ${message}`),
)}
${nests.map((nest) => section(nest, nests)).join("\n")}
</html>
`;
}

const mostBars = 20;

/** Nests that share their new loops share a bar. */
function chartOf(nests: readonly Nest[]): string {
  const hot = nests.filter((nest) => nest.share && !leaderOf(nest, nests)).slice(0, mostBars);
  const rows = hot.map((nest) => {
    const { file, line, share = 0, transformation } = nest;
    const [kind, verdict] = transformation ? ["transformed", "transformed"] : ["alone", "left alone"];
    return `<tr><th scope="row"><a href="#nest-${nests.indexOf(nest)}">${escaped(file)}:${line}</a></th>
<td class="number">${percent(share)}</td><td class="verdict ${kind}">${verdict}</td>
<td class="${kind}"><div class="bar" style="width: ${percent(share)}"></div></td></tr>`;
  });
  return rows.length === 0 ? "" : `<h3>Where the time goes</h3><table class="shares">${rows.join("\n")}</table>`;
}

function list(title: string, items: readonly string[]): string {
  return items.length === 0
    ? ""
    : `<h3>${title}</h3><ul>${items.map((item) => `<li>${escaped(item)}</li>`).join("")}</ul>`;
}

function section(nest: Nest, nests: readonly Nest[]): string {
  const { file, line, message, source, transformation } = nest;
  const verdict = transformation ? '<b class="transformed">Transformed:</b>' : '<b class="alone">Left alone:</b>';
  const lines = source.map((text, at) => `<span data-line="${line + at}">${escaped(text)}</span>`).join("\n");
  const head = `<section id="nest-${nests.indexOf(nest)}"><h2>${escaped(file)}:${line}${shareText(nest)}</h2><p>${verdict} ${escaped(message)}</p>`;
  const leader = leaderOf(nest, nests);
  if (leader)
    return `${head}<pre>${lines}</pre><p>It shares the new loops of the nest at line ${leader.line}.</p></section>`;
  if (!transformation) return `${head}<pre>${lines}</pre></section>`;
  const { conditions, picture } = transformation;
  const listings = listingsOf(transformation).map(
    ({ title, text }) => `<h3>${escaped(title)}</h3><pre>${escaped(text)}</pre>`,
  );
  const claims = conditions.map(({ claim, test }) => (test ? `${claim}: ${test}` : claim));
  return `${head}<div class="pair">
<div><h3>Source</h3><pre>${lines}</pre>${picture ? figure(picture) : ""}</div>
<div>${listings.join("")}${list("They run if all of this holds, and otherwise the original loops do", claims)}</div>
</div></section>`;
}

const pitch = 26;
const margin = 24;
const shades = ["#dbeafe", "#fde9c4", "#d5f2dc", "#f3dcf2"];

function figure({ array, loops, tileSizes, points, arrows }: Picture): string {
  const at = (coordinate: number): number => margin + pitch * (coordinate + 0.5);
  const [height, width] = [points.map(({ row }) => row), points.map(({ column }) => column)].map((all) =>
    at(Math.max(5, ...all) + 1),
  );
  // Neighbouring tiles differ in the parity of some coordinate.
  const shadeOf = (tile: readonly number[]): string =>
    shades[tile.reduce((shade, index, axis) => shade ^ ((index & 1) << (axis % 2)), 0)];
  const squares = points.map(
    ({ row, column, tile }) =>
      `<rect x="${at(column - 0.5)}" y="${at(row - 0.5)}" width="${pitch}" height="${pitch}" fill="${shadeOf(tile)}"/>` +
      `<circle cx="${at(column)}" cy="${at(row)}" r="2.5"/>`,
  );
  const lines = arrows.map(
    ([row, column, toRow, toColumn]) =>
      `<path d="M${at(column)} ${at(row)}L${at(toColumn)} ${at(toRow)}" marker-end="url(#tip)"/>`,
  );
  const caption = [
    `The first iterations of the statement that writes ${array}, at small sizes, seen along loops ${loops.join(" and ")} of its nest.`,
    arrows.length > 0
      ? "Arrows lead to the next iteration that needs the result."
      : "No result is passed along these two loops alone.",
    tileSizes.length > 0
      ? `Colours show its tiles of ${tileSizes.join(" × ")}, drawn at most 4 wide.`
      : "No tile lies in this plane.",
  ].join(" ");
  return `<figure><svg role="img" aria-label="Iteration space" width="${width}" height="${height}" font-size="12">
<marker id="tip" viewBox="0 0 6 6" refX="9" refY="3" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L6 3L0 6z" fill="#b91c1c"/></marker>
<text x="${margin}" y="15">loop ${loops[1]} →</text><text transform="translate(7 ${margin}) rotate(90)">loop ${loops[0]} →</text>
${squares.join("")}<g stroke="#b91c1c">${lines.join("")}</g></svg><figcaption>${escaped(caption)}</figcaption></figure>`;
}
