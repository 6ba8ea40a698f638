import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseOptions } from "@hedron/registration/options";
import { serverBundle } from "../layout.ts";
import { causeOf, UserError } from "../user-error.ts";
import { bridgeFor, digest } from "./bridge.ts";
import type { Toolchain } from "./discovery.ts";

/** A digest of what decides an object file but is in neither the compiler's arguments nor the sources. */
export function fingerprint(toolchain: Toolchain, words: readonly string[]): string {
  const { name } = bridgeFor(toolchain);
  const { options } = parseOptions(words);
  const folder = options["polly-import-jscop-dir"];
  try {
    const schedules = options["polly-import"] ? readdirSync(folder).filter((file) => file.includes(".jscop")) : [];
    const files = [
      join(dirname(serverBundle), "serve.cjs"),
      ...options["hedron-load"],
      ...(options["hedron-tuning"] ? [options["hedron-tuning"]] : []),
      ...schedules.sort().map((file) => join(folder, file)),
    ];
    return digest([name, words, schedules, files.map((file) => readFileSync(file, "latin1"))]);
  } catch (error) {
    const path = error instanceof Error && "path" in error ? error.path : "a file that the options name";
    throw new UserError(`cannot read ${path}: ${causeOf(error)}`);
  }
}
