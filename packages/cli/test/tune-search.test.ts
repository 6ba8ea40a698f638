/** The search, on a made-up machine whose times are a function of the choices, with seeded noise. */
import { describe, expect, test } from "vitest";
import { Disqualified } from "../src/tune/laboratory.ts";
import { Search } from "../src/tune/search.ts";

const caches = [32768, 1048576, 33554432];
const entryAt = (place, choice = {}, model = place) => ({
  ...{ file: "a.c", function: "f", cpu: "znver4", parallel: false },
  ...{ place, model, choice },
});

/** `secondsOf` takes the choice of each nest. Choices have equal schedules if `scheduleOf` says so. */
function machine({
  nests = [entryAt("a.c:1")],
  secondsOf,
  scheduleOf = ({ caches: _, ...rest }) => JSON.stringify(rest),
  noise = 0,
  seed = 1,
  builds = Number.POSITIVE_INFINITY,
}) {
  const tally = { builds: 0, runs: 0, onDisk: 0 };
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const treeOf = (choice) => (scheduleOf(choice) === "original" ? undefined : { nodes: [scheduleOf(choice)] });
  const variantOf = (entries) => ({
    nests: entries.map((entry) => ({
      ...{ depth: 3, lanes: 8, caches },
      entry,
      tree: treeOf(entry.choice),
      isTuned: Object.keys(entry.choice).length > 0,
    })),
    time: async () => {
      tally.runs++;
      return secondsOf(...entries.map(({ choice }) => choice)) * (1 + noise * random());
    },
    discard: () => tally.onDisk--,
  });
  const build = async (entries) => {
    if (tally.builds++ === builds) throw new Error("out of time");
    tally.onDisk++;
    return variantOf(entries);
  };
  const search = new Search(
    { untuned: variantOf(nests), build, shareOfTimeSpent: () => tally.builds / builds },
    () => true,
  );
  const run = () => search.run({ onStart() {}, onFinal() {}, onResult() {} });
  return { search, run, tally, choices: () => search.leader.nests.map(({ entry }) => entry.choice) };
}

test("gains in separate respects add up, through noise", async () => {
  const secondsOf = ({ cacheTileScale, lanes }) => (cacheTileScale === 4 ? 0.8 : 1) * (lanes === 4 ? 0.8 : 1);
  const { search, run, choices, tally } = machine({ secondsOf, noise: 0.05 });
  await run();
  expect(choices()).toEqual([{ caches, cacheTileScale: 4, lanes: 4 }]);
  expect(search.gain.ratio).toBeCloseTo(1 / 0.64, 1);
  expect(tally.onDisk).toBe(1);
});

/** In how many of 20 searches, each with other noise, a candidate wins. */
async function winsIn(settings) {
  let wins = 0;
  for (let seed = 1; seed <= 20; seed++) {
    const { search, run } = machine({ ...settings, seed: seed * 7919 });
    await run().catch((error) => expect(error.message).toBe("out of time"));
    if (search.gain) wins++;
  }
  return wins;
}

test.each([
  ["when no candidate is left", Number.POSITIVE_INFINITY],
  ["before the time runs out", 12],
])("a gain that is smaller than the noise is found in a final, %s", async (_, builds) => {
  const secondsOf = ({ alternative }) => (alternative === 1 ? 0.87 : 1);
  expect(await winsIn({ secondsOf, noise: 0.6, builds })).toBeGreaterThanOrEqual(14);
});

describe("the default stays", () => {
  test("if all are equal", async () => {
    expect(await winsIn({ secondsOf: () => 1, noise: 0.05 })).toBe(0);
  });

  test("if the others are slower by less than the noise", async () => {
    const secondsOf = (choice) => (Object.keys(choice).length > 0 ? 1.1 : 1);
    expect(await winsIn({ secondsOf, noise: 0.3 })).toBe(0);
  });

  test("if a candidate was fast only in the runs that picked it out", async () => {
    let runs = 0;
    const { run, choices } = machine({ secondsOf: ({ untouched }) => (untouched && runs++ < 2 ? 0.5 : 1) });
    await run();
    expect(runs).toBeGreaterThan(2);
    expect(choices()).toEqual([{}]);
  });

  test("if the fast candidate prints something else in a late run", async () => {
    let runs = 0;
    const secondsOf = ({ untouched }) => {
      if (untouched && ++runs === 6) throw new Disqualified("its output differs");
      return untouched ? 0.5 : 1;
    };
    const { search, run, choices } = machine({ secondsOf });
    await run();
    expect(search.sites[0].trials[0].outcome).toEqual({ kind: "disqualified", reason: "its output differs" });
    expect(choices()).toEqual([{}]);
  });
});

test("a schedule that was seen before is not timed", async () => {
  const { run, tally } = machine({ secondsOf: () => 1, scheduleOf: () => "one and the same" });
  await run();
  expect(tally.builds).toBeGreaterThan(20);
  expect(tally.runs).toBe(0);
});

test("a nest that the model declines is tried by force", async () => {
  const scheduleOf = (choice) => (choice.forced ? JSON.stringify(choice) : "original");
  const { run, choices } = machine({ scheduleOf, secondsOf: ({ forced }) => (forced ? 0.5 : 1) });
  await run();
  expect(choices()).toEqual([{ caches, forced: true }]);
});

test("a short budget goes to the nest that matters, and its copies share the winner", async () => {
  const light = [1, 2, 3, 4].map((line) => entryAt(`a.c:${line}`));
  const nests = [entryAt("a.c:9"), entryAt("a.c:9", {}, "inlined"), ...light];
  const secondsOf = ({ untouched, fusion }) => (untouched ? Number.POSITIVE_INFINITY : fusion === "min" ? 0.7 : 1);
  const { run, choices } = machine({ nests, secondsOf, builds: 15 });
  await expect(run()).rejects.toThrow("out of time");
  expect(choices()).toEqual([{ caches, fusion: "min" }, { caches, fusion: "min" }, {}, {}, {}, {}]);
});

test.each([
  ["stays while nothing is faster", 1, { tileSize: 48 }],
  ["gives way to a faster default", 1.5, {}],
])("an earlier winner %s", async (_, seconds, expected) => {
  const { search, run, choices } = machine({
    secondsOf: ({ tileSize, untouched }) => (untouched ? 9 : tileSize === 48 ? seconds : 1),
  });
  await search.resume([entryAt("a.c:1", { tileSize: 48 })]);
  await run();
  expect(choices()).toEqual([expected]);
});
