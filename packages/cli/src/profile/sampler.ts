/** Runs a profiled program, and looks about every millisecond at which site each of its running threads is. */
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import type { Runnable } from "../measure/run.ts";
import { capture, describeEnding } from "../processes.ts";
import { UserError } from "../user-error.ts";
import { Board, type SiteRecord } from "./board.ts";

export interface SiteTime extends SiteRecord {
  readonly seconds: number;
  /** Its values whenever it was found running. */
  readonly seen: readonly (readonly number[])[];
}

export interface Recording {
  /** The processor time of all threads and processes. */
  readonly seconds: number;
  /** Between two samples, in the mean. */
  readonly interval: number;
  /** By key. */
  readonly sites: ReadonlyMap<string, SiteTime>;
}

/** With many threads, samples are taken less often, so that they take no more than this share of one core. */
const mostEffort = 0.1;
const mostSeenValues = 4000;

export async function record({ path, args = [], env, cwd }: Runnable, boardPath: string): Promise<Recording> {
  const sampler = new Sampler(new Board(boardPath));
  const before = secondsOfChildren();
  const run = await capture(path, args, { env, cwd }).finally(() => sampler.stop());
  const recording = sampler.finish(secondsOfChildren() - before);
  if (run.status === 0) return recording;
  throw new UserError(`the program ${describeEnding(run)}, so no profile is saved\n${run.stderr.slice(-2000)}`.trim());
}

class Sampler {
  /** For each thread, the open file that tells its state. */
  private readonly threads = new Map<number, number>();
  /** By the index of the record, with -1 for outside all loops. */
  private readonly times = new Map<number, { seconds: number; seen: (readonly number[])[] }>();
  private readonly text = Buffer.alloc(128);
  private readonly start = performance.now();
  private last = this.start;
  private samples = 0;
  private timer = setTimeout(() => this.sample(), 1);

  constructor(private readonly board: Board) {}

  stop(): void {
    clearTimeout(this.timer);
    for (const file of this.threads.values()) closeSync(file);
  }

  /** Processes and threads that meet no loop show only in `processorSeconds`. */
  finish(processorSeconds: number): Recording {
    const sampled = [...this.times.values()].reduce((sum, { seconds }) => sum + seconds, 0);
    // A thread that waits for a core looks as if it ran. The system counts in hundredths of a second.
    const scale = Math.min(1, (processorSeconds + 0.02) / sampled);
    const sites = [...this.board.keys()].map(([index, key]) => {
      const { seconds = 0, seen = [] } = this.times.get(index) ?? {};
      return [key, { ...this.board.record(index), seconds: seconds * scale, seen }] as const;
    });
    this.board.close();
    const interval = (this.last - this.start) / 1000 / Math.max(1, this.samples);
    return { seconds: Math.max(sampled * scale, processorSeconds), interval, sites: new Map(sites) };
  }

  private sample(): void {
    const now = performance.now();
    for (const thread of this.board.newThreads()) this.watch(thread);
    for (const [thread, file] of this.threads) {
      if (!this.isRunning(thread, file)) continue;
      const site = this.board.siteOf(thread);
      const time = this.times.get(site) ?? { seconds: 0, seen: [] };
      this.times.set(site, time);
      time.seconds += (now - this.last) / 1000;
      if (site < 0) continue;
      const place = time.seen.length < mostSeenValues ? time.seen.length : this.samples % mostSeenValues;
      time.seen[place] = this.board.record(site).values;
    }
    this.last = now;
    this.samples++;
    this.timer = setTimeout(() => this.sample(), Math.max(1, (performance.now() - now) / mostEffort));
  }

  private watch(thread: number): void {
    try {
      if (!this.threads.has(thread)) this.threads.set(thread, openSync(`/proc/${thread}/task/${thread}/stat`, "r"));
    } catch {
      // It has ended already.
    }
  }

  /** The text is `number (name) state …`. See proc_pid_stat(5). */
  private isRunning(thread: number, file: number): boolean {
    try {
      const text = this.text.toString("latin1", 0, readSync(file, this.text, 0, this.text.length, 0));
      return text[text.lastIndexOf(")") + 2] === "R";
    } catch {
      closeSync(file);
      this.threads.delete(thread);
      return false;
    }
  }
}

/** Of all descendants that have been waited for. */
function secondsOfChildren(): number {
  const text = readFileSync("/proc/self/stat", "latin1");
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  return (Number(fields[13]) + Number(fields[14])) / 100;
}
