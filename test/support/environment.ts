/** What the environment asks of the tests. Every package may use this file, since it imports none. */

export const llvmVersion: string = process.env.HEDRON_LLVM || "19";

/** The settings of a random test. `HEDRON_FUZZ=N` takes N times as many cases, and `HEDRON_SEED=N` others. */
export function sampling(cases: number): { seed: number; numRuns: number } {
  return { seed: Number(process.env.HEDRON_SEED || 1), numRuns: cases * Number(process.env.HEDRON_FUZZ || 1) };
}
