import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["packages/*/test/**/*.test.ts", "test/**/*.test.ts"],
    // `npm run test:gpu` runs these, since they need more than Debian has.
    exclude: [...configDefaults.exclude, "test/gpu/**"],
    globalSetup: "test/support/global-setup.ts",
    // Most tests wait for a compiler, so no core need be kept for the runner.
    maxWorkers: availableParallelism(),
    // Generous, because the limit only has to catch a hang.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
