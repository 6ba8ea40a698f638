import type { Decision, Formula, Version } from "@hedron/scop";

/**
 * The decision for a reader, without the tests that only refine its forecasts. Nothing if the first version is always
 * the favourite.
 *
 *     if (m >= 7) large
 *     else original
 */
export function choiceText(
  decision: Decision,
  versions: readonly Version[],
  textOf: (size: Formula) => string,
): string | undefined {
  const names = ["original", ...versions.map(({ name }) => name)];
  const linesOf = (node: Decision): string[] => {
    if (node.kind === "forecast") return [names[node.favourite]];
    const [from, below] = [node.from, node.below].map(linesOf);
    if (from.join() === below.join()) return from;
    const test = `if (${textOf(node.size)} >= ${node.least})`;
    const taken = from.length === 1 ? [`${test} ${from[0]}`] : [test, ...from.map((line) => `  ${line}`)];
    return [...taken, `else ${below[0]}`, ...below.slice(1)];
  };
  const lines = linesOf(decision);
  return lines.join() === names[1] ? undefined : lines.join("\n");
}
