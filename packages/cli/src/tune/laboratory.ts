/** All that the search knows of the world, so that tests can give it a made-up machine. */
import type { Entry, Sighting } from "@hedron/registration/tuning";

/** A build of the program, with its nests as they were scheduled. */
export interface Variant {
  readonly nests: readonly Sighting[];
  /** The seconds of one run, whose output was right. Infinite for a run that was stopped as far too slow. */
  time(): Promise<number>;
  /** Frees its files. */
  discard(): void;
}

export interface Laboratory {
  /** The default build. Every other build must print what it prints. */
  readonly untuned: Variant;
  build(entries: readonly Entry[]): Promise<Variant>;
  /** From 0 to 1, when every step begins to throw. */
  shareOfTimeSpent(): number;
}

/** A variant did not build, crashed or printed something else. */
export class Disqualified extends Error {}
