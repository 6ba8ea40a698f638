/** Runs batches side by side, keeps a record from which an interrupted run goes on, and adds up the counts. */
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { UserError } from "@hedron/cli";
import { z } from "zod";
import type { Verdict } from "./differential.ts";

const tally = z.object({
  setting: z.string(),
  judged: z.number(),
  transformed: z.number(),
  ranNewCode: z.number(),
  ranReordered: z.number(),
  ranOnDevice: z.number().default(0),
  declined: z.array(z.string()),
});
const result = z.object({ size: z.number(), failures: z.number(), tallies: z.array(tally) });
const recordLine = z.object({ key: z.string(), seconds: z.number(), result });

export type Tally = z.infer<typeof tally>;
export type BatchResult = z.infer<typeof result>;

export interface Batch {
  /** Says all that decides the result. */
  readonly key: string;
  run(): Promise<BatchResult>;
}

export interface CampaignOptions {
  readonly jobs: number;
  readonly mostFailures: number;
  /** The file that gets one line for each finished batch. */
  readonly resume?: string;
}

export interface CampaignResult extends BatchResult {
  /** Of all the runs that the record holds, by the clock. */
  readonly seconds: number;
}

export function tallyOf(verdict: Verdict, judged: number): Tally {
  const { setting, transformed, ranNewCode, ranReordered, ranOnDevice, declined } = verdict;
  const counts = { transformed: transformed.size, ranNewCode: ranNewCode.size, ranReordered: ranReordered.size };
  const reasons = declined.map((message) => message.replace(/\d+/g, "N"));
  return { setting, judged, ...counts, ranOnDevice: ranOnDevice.size, declined: reasons };
}

export function sumOf(results: readonly BatchResult[]): BatchResult {
  return {
    size: results.reduce((total, { size }) => total + size, 0),
    failures: results.reduce((total, { failures }) => total + failures, 0),
    tallies: results.flatMap(({ tallies }) => tallies),
  };
}

export async function runCampaign(
  batches: readonly Batch[],
  { jobs, mostFailures, resume }: CampaignOptions,
  onProgress: (soFar: BatchResult) => void,
): Promise<CampaignResult> {
  const recorded = readRecord(resume);
  const finished = batches.flatMap(({ key }) => recorded.get(key) ?? []);
  const waiting = batches.filter(({ key }) => !recorded.has(key));
  const soFar = (): BatchResult => sumOf(finished.map((line) => line.result));
  let lastFinish = performance.now();
  const work = async (): Promise<void> => {
    for (let batch = waiting.shift(); batch && soFar().failures < mostFailures; batch = waiting.shift()) {
      const outcome = await batch.run();
      const line = { key: batch.key, seconds: (performance.now() - lastFinish) / 1000, result: outcome };
      lastFinish = performance.now();
      finished.push(line);
      if (resume) appendFileSync(resume, `${JSON.stringify(line)}\n`);
      onProgress(soFar());
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  return { ...soFar(), seconds: finished.reduce((total, { seconds }) => total + seconds, 0) };
}

function readRecord(path: string | undefined): Map<string, z.infer<typeof recordLine>> {
  const lines = path && existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
  try {
    return new Map(lines.map((text) => recordLine.parse(JSON.parse(text))).map((line) => [line.key, line]));
  } catch {
    throw new UserError(`${path} is not a record of the fuzzer; remove it or name another file`);
  }
}

/** One line for each setting and one for all, with the reasons for declining if asked. */
export function summarize(tallies: readonly Tally[], unit: string, withReasons: boolean): string[] {
  const line = (name: string, own: readonly Tally[]): string => {
    const count = (field: Exclude<keyof Tally, "setting" | "declined">): number =>
      own.reduce((total, each) => total + each[field], 0);
    const share = Math.floor((100 * count("ranReordered")) / count("judged"));
    const ran = `${count("ranNewCode")} ran the new code, ${count("ranReordered")} (${share}%) in a new order`;
    const onDevice = count("ranOnDevice") > 0 ? `, ${count("ranOnDevice")} on the device` : "";
    return `${name}: ${count("transformed")} of ${count("judged")} ${unit} transformed, ${ran}${onDevice}`;
  };
  const settings = [...new Set(tallies.map(({ setting }) => setting))].sort();
  const lines = settings.flatMap((setting) => {
    const own = tallies.filter((each) => each.setting === setting);
    const reasons = new Map<string, number>();
    for (const reason of own.flatMap(({ declined }) => declined)) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
    const ranked = withReasons ? [...reasons].sort((a, b) => b[1] - a[1]) : [];
    return [line(setting, own), ...ranked.map(([reason, times]) => `${String(times).padStart(6)}  ${reason}`)];
  });
  return settings.length > 1 ? [...lines, line("all", tallies)] : lines;
}
