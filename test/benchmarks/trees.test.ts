/** The trees that the benchmarks get. `npx vitest run benchmarks/trees -u` rewrites the files in `trees/`. */
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { definedFunctions, parseModule } from "@hedron/ir";
import { targetOf } from "@hedron/registration";
import { normalize, optimize } from "@hedron/schedule";
import { depthOf, parseScheduleTree, printFormula, printScheduleTree } from "@hedron/scop";
import { detectScops } from "@hedron/scop-detection";
import { expect, test } from "vitest";
import { allBenchmarks } from "../../benchmarks/catalog.ts";
import { choiceText } from "../../packages/registration/src/report/choice-text.ts";
import { llvmVersion } from "../support/environment.ts";
import { vectorizerStartIr } from "../support/vectorizer-start.ts";

function outcomesOf({ source, flags }, cpu) {
  const all = [...flags, `-I${dirname(source)}`, "--target=x86_64-linux-gnu", `-march=${cpu}`];
  return definedFunctions(parseModule(vectorizerStartIr(readFileSync(source, "utf8"), { flags: all }))).flatMap(
    (fn) => {
      const target = targetOf(fn, {});
      const { scops } = detectScops(fn, { backEnd: { fusion: { types: ["float", "double"], ignoresFlags: false } } });
      const nests = scops.filter(({ scop }) => scop.statements.some((statement) => depthOf(statement) > 1));
      return nests.map(({ scop }) => ({ title: `${fn.name} on ${cpu}`, ...optimize(normalize(scop), target) }));
    },
  );
}

function textOf({ title, reason, versions, selection }) {
  if (reason) return `# ${title}: ${reason}\n`;
  const trees = versions.map(({ name, tree }) => `# ${title}, ${name}\n${printScheduleTree(tree)}`);
  const choice = choiceText(selection.decision, versions, printFormula) ?? "large";
  return [...trees, `# ${title}, from ${selection.leastWork} units of work\n${choice}\n`].join("\n");
}

/** Other versions of LLVM name and order the statements differently. */
test.runIf(llvmVersion === "19").each(allBenchmarks())("$name has its trees, which read back", async (benchmark) => {
  const outcomes = ["icelake-server", "haswell"].flatMap((cpu) => outcomesOf(benchmark, cpu));
  for (const { tree } of outcomes.flatMap(({ versions = [] }) => versions)) {
    const text = printScheduleTree(tree);
    expect(printScheduleTree(parseScheduleTree(text))).toBe(text);
  }
  await expect(outcomes.map(textOf).join("\n")).toMatchFileSnapshot(`trees/${benchmark.name}.txt`);
});
