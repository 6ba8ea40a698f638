/** By default one team stands ready for all loops, and the caller never waits for a helper that has no core. */
import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { RuntimeBuild, source } from "../support/runtime-builds.ts";

test.runIf(availableParallelism() > 1)("a standing team holds up nobody, and ends", () => {
  const build = new RuntimeBuild();
  const options = ["-polly-parallel", "-hedron-measure=true", "-hedron-force-version=large", "-hedron-trace"];
  expect(build.optimize([source("logarithms.c"), "-c", "-fPIC"], options)).toContain("threaded");
  build.link("logarithms.o", "-shared", "-Wl,--wrap=log", "-Wl,-Bsymbolic", "-lgomp");
  build.run("mv", ["program", "library.so"]);
  build.link(source("crew.c"), "logarithms.o", "-Wl,--wrap=log,--wrap=GOMP_parallel", "-lgomp");

  expect(build.runTraced("late")).toBe("right 1, teams 1, helped 0");
  expect(build.runTraced("stalled")).toBe("right 1, borrowed 1");
  expect(build.runTraced("idle")).toBe("right 1, teams 2");
  expect(build.runTraced("cancelled")).toBe("finished 3");

  build.link(source("unloads-crew.c"), "-rdynamic");
  expect(build.runTraced()).toBe("right 1, loaded 0");
});
