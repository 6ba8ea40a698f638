/** The rules of the measured choice, on a made-up clock. */
import { expect, test } from "vitest";
import { succeeded } from "../../packages/registration/test/hosts.ts";
import { inCheckout } from "../support/paths.ts";
import { RuntimeBuild, source } from "../support/runtime-builds.ts";

const includes = `-I${inCheckout("packages/codegen/runtime")}`;

/** Each version is its predicted and its true cycles a call. Version 1 is the model's favourite. */
function simulate(versions, calls, { classes = 1, threaded = 0 } = {}) {
  const simulator = new RuntimeBuild();
  simulator.link(includes, source("simulated-calls.c"));
  const { stdout } = succeeded(
    simulator.run("./program", [calls, classes, 1 + 4 * threaded, ...versions.flat()].map(String)),
  );
  const lines = stdout.trimEnd().split("\n");
  const ran = lines.map((line) => Number(line[0]));
  const cycles = ran.reduce((sum, version) => sum + versions[version][1], 0);
  const least = calls * Math.min(...versions.map(([, real]) => real));
  return { ran, timed: lines.map((line) => line.endsWith("*")), overBest: cycles / least };
}

const both = (cycles) => [cycles, cycles];

test("a few long calls get only the favourite", () => {
  expect(simulate([both(2e9), both(1e9)], 20).ran).toEqual(Array(20).fill(1));
});

test("a call far over its predicted time makes the next one try the original loops", () => {
  expect(simulate([both(2e8), [1e8, 1e10]], 5).ran).toEqual([1, 0, 0, 0, 0]);
});

test("a first call that was slow for another reason does not cost the favourite its lead", () => {
  const { ran } = simulate(
    [
      [2e8, 9e8],
      [1e8, 3e8],
    ],
    6,
  );
  expect(ran).toEqual([1, 0, 1, 1, 1, 1]);
});

test.each([2e3, 4e4, 3e5, 5e6, 1e9])(
  "where the model is right about calls of %i cycles, exploring costs 2%",
  (call) => {
    for (const slower of [1.1, 2, 10]) {
      const { ran, overBest } = simulate([both(slower * call), both(call), both(1.5 * call)], 40_000);
      expect(new Set(ran).size).toBe(3);
      expect(overBest).toBeLessThan(1.025);
    }
  },
);

test.each([2e3, 3e5, 1e8])("at %i cycles, a version that the model ranks last is found if it is fastest", (call) => {
  const { ran, overBest } = simulate([both(2 * call), both(call), [2.5 * call, call / 2]], 40_000);
  expect(ran.slice(-1000).filter((version) => version === 2).length).toBeGreaterThan(990);
  expect(overBest).toBeLessThan(1.1);
});

test("a version with threads is tried only once the calls have paid for starting a team", () => {
  const firstTry = (threaded) => simulate([both(3e4), both(2e4), both(3e4)], 50_000, { threaded }).ran.indexOf(2);
  expect(firstTry(0)).toBeLessThan(1000);
  expect(firstTry(1 << 2)).toBeGreaterThan(30_000);
});

test("short calls settle, and are no longer timed", () => {
  const { timed } = simulate([both(3000), both(2000)], 100_000);
  expect([timed[0], timed.slice(50_000).includes(true)]).toEqual([true, false]);
});

test("each class of sizes learns for itself, and those without room get the favourite", () => {
  const { ran } = simulate([[4000, 1000], both(3000)], 3000, { classes: 6 });
  expect(ran.slice(-6)).toEqual([0, 0, 0, 0, 1, 1]);
});

test("threads and signal handlers share a call site without a report from ThreadSanitizer", () => {
  const build = new RuntimeBuild();
  build.link(includes, "-fsanitize=thread", source("racing-choices.c"));
  expect(build.run("./program", [])).toMatchObject({ status: 0, stdout: "timed=1 strays=0\n", stderr: "" });
});
