import * as z from "zod/mini";

/** The planner's `StoredOrder`. */
export const tree = z.strictObject({
  expanded: z.optional(z.literal(true)),
  pieces: z.optional(z.readonly(z.array(z.strictObject({ of: z.string(), where: z.string() })))),
  nodes: z.readonly(z.array(z.string())),
});
