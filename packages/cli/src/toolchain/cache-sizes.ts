import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * The bytes of this machine's L1 data, L2 and L3 caches as Linux reports them, or nothing where it does not.
 * Without an L3, the L2 is the last level and stands for it.
 */
export function systemCacheSizes(folder: string = "/sys/devices/system/cpu/cpu0/cache"): number[] | undefined {
  const bytesByLevel = new Map<string, number>();
  try {
    for (const cache of readdirSync(folder).filter((name) => name.startsWith("index"))) {
      const field = (name: string): string => readFileSync(join(folder, cache, name), "utf8").trim();
      const kibibytes = /^([1-9]\d*)K$/.exec(field("size"));
      if (kibibytes && field("type") !== "Instruction") bytesByLevel.set(field("level"), Number(kibibytes[1]) * 1024);
    }
  } catch {
    return undefined;
  }
  const [l1, l2, l3] = ["1", "2", "3"].map((level) => bytesByLevel.get(level));
  return l1 && l2 ? [l1, l2, l3 ?? l2] : undefined;
}
