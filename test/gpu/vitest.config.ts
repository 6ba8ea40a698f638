import { defineConfig } from "vitest/config";
import common from "../../vitest.config.ts";

export default defineConfig({ test: { ...common.test, include: ["test/gpu/**/*.test.ts"], exclude: [] } });
