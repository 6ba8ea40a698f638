import { stringAttribute } from "@hedron/ir";
import type { TargetDescription } from "./extension-points.ts";
import { Preserved } from "./preserved.ts";

/** The string attribute that holds a function's cache sizes in bytes, innermost first: `"32768,524288,33554432"`. */
export const cacheSizesAttribute = "target-cache-sizes";

export interface CpuOptions {
  /** As `-mcpu`. */
  readonly cpu?: string;
  /** As `-mattr`: `+avx2,+fma`. */
  readonly features?: string;
  /** In bytes, innermost first. */
  readonly caches?: readonly number[];
}

/** A target that writes what it knows on each function, as attributes. What the front end wrote there stays. */
export function cpuTarget({ cpu, features, caches }: CpuOptions): TargetDescription {
  const facts = { "target-cpu": cpu, "target-features": features, [cacheSizesAttribute]: caches?.join() };
  const attributes = Object.entries(facts).flatMap(([name, value]) => (value ? [stringAttribute(name, value)] : []));
  return {
    name: cpu ?? "generic",
    earlyPasses: () => [
      {
        name: "attach-target",
        run(fn) {
          const missing = attributes.filter(({ name }) => !fn.attributes.has(name));
          fn.attributes = fn.attributes.with(...missing);
          return missing.length > 0 ? Preserved.controlFlow : Preserved.all;
        },
      },
    ],
  };
}
