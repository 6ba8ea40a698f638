#!/usr/bin/env node
import { existsSync } from "node:fs";

const bundle = new URL("../dist/main.js", import.meta.url);
if (existsSync(bundle)) {
  await import(bundle.href);
} else {
  console.error("hedron: error: this checkout is not built yet; run `npm run build`");
  process.exitCode = 1;
}
