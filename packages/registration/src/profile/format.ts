/** A profile in the tuning file, and what `-hedron-profile` writes. `docs/profiles.md` describes the first. */
import { mostVersions } from "@hedron/scop";
import * as z from "zod/mini";
import { tree } from "../tuning/tree.ts";

const count = z.int().check(z.gte(0));
const share = z.number().check(z.gte(0), z.lte(1));

/** The bridge's `heat.h` reads these, `hot` and `isSettled`. */
const identity = {
  file: z.string(),
  function: z.string(),
  shape: z.string(),
  /** A digest of the options and the target. Under others, what the profile's build has planned does not hold. */
  settings: z.optional(z.string()),
};

const trees = z.readonly(z.array(z.strictObject({ name: z.string(), order: tree })).check(z.maxLength(mostVersions)));

/** How a hot region was called. */
const usage = z.strictObject({
  /** As in a tuned entry. */
  model: z.string(),
  share,
  /** By the parameters' numbers in a stored tree. */
  sizes: z.record(z.string().check(z.regex(/^p\d+$/)), z.int()),
  /** Those that took a part of its time. */
  versions: z.array(z.string()),
  /** Time went to calls that its guard turned away. */
  failsGuard: z.optional(z.literal(true)),
  /** The versions to emit again, which may be none. Without the field, they are searched for. */
  trees: z.optional(trees),
});

const profiledFunction = z.strictObject({
  ...identity,
  /** Its loops that are worth new code, counted from 0 in the order of their headers. */
  hot: z.array(count),
  regions: z.optional(z.array(usage)),
  /** It has hot loops, but no new code served them and none is left to try. */
  isSettled: z.optional(z.literal(true)),
});

/** For people, and for `explain`. */
const rankedPlace = z.strictObject({
  file: z.string(),
  lines: z.array(count),
  function: z.string(),
  share,
  calls: count,
});

export const profile = z.strictObject({
  /** The program and its arguments. A new profile replaces only that of the same run. */
  run: z.string(),
  seconds: z.number().check(z.gte(0)),
  places: z.array(rankedPlace),
  functions: z.array(profiledFunction),
});

const label = z.object({
  kind: z.enum(["parameter", "distance", "bytes", "trips"]),
  /** In the source's names. */
  text: z.string(),
  /** A parameter's number in a stored tree. */
  number: z.optional(z.string()),
});

const nest = z.object({
  /** An absolute path, if there are lines. */
  file: z.string(),
  lines: z.array(z.number()),
  function: z.string(),
  /** What was done, or what stopped it. */
  message: z.string(),
  host: z.object(identity),
  loops: z.array(z.number()),
  model: z.optional(z.string()),
  /** What the planner chose for that model, if the choice was its own. */
  trees: z.optional(trees),
  /** Set if it has new code: the most that this is predicted to gain. */
  gain: z.optional(z.number()),
  /** It runs only where another region's guard has failed. */
  isBehind: z.boolean(),
});

/** A line of `FILE.sites`. Keys are decimal. */
export const siteLine = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("function"), ...identity }),
  z.object({ kind: z.literal("nest"), key: z.string(), labels: z.array(label), nest }),
  /** What became of some calls of the nest whose key is `of`. */
  z.object({
    kind: z.enum(["version", "original", "guard"]),
    key: z.string(),
    labels: z.array(label),
    of: z.string(),
    text: z.string(),
  }),
]);

/** A version for a region's own sizes gains a quarter or so, which is 1% of the run at this share. */
const leastShareForOwnVersion = 0.04;

export function deservesOwnVersion({ share, sizes }: Usage): boolean {
  return share >= leastShareForOwnVersion && Object.keys(sizes).length > 0;
}

export type Profile = z.infer<typeof profile>;
export type ProfiledFunction = z.infer<typeof profiledFunction>;
export type Usage = z.infer<typeof usage>;
export type SiteLine = z.infer<typeof siteLine>;
export type SiteLabel = z.infer<typeof label>;
export type ProbedNest = z.infer<typeof nest>;
