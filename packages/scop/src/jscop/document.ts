/** JSCoP, Polly's JSON form of a region: its shape, and the parts of it that export and import share. */
import * as z from "zod/mini";
import { type Access, accessKey } from "../expression.ts";
import type { Scop, Statement } from "../model.ts";
import { readsOf } from "../statement.ts";
import { problemInJson } from "./json-problem.ts";

const schema = z.object({
  arrays: z.optional(z.array(z.object({ name: z.string(), sizes: z.array(z.string()), type: z.string() }))),
  context: z.string(),
  location: z.optional(z.string()),
  name: z.optional(z.string()),
  statements: z.array(
    z.object({
      accesses: z.array(z.object({ kind: z.optional(z.enum(["read", "write"])), relation: z.string() })),
      domain: z.optional(z.string()),
      name: z.optional(z.string()),
      schedule: z.string(),
    }),
  ),
});

export type JscopDocument = z.infer<typeof schema>;
export type ListedStatement = JscopDocument["statements"][number];

/** A file that cannot be imported. `key` is the place in it, as in `statements[0].schedule`. */
export class JscopError extends Error {
  constructor(key: string, problem: string) {
    super(key === "" ? problem : `${key}: ${problem}`);
  }
}

export function parseJscop(text: string): JscopDocument {
  const json = text.replace(/^\uFEFF/, "");
  const problem = problemInJson(json);
  if (problem) throw new JscopError("", `not JSON: ${problem}`);
  const result = schema.safeParse(JSON.parse(json));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const key = issue.path.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
  const expected = issue.code === "invalid_value" ? issue.values.join(" or ") : "expected" in issue && issue.expected;
  throw new JscopError(key.slice(1), expected ? `expected ${expected}` : issue.message);
}

export interface ListedAccess {
  readonly kind: "read" | "write";
  readonly access: Access;
}

/** The distinct affine reads and then the write. A stored file tells which read it has edited by this order. */
export function listedAccesses(statement: Statement): ListedAccess[] {
  const reads = new Map(readsOf(statement).map(({ access }) => [accessKey(access), access]));
  return [
    ...[...reads.values()].map((access): ListedAccess => ({ kind: "read", access })),
    { kind: "write", access: statement.write },
  ];
}

/** LLVM's text for the type of a cell; bytes, if the region does not say. */
export function elementTypeOf(scop: Scop, array: string): string {
  const { storage, cellBytes = 1 } = scop.arrays.find(({ name }) => name === array) ?? {};
  if (storage?.kind === "temporary") return storage.type.text;
  for (const statement of scop.statements) {
    const read = readsOf(statement).find(({ access }) => access.array === array);
    if (read || statement.write.array === array) return (read ?? statement.value).type.text;
  }
  return `[${cellBytes} x i8]`;
}

/** Distinct names that isl reads, and that are neither its keywords nor counters. */
export function islNames(names: readonly string[], prefix = ""): ReadonlyMap<string, string> {
  const taken = new Set("and or not exists true false mod floor ceil floord ceild min max".split(" "));
  return new Map(
    names.map((name) => {
      let safe = (prefix + name).replace(/\W/g, "_").replace(/^(?=\d|[io]\d+$|$)/, "_");
      while (taken.has(safe)) safe += "_";
      taken.add(safe);
      return [name, safe];
    }),
  );
}

export function arrayNames({ arrays }: Scop): ReadonlyMap<string, string> {
  return islNames(
    arrays.map(({ name }) => name),
    "MemRef_",
  );
}
