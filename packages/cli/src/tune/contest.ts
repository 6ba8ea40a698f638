/** Decides by measurement whether a challenger is faster than the fastest variant so far, the leader. */
import { type SpeedUp, speedUp, typicalSeconds } from "../measure/statistics.ts";
import type { Variant } from "./laboratory.ts";

export interface Result {
  /** The leader's time over the challenger's; 0 if the challenger was stopped. */
  readonly ratio: number;
  /** Of a confirmed winner: its speed-up over the default build. */
  readonly gain?: SpeedUp;
}

/** Many candidates are tried and each is looked at after every round, so a 95% interval above 1 would not do. */
const leastGain = 1.03;
const [leastRounds, mostRounds] = [6, 12];
/** One run that is this much slower is taken to be no accident. */
const hopeless = 0.8;

export class Contest {
  private readonly times = new WeakMap<Variant, number[]>();

  constructor(private readonly untuned: Variant) {}

  /** The runs that pick a challenger out may be lucky ones, so they take no part in confirming it. */
  async challenge(leader: Variant, challenger: Variant, undoesTuning: boolean): Promise<Result> {
    if (!this.times.has(leader)) await this.time(leader);
    const first = await this.time(challenger);
    const glimpse = this.lately(leader) / first;
    if (!(glimpse >= hopeless)) return { ratio: glimpse || 0 };
    await this.time(leader);
    const ratio = this.lately(leader) / Math.min(first, await this.time(challenger));
    return ratio > leastGain ? this.confirm(leader, challenger, undoesTuning) : { ratio };
  }

  /** In runs that take turns, a winner beats the leader and, unless it is a step back to it, the default build. */
  private async confirm(leader: Variant, challenger: Variant, undoesTuning: boolean): Promise<Result> {
    const times = new Map([challenger, leader, this.untuned].map((variant): [Variant, number[]] => [variant, []]));
    const over = (rival: Variant): SpeedUp => speedUp(times.get(rival) ?? [], times.get(challenger) ?? []);
    for (let round = 1; ; round++) {
      // Whatever favours a place in the round then favours nobody.
      for (const [variant, seconds] of round % 2 ? times : [...times].reverse()) seconds.push(await this.time(variant));
      if (![...times.values()].flat().every(Number.isFinite)) return { ratio: 0 };
      if (round < 2) continue;
      const [{ ratio, low }, gain] = [over(leader), over(this.untuned)];
      if (round >= leastRounds && low > leastGain && (undoesTuning || gain.low > leastGain)) return { ratio, gain };
      if (ratio <= leastGain || round === mostRounds) return { ratio };
    }
  }

  private async time(variant: Variant): Promise<number> {
    const seconds = await variant.time();
    this.times.set(variant, [...(this.times.get(variant) ?? []), seconds]);
    return seconds;
  }

  /** The machine's load drifts, so only the last runs count. */
  private lately(variant: Variant): number {
    return typicalSeconds(this.times.get(variant)?.slice(-3) ?? []);
  }
}
