/**
 * Hill climbing over the choices of all nests. One nest changes at a time, and the whole program is timed. The turn
 * goes to the nest with the most influence on that time for each candidate that it has had. Short
 * contests miss gains that are smaller than the noise, so the best losers then meet in a long one, the final.
 */
import type { Profile } from "@hedron/registration/profile";
import {
  type Choice,
  type Entry,
  entryOf,
  isDefault,
  isSameNest,
  isUntuned,
  type Sighting,
} from "@hedron/registration/tuning";
import type { SpeedUp } from "../measure/statistics.ts";
import { Contest, hopeless, type Result } from "./contest.ts";
import { Disqualified, type Laboratory, type Variant } from "./laboratory.ts";
import { candidatesAround } from "./moves.ts";
import { Shortlist } from "./shortlist.ts";

/** A nest of the source. Inlining makes copies of it, which get the same choice. */
export interface Site {
  readonly place: string;
  /** Under the default choice. */
  readonly copies: readonly Sighting[];
  readonly trials: Trial[];
}

export interface Trial {
  readonly choice: Choice;
  readonly outcome:
    | ({ readonly kind: "timed" } & Result)
    /** It gives the schedules, and so the object code, of an earlier candidate. */
    | { readonly kind: "repeat" }
    | { readonly kind: "disqualified"; readonly reason: string };
}

interface Challenger {
  readonly site: Site;
  readonly choice: Choice;
  readonly variant: Variant;
}

export interface Observer {
  onStart(site: Site, choice: Choice): void;
  onFinal(): void;
  /** A winner is the leader by now. */
  onResult(site: Site, trial: Trial): void;
}

/** Below this, a change of the program's time may be noise. */
const leastInfluence = 0.02;
/** A search that still has candidates at this share of its time stops for a final, while there is time for one. */
const timeOfFinal = 0.6;

export class Search {
  readonly sites: readonly Site[];
  /** The fastest variant so far. */
  leader: Variant;
  /** Its speed-up over the default build, if it won in this search. */
  gain: SpeedUp | undefined;
  private readonly contest: Contest;
  private readonly seenSchedules = new Set<string>();
  private readonly shortlist = new Shortlist<Challenger & { readonly ratio: number }>();

  constructor(
    private readonly laboratory: Laboratory,
    isWanted: (place: string) => boolean,
    private readonly profiles: readonly Profile[] = [],
  ) {
    this.leader = laboratory.untuned;
    this.contest = new Contest(laboratory.untuned);
    this.sites = sitesOf(laboratory.untuned.nests).filter(({ place }) => isWanted(place));
  }

  /** Goes on from earlier winners. They stay until something, perhaps the default, is confirmed to be faster. */
  async resume(saved: readonly Entry[]): Promise<void> {
    const isHere = (entry: Entry): boolean => this.leader.nests.some((nest) => isSameNest(nest.entry, entry));
    if (!saved.some((entry) => isHere(entry) && !isUntuned(entry))) return;
    const variant = await this.laboratory.build(saved);
    await variant.time();
    this.leader = variant;
  }

  /** Returns when no candidate is left. The laboratory ends it sooner, by throwing. */
  async run(observer: Observer): Promise<void> {
    for (const site of this.sites) this.seenSchedules.add(schedulesAt(site, this.leader));
    let hasStoppedForFinal = false;
    for (;;) {
      const open = this.sites.filter((site) => this.untried(site).length > 0);
      const [site] = open.sort((a, b) => this.priority(b) - this.priority(a));
      if (site === undefined) {
        const { leader } = this;
        await this.holdFinal(observer);
        if (this.leader === leader) return;
      } else if (!hasStoppedForFinal && this.laboratory.shareOfTimeSpent() >= timeOfFinal) {
        hasStoppedForFinal = true;
        await this.holdFinal(observer);
      } else {
        const [choice] = this.untried(site);
        observer.onStart(site, choice);
        await record(observer, site, choice, this.attempt(site, choice));
      }
    }
  }

  /** The leader's choice. */
  choiceAt(site: Site): Choice {
    return entriesAt(site, this.leader).find(({ choice }) => !isDefault(choice))?.choice ?? {};
  }

  untried(site: Site): Choice[] {
    const current = this.choiceAt(site);
    const known = new Set([current, ...site.trials.map(({ choice }) => choice)].map(keyOf));
    return candidatesAround(current, site.copies[0]).filter((choice) => !known.has(keyOf(choice)));
  }

  /** Until a nest has been timed, its share of a profile stands for its influence, or else its depth. */
  private priority({ copies, trials }: Site): number {
    const changes = trials.flatMap(({ outcome }) => (outcome.kind === "timed" ? [Math.abs(1 - outcome.ratio)] : []));
    const deepest = Math.max(...this.leader.nests.map(({ depth }) => depth));
    const shares = this.profiles
      .flatMap(({ functions }) => functions.flatMap(({ regions = [] }) => regions))
      .flatMap(({ model, share }) => (copies.some(({ entry }) => entry.model === model) ? share : []));
    const guess = shares.length > 0 ? Math.max(...shares) : 4 ** (copies[0].depth - deepest);
    const influence = changes.length > 0 ? Math.max(leastInfluence, ...changes) : guess;
    return influence / (1 + trials.length);
  }

  private async attempt(site: Site, choice: Choice): Promise<Trial["outcome"]> {
    const { leader } = this;
    const entries = leader.nests.map((nest) => (isAt(site, nest.entry) ? { ...nest.entry, choice } : entryOf(nest)));
    const variant = await this.laboratory.build(entries);
    let isShortlisted = false;
    try {
      if (!hasSameNests(variant, leader))
        throw new Disqualified("the optimizer gave up on it, and tried parts of the nest");
      const schedules = schedulesAt(site, variant);
      if (this.seenSchedules.has(schedules)) return { kind: "repeat" };
      this.seenSchedules.add(schedules);
      const result = await this.contest.challenge(leader, variant, isDefault(choice));
      isShortlisted = !result.gain && result.ratio >= hopeless;
      if (isShortlisted) this.shortlist.add({ site, choice, variant, ratio: result.ratio });
      return this.accept(variant, result);
    } finally {
      if (!isShortlisted && variant !== this.leader) variant.discard();
    }
  }

  private async holdFinal(observer: Observer): Promise<void> {
    const runners = this.shortlist.take();
    if (runners.length === 0) return;
    observer.onFinal();
    try {
      const fastest = await this.contest.fastestOf(runners.map(({ variant }) => variant));
      const finalist = runners.find(({ variant }) => variant === fastest);
      if (finalist === undefined) return;
      const { site, choice, variant } = finalist;
      const contest = this.contest.holdFinal(this.leader, variant, isDefault(choice));
      const outcome = contest.then((result) => this.accept(variant, result));
      await record(observer, site, choice, outcome);
    } finally {
      for (const { variant } of runners) if (variant !== this.leader) variant.discard();
    }
  }

  /** A winner takes the lead. The shortlist was built around the old leader, and goes with it. */
  private accept(challenger: Variant, result: Result): Trial["outcome"] {
    if (result.gain) {
      for (const { variant } of this.shortlist.take()) variant.discard();
      if (this.leader !== this.laboratory.untuned) this.leader.discard();
      [this.leader, this.gain] = [challenger, result.gain];
    }
    return { kind: "timed", ...result };
  }
}

async function record(observer: Observer, site: Site, choice: Choice, work: Promise<Trial["outcome"]>): Promise<void> {
  const outcome = await work.catch((error: unknown): Trial["outcome"] => {
    if (error instanceof Disqualified) return { kind: "disqualified", reason: error.message };
    throw error;
  });
  const trial = { choice, outcome };
  site.trials.push(trial);
  observer.onResult(site, trial);
}

function sitesOf(nests: readonly Sighting[]): Site[] {
  const placeOf = ({ entry }: Sighting): string => entry.place ?? entry.file;
  return [...new Set(nests.map(placeOf))].map((place) => ({
    place,
    copies: nests.filter((nest) => placeOf(nest) === place),
    trials: [],
  }));
}

function isAt({ copies }: Site, entry: Entry): boolean {
  return copies.some((copy) => isSameNest(copy.entry, entry));
}

function entriesAt(site: Site, { nests }: Variant): Entry[] {
  return nests.map(({ entry }) => entry).filter((entry) => isAt(site, entry));
}

function schedulesAt(site: Site, variant: Variant): string {
  const copies = variant.nests.filter(({ entry }) => isAt(site, entry));
  return JSON.stringify([site.place, ...copies.map(({ tree }) => tree)]);
}

/** A region that runs out of steps, or gets no code, gives way to its parts. */
function hasSameNests(a: Variant, b: Variant): boolean {
  const isInB = ({ entry }: Sighting): boolean => b.nests.some((other) => isSameNest(other.entry, entry));
  return a.nests.length === b.nests.length && a.nests.every(isInB);
}

function keyOf(choice: Choice): string {
  return JSON.stringify(choice, Object.keys(choice).sort());
}
