/** Decides by measurement whether a challenger is faster than the fastest variant so far, the leader. */
import { type SpeedUp, speedUp, typicalSeconds } from "../measure/statistics.ts";
import { Disqualified, type Variant } from "./laboratory.ts";

export interface Result {
  /** The leader's time over the challenger's; 0 if the challenger was stopped. */
  readonly ratio: number;
  /** Of a confirmed winner: its speed-up over the default build. */
  readonly gain?: SpeedUp;
  /** Of a finalist: `ratio` with its interval. */
  readonly inFinal?: SpeedUp;
}

/** The runs are judged after every `step` rounds. A win takes `least` rounds, and after `most` the leader stays. */
interface Rounds {
  readonly step: number;
  readonly least: number;
  readonly most: number;
  /** A challenger that does not lead goes on while its interval reaches this. */
  readonly hope: number;
}

/** Many candidates are tried and each is judged many times, so a 95% interval above 1 would not do. */
const leastGain = 1.03;
const heat: Rounds = { step: 2, least: 6, most: 12, hope: Number.POSITIVE_INFINITY };
/** Where ratios scatter by a fifth, 60 rounds give an interval of ±5%. */
const final: Rounds = { step: 10, least: 10, most: 60, hope: 1.1 };
const roundsBeforeHalving = 5;
/** One run that is this much slower is taken to be no accident. */
export const hopeless = 0.7;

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
    return ratio > leastGain ? this.confirm(leader, challenger, undoesTuning, heat) : { ratio };
  }

  /** Successive halving: all take turns, the slower half leaves, and so on. Nobody is left if all fail. */
  async fastestOf(variants: readonly Variant[]): Promise<Variant | undefined> {
    let field = variants.map((variant) => ({ variant, seconds: [] as number[] }));
    while (field.length > 1) {
      for (let round = 1; round <= roundsBeforeHalving; round++) {
        for (const { variant, seconds } of inOrderOf(round, field)) seconds.push(await secondsUnlessFaulty(variant));
      }
      field = field
        .filter(({ seconds }) => seconds.every(Number.isFinite))
        .sort((a, b) => typicalSeconds(a.seconds) - typicalSeconds(b.seconds))
        .slice(0, Math.floor(field.length / 2));
    }
    return field.at(0)?.variant;
  }

  /** A long contest, which can tell a gain that is smaller than the scatter of single runs. */
  holdFinal(leader: Variant, challenger: Variant, undoesTuning: boolean): Promise<Result> {
    return this.confirm(leader, challenger, undoesTuning, final);
  }

  /** In runs that take turns, a winner beats the leader and, unless it is a step back to it, the default build. */
  private async confirm(leader: Variant, challenger: Variant, undoesTuning: boolean, rounds: Rounds): Promise<Result> {
    const times = new Map([challenger, leader, this.untuned].map((variant): [Variant, number[]] => [variant, []]));
    const over = (rival: Variant): SpeedUp => speedUp(times.get(rival) ?? [], times.get(challenger) ?? []);
    for (let round = 1; ; round++) {
      for (const [variant, seconds] of inOrderOf(round, [...times])) seconds.push(await this.time(variant));
      if (![...times.values()].flat().every(Number.isFinite)) return { ratio: 0 };
      if (round % rounds.step !== 0) continue;
      const [lead, gain] = [over(leader), over(this.untuned)];
      const result = { ratio: lead.ratio, inFinal: rounds === final ? lead : undefined };
      const isProven = lead.low > leastGain && (undoesTuning || gain.low > leastGain);
      if (isProven && round >= rounds.least) return { ...result, gain };
      if ((lead.ratio <= leastGain && lead.high < rounds.hope) || round === rounds.most) return result;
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

/** Every other round runs backwards. Whatever favours a place in the round then favours nobody. */
function inOrderOf<Runner>(round: number, runners: readonly Runner[]): readonly Runner[] {
  return round % 2 ? runners : runners.toReversed();
}

async function secondsUnlessFaulty(variant: Variant): Promise<number> {
  try {
    return await variant.time();
  } catch (error) {
    if (error instanceof Disqualified) return Number.POSITIVE_INFINITY;
    throw error;
  }
}
