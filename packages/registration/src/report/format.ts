/** What `-hedron-report` prints for a nest, as one line of JSON. All names in it are the source's. */
import * as z from "zod/mini";

/** A corner of the iteration space of the deepest statement. */
const picture = z.object({
  /** What the statement writes. */
  array: z.string(),
  /** The loops along the rows and the columns, counted from 1 for the outermost. */
  loops: z.array(z.number()),
  tileSizes: z.array(z.number()),
  points: z.array(z.object({ row: z.number(), column: z.number(), tile: z.array(z.number()) })),
  /** Each dependence as the row and column of its source, and then of its target. */
  arrows: z.array(z.array(z.number())),
});

export const nestReport = z.object({
  version: z.literal(1),
  file: z.string(),
  line: z.number(),
  column: z.number(),
  /** What was done, or what stopped it. */
  message: z.string(),
  /** Absent if the nest was left alone. */
  transformation: z.optional(
    z.object({
      /** The line of each nest that the new loops replace, this one among them. */
      lines: z.array(z.number()),
      /** Those of the version for large sizes. Empty if only a device has new ones. */
      loops: z.string(),
      /** The copies, and the host's loops with their launches. */
      device: z.optional(z.string()),
      /** The versions for other shapes. */
      versions: z.array(z.object({ name: z.string(), summary: z.string(), loops: z.string() })),
      /** The cost model's choice among the versions, as nested tests. Absent if it is always the first. */
      choice: z.optional(z.string()),
      /** The program times its calls, and may overrule that choice. */
      isMeasured: z.boolean(),
      /** Unless all hold at run time, the original loops run. `test` is absent where `claim` says it all. */
      conditions: z.array(z.object({ claim: z.string(), test: z.optional(z.string()) })),
      picture: z.optional(picture),
    }),
  ),
});

export type Picture = z.infer<typeof picture>;
export type NestReport = z.infer<typeof nestReport>;
export type Transformation = NonNullable<NestReport["transformation"]>;
