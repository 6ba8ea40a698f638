/** The process that the bridge starts. It is bundled on its own, and loads the bundle of `serve.ts` from beside it. */
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { loadWithCodeCache } from "./code-cache.ts";

// A compile is short, and V8 would spend a third of it optimizing code that is about to finish, most of that on
// inlining. V8 12 has other flags, and a quicker compiler.
if (Number.parseInt(process.versions.v8, 10) < 12) {
  setFlagsFromString("--interrupt-budget=800000 --max-inlined-bytecode-size-cumulative=150 --no-turbo-loop-peeling");
  // Nearly every object dies young, and a build keeps the other cores busy.
  setFlagsFromString("--semi-space-growth-factor=8 --no-parallel-scavenge");
}

const path = join(__dirname, "serve.cjs");
const bundle = loadWithCodeCache(path, require);
(bundle.exports as typeof import("./serve.ts")).serve(path, bundle.saveCode);
