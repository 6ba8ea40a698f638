import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

/** `npm run test:long` runs these: whole installations and builds, the measuring tools, and sweeps over many programs. */
export const longTests = [
  "test/builds/*.test.ts",
  "test/benchmarks/!(trees).test.ts",
  "test/manual/shell-blocks.test.ts",
  "test/results/generated-nests.test.ts",
  "test/runtime/sanitized-traps.test.ts",
];

export default defineConfig({
  test: {
    include: ["packages/*/test/**/*.test.ts", "test/**/*.test.ts"],
    // `npm run test:gpu` runs the device's, since they need more than Debian has.
    exclude: [...configDefaults.exclude, "test/gpu/**", ...longTests],
    globalSetup: "test/support/global-setup.ts",
    // Most tests wait for a compiler, so no core need be kept for the runner.
    maxWorkers: availableParallelism(),
    // Generous, because the limit only has to catch a hang.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
