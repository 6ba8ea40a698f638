/** What the cost model knows of a CPU: its file in `machines/`, and what LLVM says of the function's target. */
import type { Target } from "@hedron/scop";
import * as z from "zod/mini";
import { memo } from "../memo.ts";
import { machineFiles } from "./machines/index.ts";
import { type Rates, rateNames } from "./rates.ts";

export interface Machine {
  /**
   * The width of register tiles: AVX-512 pays there even on cores where LLVM prefers half of it. LLVM's own vector
   * loops count as this wide too, because a loop that only streams gains nothing by the width alone on those cores.
   */
  readonly tileBits: number;
  readonly registers: number;
  readonly fusedMultiplyAdd: boolean;
  readonly hasMasks: boolean;
  /** One instruction compares vectors of reals without raising a flag for a NaN. */
  readonly comparesQuietly: boolean;
  /** The smallest cell that one instruction loads or stores under a mask. */
  readonly leastMaskedBytes: number;
  readonly canAllocate: boolean;
  /** Nearest first: the bytes that a loop can count on, and the cycles that a streamed line takes to enter. */
  readonly caches: readonly { readonly bytes: number; readonly cyclesPerLine: number }[];
  readonly rates: Rates;
}

export const lineBytes = 64;

const positive = z.number().check(z.gt(0));
const rateName = z.enum(rateNames);

export const machineFile = z.strictObject({
  /** A pattern for the whole of LLVM's name of the CPU. */
  cpus: z.string(),
  /** The data caches, nearest first. The third is the one that a single core can reach. */
  cacheKiB: z.tuple([positive, positive, positive]),
  /** Those that differ from the generic machine's. */
  rates: z.optional(z.partialRecord(rateName, positive)),
});

function fileFor(cpu: string): z.infer<typeof machineFile> {
  const files = Object.values(machineFiles);
  return machineFile.parse(files.find(({ cpus }) => new RegExp(`^(${cpus})$`).test(cpu)) ?? machineFiles.generic);
}

/** In bytes. */
export function cachesOf(cpu: string): Target["caches"] {
  const [first, second, third] = fileFor(cpu).cacheKiB;
  return [first * 1024, second * 1024, third * 1024];
}

const ratesByCpu = new Map<string, Rates>();

export function ratesOf(cpu: string): Rates {
  return memo(ratesByCpu, cpu, () => ({ ...machineFiles.generic.rates, ...fileFor(cpu).rates }));
}

const machines = new WeakMap<Target, Machine>();

export function machineOf({ target }: { readonly target: Target }): Machine {
  return machines.get(target) ?? memo(machines, target, () => describe(target));
}

function describe(target: Target): Machine {
  const [first, second, third] = target.caches;
  const hasAvx512 = target.architecture === "x86" && target.vectorRegisters === 32 && target.sanitizer !== "thread";
  const rates = { ...ratesOf(target.cpu), ...target.rates };
  return {
    tileBits: hasAvx512 ? 512 : target.vectorBits,
    registers: target.vectorRegisters,
    fusedMultiplyAdd: target.fusedMultiplyAdd,
    hasMasks: target.maskedMemory,
    comparesQuietly: target.extensions?.includes("avx") ?? false,
    leastMaskedBytes: hasAvx512 ? 1 : target.maskedMemory ? 4 : Infinity,
    canAllocate: target.hasScratchMemory,
    caches: [
      { bytes: first * 0.9, cyclesPerLine: rates.lineFromSecond },
      { bytes: second * 0.75, cyclesPerLine: rates.lineFromThird },
      // Other cores share the last level.
      { bytes: Math.max(second, third / 4), cyclesPerLine: rates.lineFromMemory },
    ],
    rates,
  };
}
