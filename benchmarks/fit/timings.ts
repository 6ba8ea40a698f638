/** The stored timings: for one CPU and one set of flags, the time of each candidate of each nest at each shape. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";

const order = z.object({
  expanded: z.literal(true).optional(),
  pieces: z.array(z.object({ of: z.string(), where: z.string() })).optional(),
  nodes: z.array(z.string()),
});

const nestTimings = z.object({
  nest: z.string(),
  /** The candidates besides the original loops, as a tuning file would hold them. */
  trees: z.array(order),
  /** The sizes, and then the nanoseconds of a call: of the original loops, and of each tree. */
  points: z.array(z.tuple([z.array(z.number()), z.array(z.number())])),
});

const timings = z.object({
  machine: z.string(),
  llvm: z.number(),
  /** They name the CPU in place of `native`, so that other machines make the same models. */
  flags: z.array(z.string()),
  nests: z.array(nestTimings),
});

export type NestTimings = z.infer<typeof nestTimings>;
export type Timings = z.infer<typeof timings>;

const folder = fileURLToPath(new URL("timings", import.meta.url));

export function storedTimings(): Timings[] {
  const files = readdirSync(folder).sort();
  return files.map((file) => timings.parse(JSON.parse(readFileSync(join(folder, file), "utf8"))));
}

/** One nest to a line. Gives the file's path. */
export function storeTimings(cpu: string, { nests, ...setting }: Timings): string {
  const path = join(folder, `${cpu}.json`);
  const lines = nests.map((nest) => JSON.stringify(nest));
  writeFileSync(path, `${JSON.stringify(setting).slice(0, -1)},"nests":[\n${lines.join(",\n")}\n]}\n`);
  return path;
}
