/**
 * Makes a nest a routine that is called twice, the second time with its arrays swapped or passed down a chain.
 * What the routine may assume about its arguments holds within each call, and not across the two inlined copies.
 */
import type { Random } from "./random.ts";
import { arraysOf, isLocal, roles, type Statement } from "./syntax.ts";

export interface Relay {
  /** The arrays that may take each other's places, and so have one type and shape. */
  readonly groups: readonly (readonly string[])[];
  /** What each array of the routine is in the second call. One that is missing is an array of its own. */
  readonly second: Readonly<Record<string, string>>;
  /** The caller gets the second call's arrays as further arguments, so only the run shows that they are the first's. */
  readonly isHidden: boolean;
  /** A loop of this many steps stands around the two calls. */
  readonly steps?: number;
}

export function generateRelay(random: Random, body: readonly Statement[]): Relay {
  const arrays = [...arraysOf(body)];
  const stays = (name: string): boolean => isLocal(body, name) || Object.values<string>(roles).includes(name);
  const groups = [...new Set(arrays.map(([, rank]) => rank))].map((rank) =>
    arrays.flatMap(([name, own]) => (own === rank && !stays(name) ? [name] : [])),
  );
  const moves = groups.flatMap((group) => {
    const ring = random.shuffle(group);
    return ring.map((name, at) => [name, ring[(at + 1) % ring.length]]).slice(random.chance(0.3) ? 1 : 0);
  });
  return {
    groups,
    second: Object.fromEntries([...moves, ...arrays.flatMap(([name]) => (stays(name) ? [[name, name]] : []))]),
    isHidden: random.chance(0.7),
    steps: random.chance(0.6) ? random.integer(2, 3) : undefined,
  };
}
