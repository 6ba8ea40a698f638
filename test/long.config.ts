import { defineConfig } from "vitest/config";
import common, { longTests } from "../vitest.config.ts";

export default defineConfig({ test: { ...common.test, include: longTests, exclude: [] } });
