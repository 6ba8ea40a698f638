/** The tuning file, and what `-hedron-tuning-log` writes. `docs/tuning.md` describes both. */
import { readFileSync } from "node:fs";
import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { causeOf } from "../passes/files.ts";

const between = (least: number, most: number): z.ZodMiniNumber => z.number().check(z.gte(least), z.lte(most));
const whole = (least: number, most: number): z.ZodMiniNumber => z.int().check(z.gte(least), z.lte(most));
const cacheSize = whole(1, 2 ** 40);
const caches = z.tuple([cacheSize, cacheSize, cacheSize]);

/** How a nest's schedule departs from the default. It steers the scheduler, and so cannot name an illegal order. */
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

const entry = z.strictObject({
  /** The name of the compiled source, without its folder. */
  file: z.string(),
  function: z.string(),
  /** `FILE:LINE` when it was tuned, for people. */
  place: z.optional(z.string()),
  cpu: z.string(),
  parallel: z.boolean(),
  /** A digest of the nest's model. */
  model: z.string(),
  choice,
  /** A digest of the schedule that was measured. Without one, whatever the choice gives is taken. */
  schedule: z.optional(z.string()),
});

const version = 1;
const tuningFile = z.strictObject({ version: z.literal(version), nests: z.array(entry) });

/** A nest as one compile scheduled it: an entry that would repeat this, and facts that guide a search. */
export const sighting = z.object({ entry, depth: z.number(), lanes: z.number(), caches });

export type Choice = z.infer<typeof choice>;
export type Entry = z.infer<typeof entry>;
export type Sighting = z.infer<typeof sighting>;

/** The `schedule` of a nest that keeps its loops. */
export const originalLoops = "original";

/** The file is missing or damaged. The message is for the user. */
export class TuningFileError extends Error {}

export function readTuningFile(path: string): Entry[] {
  const data = readJson(path);
  const written = z.object({ version: z.int() }).safeParse(data).data?.version;
  if (written !== undefined && written > version) {
    throw new TuningFileError(`the tuning file ${path} has version ${written}, which needs a later Hedron`);
  }
  const result = tuningFile.safeParse(data, { error: english().localeError });
  if (result.success) return result.data.nests;
  const [{ path: keys, message }] = result.error.issues;
  throw damaged(path, keys.length > 0 ? `at ${keys.join(".")}: ${message}` : message);
}

/** One entry to a line, in a fixed order, so that the file's changes are easy to review and to merge. */
export function tuningFileText(entries: readonly Entry[]): string {
  const lines = entries.map((each) => `\n    ${JSON.stringify(entry.parse(each))}`).sort();
  return `{\n  "version": ${version},\n  "nests": [${lines.join(",")}\n  ]\n}\n`;
}

export function isSameFunction(a: Entry, b: Entry): boolean {
  return a.file === b.file && a.function === b.function;
}

export function isSameTarget(a: Entry, b: Entry): boolean {
  return a.cpu === b.cpu && a.parallel === b.parallel;
}

export function isSameNest(a: Entry, b: Entry): boolean {
  return isSameFunction(a, b) && isSameTarget(a, b) && a.model === b.model;
}

export function isDefault(chosen: Choice): boolean {
  return Object.keys(chosen).length === 0;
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
