import { expect, test } from "vitest";
import { nestsThatRan } from "../src/profile/nests.ts";
import { rankingOf } from "../src/profile/ranking.ts";
import { profileOf } from "../src/profile/saved.ts";

/** A run of 100 s, with one function for each nest. A nest with a gain has run its large version, and for `original` seconds its own loops. */
function profileWith(nests) {
  const hostOf = (name) => ({ file: "a.c", function: name, shape: "0" });
  const labels = [{ kind: "parameter", text: "n", number: "p0" }];
  const lines = nests.flatMap(({ name, gain, trees, hasModel = true }, at) => [
    { kind: "function", ...hostOf(name) },
    {
      kind: "nest",
      key: name,
      labels,
      nest: {
        file: "a.c",
        lines: [at + 1],
        function: name,
        message: "",
        host: hostOf(name),
        loops: [0],
        model: hasModel ? name : undefined,
        trees,
        gain,
      },
    },
    { kind: "version", key: `${name} large`, of: name, labels, text: "large" },
    { kind: "original", key: `${name} original`, of: name, labels, text: "" },
  ]);
  const times = nests.flatMap(({ name, gain, seconds, original, seen = [] }) => {
    const time = { calls: 1, values: [1], seconds, seen };
    return gain
      ? [
          [name, { ...time, seconds: 0 }],
          [`${name} large`, time],
          ...(original ? [[`${name} original`, { ...time, seconds: original }]] : []),
        ]
      : [[name, time]];
  });
  const recording = { seconds: 100, interval: 0.001, sites: new Map(times) };
  const ran = nestsThatRan(lines, recording);
  return profileOf(rankingOf("run", 100, ran, String), ran, lines, recording);
}

const hotIn = ({ functions }) => functions.filter(({ hot }) => hot.length > 0).map((each) => each.function);

test("a nest that takes little time only because it is optimized stays hot", () => {
  const nests = [
    { name: "sped up", seconds: 0.2, gain: 50 },
    { name: "slight", seconds: 0.2, gain: 2 },
    { name: "declined", seconds: 0.2 },
    { name: "heavy", seconds: 5 },
  ];
  expect(hotIn(profileWith(nests))).toEqual(["sped up", "heavy"]);
});

test("many small savings are not all given up", () => {
  const nests = Array.from({ length: 20 }, (_, at) => ({ name: `nest ${at}`, seconds: 0.1, gain: 2 }));
  expect(hotIn(profileWith(nests))).toHaveLength(17);
});

test("the sizes are those at which the time was spent", () => {
  const [{ regions }] = profileWith([
    { name: "f", seconds: 9, gain: 2, seen: [[900], [4], [800], [1000], [700]] },
  ]).functions;
  expect(regions).toEqual([{ model: "f", share: 0.09, sizes: { p0: 800 }, versions: ["large"] }]);
});

const trees = ["large", "small"].map((name) => ({ name, order: { nodes: ["S0"] } }));

test.each([
  ["ran all calls", { seconds: 9 }, ["large"]],
  ["was only tried", { seconds: 0.01, original: 9 }, []],
  ["ran a few calls that would be long without it", { seconds: 0.1, original: 9, gain: 50 }, ["large"]],
])("the trees that are kept if the large version %s", (_, times, kept) => {
  const [{ regions }] = profileWith([{ name: "f", gain: 2, trees, ...times }]).functions;
  expect(regions[0].trees.map(({ name }) => name)).toEqual(kept);
});

test("a hot function is settled if nothing is left to emit or to search for", () => {
  const { functions } = profileWith([
    { name: "no model", seconds: 50, hasModel: false },
    { name: "minor, without gain", seconds: 2, trees: [] },
    { name: "major, without gain", seconds: 20, trees: [] },
    { name: "not planned to the end", seconds: 2 },
    { name: "gaining", seconds: 2, gain: 2, trees },
    { name: "cold", seconds: 0.1, hasModel: false },
  ]);
  expect(functions.filter(({ isSettled }) => isSettled).map((each) => each.function)).toEqual([
    "no model",
    "minor, without gain",
  ]);
});
