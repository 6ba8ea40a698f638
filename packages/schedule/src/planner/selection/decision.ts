/**
 * Turns the cost model's verdicts at some sizes into tests that a call can make in a few cycles.
 *
 * This is a regression tree, after Breiman et al., "Classification and Regression Trees" (1984). Each split is the
 * one that best separates probes on which the versions compare differently. Splits that do not change the choice for
 * the better are then taken back. If a product gains at all probes with 12 or more columns and loses at those with 4
 * or fewer, the result is the one test `columns >= 7`.
 */
import type { Decision, Forecast, Formula } from "@hedron/scop";

export interface Verdict {
  /** The value of each measure that a test may compare. */
  readonly measures: readonly number[];
  readonly work: number;
  /** For each version, the original first. */
  readonly cycles: readonly number[];
  /** The factor by which a new version must beat the original. */
  readonly margin: number;
  /** How many probes it stands for. */
  readonly weight: number;
}

/** Against missing a gain: the further weight of running slower than the original, and that of its square. */
const [caution, dread] = [3, 4];
/** In natural logarithms of time, as are the next two. Beyond this, how far a version is behind changes no choice. */
const farBehind = 2.5;
/** What a split must save over all probes. */
const leastSaving = 0.3;
/** The weight of a split's other use: the measured choice plans its trials by the forecasts. */
const worthOfPrecision = 0.04;
const deepest = 5;
/** New code is trusted down to this share of the least extent at which a probe has gained. */
const reachBelowProbes = 0.75;

interface Probe {
  readonly verdict: Verdict;
  /** For each version, what choosing it here costs. */
  readonly regrets: readonly number[];
}

/**
 * `extents` are the measures that say how large the call is in some direction. A tree knows nothing of the shapes beyond
 * its probes, so a call that is thinner in one of these than any that gained gets the original loops.
 */
export function decide(
  measures: readonly Formula[],
  verdicts: readonly Verdict[],
  extents: readonly Formula[],
): Decision {
  const probes = verdicts.map((verdict) => {
    const times = verdict.cycles.map((cycles, version) => Math.log(version === 0 ? cycles : cycles * verdict.margin));
    const least = Math.min(...times);
    const harmOf = (time: number): number => Math.max(0, time - times[0]);
    return { verdict, regrets: times.map((time) => time - least + caution * harmOf(time) + dread * harmOf(time) ** 2) };
  });
  const gaining = probes.filter(({ regrets }) => regrets[0] > 0);
  const fenced = (inside: readonly Probe[], [size, ...others]: readonly Formula[]): Decision => {
    if (size === undefined || gaining.length === 0) return grow(measures, inside, deepest).decision;
    const sizeAt = ({ verdict }: Probe): number => verdict.measures[measures.indexOf(size)];
    const least = Math.ceil(reachBelowProbes * Math.min(...gaining.map(sizeAt)));
    if (least <= 1) return fenced(inside, others);
    const thinner = inside.filter((probe) => sizeAt(probe) < least);
    const below = { ...leafOf(thinner.length > 0 ? thinner : inside).decision, favourite: 0 };
    const from = fenced(
      inside.filter((probe) => sizeAt(probe) >= least),
      others,
    );
    return { kind: "split", size, least, below, from };
  };
  return fenced(probes, extents);
}

function grow(
  measures: readonly Formula[],
  probes: readonly Probe[],
  depth: number,
): { decision: Decision; loss: number } {
  const whole = leafOf(probes);
  const cut = depth > 0 && whole.loss > leastSaving ? bestCut(measures.length, probes) : undefined;
  if (cut === undefined) return whole;
  const [below, from] = [false, true].map((side) =>
    grow(
      measures,
      probes.filter(({ verdict }) => verdict.measures[cut.measure] >= cut.least === side),
      depth - 1,
    ),
  );
  const loss = below.loss + from.loss + leastSaving;
  if (loss >= whole.loss) return whole;
  const size = measures[cut.measure];
  return { decision: { kind: "split", size, least: cut.least, below: below.decision, from: from.decision }, loss };
}

function leafOf(probes: readonly Probe[]): { decision: Forecast; loss: number } {
  const total = (of: (probe: Probe) => number): number =>
    probes.reduce((sum, probe) => sum + probe.verdict.weight * of(probe), 0);
  const versions = [...probes[0].regrets.keys()];
  const regrets = versions.map((version) => total((probe) => probe.regrets[version]));
  const favourite = regrets.indexOf(Math.min(...regrets));
  const rateOf = ({ verdict }: Probe, version: number): number => Math.log(verdict.cycles[version] / verdict.work);
  const rates = versions.map((version) => total((probe) => rateOf(probe, version)) / total(() => 1));
  const scatter = total((probe) => (rateOf(probe, 0) - rateOf(probe, favourite) - (rates[0] - rates[favourite])) ** 2);
  return {
    decision: { kind: "forecast", favourite, cyclesPerWork: rates.map(Math.exp) },
    loss: regrets[favourite] + worthOfPrecision * scatter,
  };
}

/** The cut that leaves the least variance in the regrets. It lies at the geometric mean of two probes' values. */
function bestCut(measureCount: number, probes: readonly Probe[]): { measure: number; least: number } | undefined {
  const targets = new Map(
    probes.map((probe) => {
      const { cycles } = probe.verdict;
      const gain = Math.log(cycles[0] / Math.min(...cycles.slice(1))) * Math.sqrt(worthOfPrecision);
      return [probe, [...probe.regrets.map((regret) => Math.min(regret, farBehind)), gain]];
    }),
  );
  const added = (sums: readonly number[], probe: Probe): number[] =>
    [1, ...(targets.get(probe) ?? [])].map((value, at) => (sums[at] ?? 0) + probe.verdict.weight * value);
  // The variance is least where the sum of (Σ value)² / Σ weight over both sides is greatest.
  const merit = ([weight, ...sums]: readonly number[]): number =>
    sums.reduce((all, sum) => all + sum * sum, 0) / weight;
  const all = probes.reduce(added, []);
  let best: { measure: number; least: number; merit: number } | undefined;
  for (let measure = 0; measure < measureCount; measure++) {
    const sizeAt = ({ verdict }: Probe): number => verdict.measures[measure];
    const sorted = probes.toSorted((a, b) => sizeAt(a) - sizeAt(b));
    let left: number[] = [];
    for (let at = 0; at + 1 < sorted.length; at++) {
      left = added(left, sorted[at]);
      const [low, high] = [sizeAt(sorted[at]), sizeAt(sorted[at + 1])];
      const own = low === high ? 0 : merit(left) + merit(all.map((sum, d) => sum - left[d]));
      if (own <= (best?.merit ?? 0)) continue;
      const middle = low > 0 ? Math.round(Math.sqrt(low * high)) : 1;
      best = { measure, least: Math.min(high, Math.max(low + 1, middle)), merit: own };
    }
  }
  return best;
}
