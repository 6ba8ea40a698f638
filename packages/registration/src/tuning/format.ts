/** The tuning file, and what `-hedron-tuning-log` writes. `docs/tuning.md` describes both. */
import { readFileSync } from "node:fs";
import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { causeOf } from "../passes/files.ts";
import { type Profile, profile } from "../profile/format.ts";
import { tree } from "./tree.ts";

const between = (least: number, most: number): z.ZodMiniNumber => z.number().check(z.gte(least), z.lte(most));
const whole = (least: number, most: number): z.ZodMiniNumber => z.int().check(z.gte(least), z.lte(most));
const cacheSize = whole(1, 2 ** 40);
const caches = z.tuple([cacheSize, cacheSize, cacheSize]);

/** How the tuner's search departed from the default to find a nest's tree. */
const choice = z.partial(
  z.strictObject({
    untouched: z.literal(true),
    forced: z.literal(true),
    alternative: whole(1, 99),
    cacheTileScale: between(1 / 16, 16),
    registerTileScale: between(1 / 4, 4),
    tileSize: whole(1, 999_999),
    cacheTiles: z.literal(false),
    registerTiles: z.literal(false),
    fusion: z.enum(["min", "max"]),
    lanes: z.literal([2, 4, 8, 16, 32, 64]),
    caches,
  }),
);

const identity = {
  /** The name of the compiled source, without its folder. */
  file: z.string(),
  function: z.string(),
  /** `FILE:LINE` when it was tuned, for people. */
  place: z.optional(z.string()),
  cpu: z.string(),
  parallel: z.boolean(),
  /** A digest of the nest's model. */
  model: z.string(),
};

const entry = z.strictObject({
  ...identity,
  /** The digest is of the nest's basic model, as in every file of version 1. */
  basic: z.optional(z.literal(true)),
  choice,
  /** The runner-up that a file of version 1 named. Its rank says nothing about today's search. */
  lostAlternative: z.optional(whole(1, 99)),
  /** The tree that was timed. Without one, the choice steers the search. */
  tree: z.optional(tree),
});

const version = 2;
const tuningFile = z.strictObject({
  version: z.literal(version),
  nests: z.array(entry),
  profiles: z.optional(z.array(profile)),
});

/** Its `schedule` is the digest of a tree that only the release that wrote it could find again. */
const firstEntry = z.strictObject({ ...identity, choice, schedule: z.optional(z.string()) });
const firstTuningFile = z.strictObject({ version: z.literal(1), nests: z.array(firstEntry) });

function migrated({ schedule: _, choice: { alternative, ...rest }, ...nest }: z.infer<typeof firstEntry>): Entry {
  return { ...nest, basic: true, choice: rest, ...(alternative && { lostAlternative: alternative }) };
}

/** A nest as one compile planned it, and facts that guide a search. `tree` is absent if it keeps its loops. */
export const sighting = z.object({
  entry,
  tree: z.optional(tree),
  isTuned: z.boolean(),
  depth: z.number(),
  lanes: z.number(),
  caches,
});

export type Choice = z.infer<typeof choice>;
export type Entry = z.infer<typeof entry>;
export type Sighting = z.infer<typeof sighting>;

/** The file is missing or damaged. The message is for the user. */
export class TuningFileError extends Error {}

export interface Tuning {
  readonly nests: readonly Entry[];
  readonly profiles: readonly Profile[];
}

export function readTuningFile(path: string): Tuning {
  const data = readJson(path);
  const written = z.object({ version: z.int() }).safeParse(data).data?.version;
  if (written !== undefined && written > version) {
    throw new TuningFileError(`the tuning file ${path} has version ${written}, which needs a later Hedron`);
  }
  const options = { error: english().localeError };
  const result = written === 1 ? firstTuningFile.safeParse(data, options) : tuningFile.safeParse(data, options);
  if (result.success) {
    const file = result.data;
    return file.version === 1
      ? { nests: file.nests.map(migrated), profiles: [] }
      : { nests: file.nests, profiles: file.profiles ?? [] };
  }
  const [{ path: keys, message }] = result.error.issues;
  throw damaged(path, keys.length > 0 ? `at ${keys.join(".")}: ${message}` : message);
}

/** One line to an entry and to each node of its tree, in a fixed order, so that changes are easy to review and merge. */
export function tuningFileText(entries: readonly Entry[], profiles: readonly Profile[] = []): string {
  const texts = entries.map((each) => {
    const { tree, ...fields } = entry.parse(each);
    const nodes = tree?.nodes.map((node) => `\n      ${JSON.stringify(node)}`).join(",");
    const text = JSON.stringify(tree ? { ...fields, tree: { ...tree, nodes: [] } } : fields);
    return `\n    ${tree ? `${text.slice(0, -"]}}".length)}${nodes}\n    ]}}` : text}`;
  });
  const profiled = profiles.length > 0 ? `,\n  "profiles": [${profiles.map(profileText).join(",")}\n  ]` : "";
  return `{\n  "version": ${version},\n  "nests": [${texts.sort().join(",")}\n  ]${profiled}\n}\n`;
}

function profileText(given: Profile): string {
  const { places, functions, ...head } = profile.parse(given);
  const listed = (items: readonly object[]): string =>
    `[${items.map((item) => `\n      ${JSON.stringify(item)}`).join(",")}\n    ]`;
  return `\n    ${JSON.stringify(head).slice(0, -1)},"places":${listed(places)},"functions":${listed(functions)}}`;
}

/** The entry that makes a later build plan the nest as this one did. */
export function entryOf({ entry, tree, isTuned }: Sighting): Entry {
  return isTuned && tree ? { ...entry, tree } : entry;
}

export function isSameFunction(a: Pick<Entry, "file" | "function">, b: Entry): boolean {
  return a.file === b.file && a.function === b.function;
}

export function isSameTarget(a: Pick<Entry, "cpu" | "parallel">, b: Entry): boolean {
  return a.cpu === b.cpu && a.parallel === b.parallel;
}

export function isSameNest(a: Entry, b: Entry): boolean {
  return isSameFunction(a, b) && isSameTarget(a, b) && a.model === b.model;
}

export function isDefault(chosen: Choice): boolean {
  return Object.keys(chosen).length === 0;
}

export function isUntuned({ choice, tree }: Entry): boolean {
  return isDefault(choice) && tree === undefined;
}

function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    if (error instanceof SyntaxError) throw damaged(path, error.message.replace(/\s+/g, " "));
    throw new TuningFileError(`cannot read the tuning file ${path}: ${causeOf(error)}`);
  }
}

function damaged(path: string, cause: string): TuningFileError {
  return new TuningFileError(`the tuning file ${path} is damaged (${cause}); mend it, or delete it and tune again`);
}
