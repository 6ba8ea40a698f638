/** Judges one file of generated nests, and finds, shrinks and saves those at fault. */
import { type BatchResult, sumOf, tallyOf } from "./campaign.ts";
import { judge, type Setting } from "./differential.ts";
import { saveFinding, type Trial } from "./findings.ts";
import type { Nest } from "./nest.ts";
import type { Failure } from "./outputs.ts";
import { printProgram } from "./print-program.ts";
import { halves, shrink } from "./shrink.ts";

/** The output names the nests at fault. Where a compile fails, the file is judged in halves. */
export async function fuzzNests(
  nests: readonly Nest[],
  chosen: readonly Setting[],
  trial: Trial,
): Promise<BatchResult> {
  const verdicts = await judge(nests, chosen, trial);
  const counted = verdicts.filter(({ isCutShort }) => !isCutShort || nests.length === 1);
  const tallies = counted.map((verdict) => tallyOf(verdict, nests.length));
  const failed = verdicts.flatMap(({ setting, failures }) => failures.map((failure) => ({ setting, failure })));
  const suspects = nests.flatMap((nest) => {
    const own = failed.find(({ failure }) => failure.nest === nest.name || nests.length === 1);
    return own ? [{ nest, ...own }] : [];
  });
  const mostFailures = trial.mostFailures ?? Infinity;
  for (const [at, { nest, setting, failure }] of suspects.entries()) {
    await shrinkAndSave(nest, nests, setting, failure, at < mostFailures ? trial : { ...trial, shrink: 0 });
  }
  const again = verdicts.filter(({ isCutShort }) => isCutShort).map(({ setting }) => setting);
  const rest = again.length > 0 ? nests.filter((nest) => !suspects.some((suspect) => suspect.nest === nest)) : [];
  const parts: BatchResult[] = [{ size: 0, failures: suspects.length, tallies }];
  for (const part of suspects.length > 0 ? [rest] : halves(rest)) {
    const left = mostFailures - sumOf(parts).failures;
    if (part.length > 0 && left > 0) parts.push(await fuzzNests(part, again, { ...trial, mostFailures: left }));
  }
  const total = { ...sumOf(parts), size: nests.length };
  if (total.failures > 0 || failed.length === 0) return total;
  saveFinding(trial, `${nests[0].name}-and-following`, printProgram(nests), failed[0].setting, failed[0].failure);
  return { ...total, failures: 1 };
}

/** A nest that does not fail on its own is saved with its whole file. */
async function shrinkAndSave(
  nest: Nest,
  file: readonly Nest[],
  setting: Setting,
  first: Failure,
  trial: Trial,
): Promise<void> {
  let latest = first;
  const stillFails = async (candidate: Nest): Promise<boolean> => {
    const [{ failures }] = await judge([candidate], [setting], trial);
    if (failures[0]?.kind !== first.kind) return false;
    latest = failures[0];
    return true;
  };
  // The digits of the traps must be those of the saved calls.
  if (file.length > 1 && (trial.shrink > 0 || first.traps) && !(await stillFails(nest))) {
    return saveFinding(trial, `${nest.name}-among-others`, printProgram(file), setting, first);
  }
  const smallest = await shrink(nest, stillFails, trial.shrink);
  saveFinding(trial, nest.name, printProgram([smallest]), setting, latest);
}
