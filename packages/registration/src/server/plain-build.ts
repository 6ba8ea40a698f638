import { definedFunctions, type Instruction, parseModule } from "@hedron/ir";
import type { PlainBuild } from "@hedron/scop-detection";
import type * as z from "zod/mini";
import type { plainBuild } from "./protocol.ts";
import { Numbering } from "./wire-edits.ts";

/** From the bridge's answer. `host` numbers the function that was built. */
export function readPlainBuild({ build }: z.infer<typeof plainBuild>, host: Numbering): PlainBuild | undefined {
  if (build === undefined) return undefined;
  const [fn] = definedFunctions(parseModule(build.text, { lenient: true }));
  const { of } = new Numbering(fn);
  const bundles = new Set(build.bundles);
  return {
    fn,
    originOf: (instruction): Instruction | undefined => {
      const origin = host.locals[build.origins[of(instruction)]];
      return origin?.kind === "instruction" ? origin : undefined;
    },
    isBundle: (instruction) => bundles.has(of(instruction)),
    selectedFor: (instruction) => build.selected[of(instruction)],
  };
}
