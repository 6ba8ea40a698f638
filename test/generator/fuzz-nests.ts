/** Judges one file of generated nests, and finds, shrinks and saves those at fault. */
import { type BatchResult, sumOf, tallyOf } from "./campaign.ts";
import { type Failure, judge, type Setting } from "./differential.ts";
import { saveFinding, type Trial } from "./findings.ts";
import type { Nest } from "./nest.ts";
import { printProgram } from "./print-program.ts";
import { shrink } from "./shrink.ts";

/** After a failure the file is judged in halves, which also counts the nests that are not at fault. */
export async function fuzzNests(
  nests: readonly Nest[],
  chosen: readonly Setting[],
  trial: Trial,
): Promise<BatchResult> {
  const verdicts = await judge(nests, chosen, trial);
  const failed = verdicts.flatMap(({ setting, failure }) => (failure ? { setting, failure } : []));
  const counted = verdicts.filter(({ failure }) => !failure || nests.length === 1);
  const own = { size: nests.length, failures: 0, tallies: counted.map((verdict) => tallyOf(verdict, nests.length)) };
  if (failed.length === 0) return own;
  const [{ setting, failure }] = failed;
  if (nests.length === 1) {
    await shrinkAndSave(nests[0], setting, failure, trial);
    return { ...own, failures: 1 };
  }
  const [middle, suspects] = [nests.length >> 1, failed.map((each) => each.setting)];
  const halves = [nests.slice(0, middle), nests.slice(middle)];
  const parts = sumOf([await fuzzNests(halves[0], suspects, trial), await fuzzNests(halves[1], suspects, trial)]);
  if (parts.failures === 0)
    saveFinding(trial, `${nests[0].name}-and-following`, printProgram(nests).text, setting, failure);
  return { ...own, failures: Math.max(parts.failures, 1), tallies: [...own.tallies, ...parts.tallies] };
}

async function shrinkAndSave(nest: Nest, setting: Setting, first: Failure, trial: Trial): Promise<void> {
  let latest = first;
  const stillFails = async (candidate: Nest): Promise<boolean> => {
    const [{ failure }] = await judge([candidate], [setting], trial);
    if (failure?.kind !== first.kind) return false;
    latest = failure;
    return true;
  };
  const smallest = await shrink(nest, stillFails, trial.shrink);
  saveFinding(trial, nest.name, printProgram([smallest]).text, setting, latest);
}
