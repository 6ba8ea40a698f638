/** `npm run test:gpu`: installs what the tests of the GPU target need, and gives its arguments to vitest. */
import { run } from "../support/conda.ts";
import { installPocl } from "./support/pocl.ts";
import { installPtxas } from "./support/ptxas.ts";

installPocl();
installPtxas();
run("npx", ["vitest", "run", "--config", "test/gpu/vitest.config.ts", ...process.argv.slice(2)], {
  HEDRON_LLVM: process.env.HEDRON_LLVM || "22",
});
