import { mean, median, std } from "mathjs/number";

export interface SpeedUp {
  readonly ratio: number;
  /** The 95% confidence interval of `ratio`. */
  readonly low: number;
  readonly high: number;
  /** Whether the interval holds 1, so that the runs do not tell which build is faster. */
  readonly isNoise: boolean;
}

/** By the number of rounds. */
const quantiles: number[] = [];

/**
 * Compares the times of two builds that ran in turns, for at least two rounds. The runs of one round meet a similar
 * load, so they are paired: with dᵢ = log(baselineᵢ / candidateᵢ), the interval is exp(mean d ± t · std d / √n).
 */
export function speedUp(baseline: readonly number[], candidate: readonly number[]): SpeedUp {
  const logRatios = baseline.map((seconds, round) => Math.log(seconds / candidate[round]));
  const centre = mean(logRatios);
  quantiles[logRatios.length] ??= studentQuantile(logRatios.length - 1);
  const margin = (quantiles[logRatios.length] * Number(std(logRatios))) / Math.sqrt(logRatios.length);
  const [low, high] = [Math.exp(centre - margin), Math.exp(centre + margin)];
  return { ratio: Math.exp(centre), low, high, isNoise: low <= 1 && 1 <= high };
}

export function typicalSeconds(samples: readonly number[]): number {
  return median([...samples]);
}

export function geometricMean(ratios: readonly number[]): number {
  return Math.exp(mean(ratios.map(Math.log)));
}

/**
 * The t with P(|T| ≤ t) = 95% for Student's distribution with ν degrees of freedom.
 * Under t = √ν tan θ its density is proportional to cos^(ν-1) θ on [0, π/2), which the midpoint rule sums.
 */
function studentQuantile(degreesOfFreedom: number): number {
  const slices = 50_000;
  const width = Math.PI / 2 / slices;
  const weights = Array.from(
    { length: slices },
    (_, slice) => Math.cos((slice + 0.5) * width) ** (degreesOfFreedom - 1),
  );
  let remaining = 0.95 * weights.reduce((total, weight) => total + weight);
  let slice = 0;
  while (remaining > weights[slice]) remaining -= weights[slice++];
  return Math.sqrt(degreesOfFreedom) * Math.tan((slice + remaining / weights[slice]) * width);
}
