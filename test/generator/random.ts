/** A seeded stream of choices: a Weyl sequence passed through an integer hash. */
export class Random {
  private state: number;

  /** Streams of one seed are independent, so that any nest can be made without those before it. */
  constructor(seed: number, stream: number) {
    this.state = scramble(scramble(seed) + stream);
  }

  /** Uniform in [low, high]. */
  integer(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.integer(0, choices.length - 1)];
  }

  shuffle<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.integer(0, rest.length - 1), 1)[0]);
  }

  /** Between `fewest` and `most` results of `make`. */
  several<T>(fewest: number, most: number, make: () => T): T[] {
    return Array.from({ length: this.integer(fewest, most) }, make);
  }

  /** The result of `make` with the given probability, as a list to spread. */
  maybe<T>(probability: number, make: () => T): T[] {
    return this.chance(probability) ? [make()] : [];
  }

  private fraction(): number {
    this.state = (this.state + 0x9e3779b9) >>> 0;
    return scramble(this.state) / 2 ** 32;
  }
}

function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
