import { availableParallelism, cpus } from "node:os";
import { systemCacheSizes } from "../toolchain/cache-sizes.ts";

/** A figure means little without the CPU that it was measured on. */
export function describeMachine(): string {
  const model = cpus()[0]?.model.trim() || "an unknown CPU";
  const caches = (systemCacheSizes() ?? []).map((bytes, at) => `L${at + 1} ${bytes / 1024} KiB`);
  return `${model} (${[`${availableParallelism()} hardware threads`, ...caches].join(", ")})`;
}
