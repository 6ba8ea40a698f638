/** The best challengers that the present leader has beaten. Their builds are kept for a final. */
import type { Variant } from "./laboratory.ts";

const places = 6;

export class Shortlist<Runner extends { readonly variant: Variant; readonly ratio: number }> {
  private runners: Runner[] = [];

  /** From now on it is the list that discards the runner's build. */
  add(runner: Runner): void {
    this.runners = [...this.runners, runner].sort((a, b) => b.ratio - a.ratio);
    for (const { variant } of this.runners.splice(places)) variant.discard();
  }

  /** Empties the list. The caller discards the builds. */
  take(): Runner[] {
    return this.runners.splice(0);
  }
}
