/** `hedron explain`: what Hedron does to each nest, or what stops it. */
import { resolve } from "node:path";
import { valuesOf, withAbsoluteTuningPath, withEnvironmentOptions } from "../driver/arguments.ts";
import { compilationsOf } from "../explain/compilations.ts";
import { examine, explanationOf, type Findings } from "../explain/explanation.ts";
import { explanationHtml } from "../explain/html.ts";
import { withoutOutputs } from "../explain/side-outputs.ts";
import { explanationText, tally } from "../explain/text.ts";
import { withScratchFolder, writeResult } from "../files.ts";
import { withProgress } from "../progress.ts";
import { findToolchain } from "../toolchain/discovery.ts";
import { savedTuning } from "../tune/store.ts";

export interface ExplainChoices {
  readonly llvm?: string;
  readonly json?: boolean;
  readonly html?: string;
}

export async function explain(
  files: readonly string[],
  choices: ExplainChoices,
  compilerFlags: readonly string[],
  ownOptions: readonly string[],
): Promise<number> {
  const compilations = files.flatMap(compilationsOf).map((each) => ({
    ...each,
    flags: [...each.flags, ...withoutOutputs(compilerFlags)],
    options: [...each.options, ...withAbsoluteTuningPath(ownOptions)],
  }));
  const toolchain = findToolchain(choices.llvm);
  const tuningFiles = compilations.map(({ directory, options }) => {
    const path = valuesOf(withEnvironmentOptions(options))["hedron-tuning"];
    return path && resolve(directory, path);
  });
  const profiles = [...new Set(tuningFiles)].filter(Boolean).flatMap((path) => savedTuning(path).profiles);
  const findings: Findings[] = [];
  await withScratchFolder((scratch) =>
    withProgress(async (show) => {
      for (const [at, compilation] of compilations.entries()) {
        show(`compiling ${at + 1} of ${compilations.length}: ${compilation.source}`);
        findings.push(await examine(toolchain, compilation, scratch));
      }
    }),
  );
  const explanation = explanationOf(toolchain.version, findings, profiles);
  const { problems } = explanation;
  const hasResult = problems.length === 0 || problems.length < compilations.length;
  const { html } = choices;
  if (hasResult && html !== undefined) writeResult(html, explanationHtml(explanation));
  if (choices.json) console.log(JSON.stringify(explanation, undefined, 2));
  else if (hasResult)
    console.log(html === undefined ? explanationText(explanation) : `${tally(explanation)} See ${html}.`);
  for (const { file, message } of problems) console.error(`hedron: error: cannot explain ${file}: ${message}`);
  return problems.length === 0 ? 0 : 1;
}
