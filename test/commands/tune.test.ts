/** `hedron tune` and its file, in real clang. The programs report made-up times, so nothing depends on the clock. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commandPath, parseTrace } from "@hedron/cli";
import { beforeAll, describe, expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { runPlain, toolchain } from "../support/programs.ts";

const source = `#include <stdio.h>
static double a[90][90], b[90][90], c[90][90];
static volatile int size = 83;
__attribute__((noinline)) void multiply(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
__attribute__((optnone, noinline)) int main(void) {
  for (int i = 0; i < 8100; i++) a[i / 90][i % 90] = 1.0 / (i + 1), b[i / 90][i % 90] = 1.0 / (i + 7);
  multiply(size);
  for (int i = 0; i < 8100; i++) printf("%a\\n", c[i / 90][i % 90]);
}
`;
const files = { "a.c": source };
const compile = ["cc", "-O3", "-Rpass=polly", "-Rpass-missed=polly", "-hedron-tuning=hedron-tuning.json", "a.c"];
const pathIn = ({ folder }) => join(folder, "hedron-tuning.json");
const save = (shell, nests, version = 2) => writeFileSync(pathIn(shell), JSON.stringify({ version, nests }));
const saved = (shell) => JSON.parse(readFileSync(pathIn(shell), "utf8")).nests;
let plainOutput: string;
/** The entry that would repeat the default build. */
let nest: object;

beforeAll(async () => {
  plainOutput = (await runPlain(source)).output;
  await inFolder(files, async ({ hedron, folder }) => {
    await hedron(["cc", "-O3", "-c", "a.c", "-hedron-tuning-log=log"]);
    nest = JSON.parse(readFileSync(join(folder, "log"), "utf8")).entry;
  });
});

async function expectTunedCodeRuns({ hedron, run }, ...flags) {
  const { stderr: remarks } = await hedron([...compile, "-hedron-trace", ...flags]);
  expect(remarks).toMatch(/a.c:\d+:3: remark: .*, as tuned/);
  const { stdout, stderr } = await run("./a.out");
  expect(parseTrace(stderr)).toMatchObject([{ new: 1, fallback: 0 }]);
  expect(stdout).toBe(plainOutput);
  return remarks;
}

/** Interrupts the command once it has printed `cue`. */
async function tuneUntil(cue, { folder }, args) {
  const env = { ...process.env, HEDRON_LLVM: `${toolchain.version}`, HEDRON_OPTIONS: "-hedron-strict", NO_COLOR: "1" };
  const child = spawn(process.execPath, [commandPath, "tune", "--time=550", ...args], { cwd: folder, env });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
      if (output.includes(cue) && !child.killed) child.kill("SIGINT");
    });
  }
  const [status] = await once(child, "close");
  return { status, output };
}

const build = ["--build", "$CC -O3 a.c 2>remarks"];
const fasterIfTuned = ["--run", './a.out; grep -q "as tuned" remarks && echo seconds 1 >&2 || echo seconds 2 >&2'];

test("a winner is saved before an interruption, beside other entries, and later builds and bench use it", () =>
  inFolder(files, async (shell) => {
    const others = [{ ...nest, cpu: "other", choice: { untouched: true } }];
    save(shell, [...others, { ...nest, model: "stale", choice: { untouched: true } }]);
    const { status, output } = await tuneUntil("confirmed and saved", shell, [...build, ...fasterIfTuned]);
    expect(output).toContain("1.00×  a.c:5: the original loops\n");
    expect(output).toContain("Over the default: 2.00× speed-up");
    expect(status).toBe(130);
    expect(saved(shell)).toHaveLength(2);
    expect(saved(shell)).toContainEqual(others[0]);
    expect(
      saved(shell)
        .find(({ cpu }) => cpu !== "other")
        .tree.nodes.join(),
    ).toContain("S0");

    writeFileSync(join(shell.folder, "a.c"), `\n\nint unrelated;\n${source}`);
    await expectTunedCodeRuns(shell, "-g", "-fno-discard-value-names");
    const bench = await shell.hedron(["bench", "--rounds=2", ...build, ...fasterIfTuned, compile.at(-2)]);
    expect(bench.stdout).toMatch(/untuned +2.000 s.*\n +Hedron +1.000 s.*\n +Tuning gives a 2.00× speed-up/);
  }));

test("a faster candidate that prints something else is not saved", () =>
  inFolder(files, async (shell) => {
    const { output } = await tuneUntil("differs", shell, [
      ...build,
      ...fasterIfTuned,
      "--check",
      "grep -c tuned remarks; true",
    ]);
    expect(output).toMatch(/failed {2}a.c:5: .*: its output differs/);
    expect(saved(shell)).toEqual([]);
  }));

test("the budget ends a run that never would, and its descendants", () =>
  inFolder({}, async ({ hedron, folder, run }) => {
    const endless = `sleep 987 & echo $! >"${folder}/pid"; wait`;
    const { status, stderr } = await hedron(["tune", "--time=3", "--build", "$CC --version", "--run", endless]);
    expect({ status, stderr }).toMatchObject({ status: 1, stderr: expect.stringMatching(/too few .* raise --time/) });
    expect((await run("sh", ["-c", 'cat "/proc/$(cat pid)/cmdline"'])).stdout).not.toContain("987");
  }));

test.each([
  [["--nest", "b.c"], source, /--nest b.c names no nest that can be tuned \(found: a.c:5\)/],
  [[], "int main(void) {}", /prints nothing by which to check a candidate/],
  [["-hedron-tuning=absent/t.json"], source, /cannot write absent\/t.json/],
])("tune %j is refused", (args, text, message) =>
  inFolder({ "a.c": text }, async (shell) => {
    const result = await shell.hedron(["tune", "a.c", ...args]);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(existsSync(pathIn(shell))).toBe(false);
  }),
);

test("a nest is known by what it computes, whatever its variables are called", () => {
  const nestOf = (
    name,
    [rows, columns, to, from],
    read,
  ) => `void ${name}(int ${rows}, int ${columns}, float *${to}, float *${from}) {
    for (int i = 0; i < ${rows}; i++) for (int j = 0; j < ${columns}; j++) ${to}[j * ${rows} + i] += ${from}[${read}];
  }\n`;
  const text =
    nestOf("f", "nmab", "i + j + m") + nestOf("g", "awzy", "i + j + w") + nestOf("h", "nmab", "i + 2 * j + m");
  return inFolder({ "a.c": text }, async ({ hedron, folder }) => {
    await hedron([
      "cc",
      "-O2",
      "-fno-discard-value-names",
      "-c",
      "a.c",
      "-hedron-tuning-log=log",
      "-polly-tile-sizes=8,8",
    ]);
    const [f, g, h] = readFileSync(join(folder, "log"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect([g.entry.model, g.tree.nodes]).toEqual([f.entry.model, f.tree.nodes]);
    expect(h.entry.model).not.toBe(f.entry.model);
  });
});

describe("an entry", () => {
  const loopsOver = (...rows) => ({ nodes: ["band", ...rows.map((row) => `  for { S0: ${row} }`), "  S0"] });

  test("with a tree gets that tree, whatever its choice would give", () =>
    inFolder(files, async (shell) => {
      save(shell, [{ ...nest, choice: { tileSize: 7 }, tree: loopsOver("i2", "i0", "i1") }]);
      expect(await expectTunedCodeRuns(shell)).toMatch(/remark: interchanged, as tuned/);
    }));

  test("of version 1 keeps all of its choice but the alternative, whatever its digest", () =>
    inFolder(files, async (shell) => {
      save(shell, [{ ...nest, choice: { registerTiles: false, tileSize: 7, alternative: 2 }, schedule: "0" }], 1);
      const messages = await expectTunedCodeRuns(shell);
      expect(messages).toMatch(/remark: (?!.*register tile).*tiled/);
      expect(messages).toContain("the alternative in an entry for multiply in a.c is ignored: ");
    }));

  test.each([
    [{ registerTiles: false, tileSize: 7 }, /remark: (?!.*register tile).*tiled/],
    [
      { lanes: 2, fusion: "min", cacheTileScale: 0.25, registerTileScale: 0.5, alternative: 1, forced: true },
      /remark: .*register tile/,
    ],
  ])("with %j gives the same bits", (choice, remark) =>
    inFolder(files, async (shell) => {
      save(shell, [{ ...nest, choice }]);
      expect(await expectTunedCodeRuns(shell)).toMatch(remark);
    }),
  );

  test("is read from a file with a byte-order mark and CRLF", () =>
    inFolder(files, async (shell) => {
      const text = JSON.stringify({ version: 1, nests: [{ ...nest, choice: { tileSize: 7 } }] }, null, 2);
      writeFileSync(pathIn(shell), `\uFEFF${text.replaceAll("\n", "\r\n")}`);
      await expectTunedCodeRuns(shell);
    }));

  test("also serves ThinLTO", () =>
    inFolder(files, async (shell) => {
      save(shell, [{ ...nest, choice: { tileSize: 7 } }]);
      await shell.hedron([...compile, "-flto=thin", "-hedron-tuning-log=log"]);
      expect(JSON.parse(readFileSync(join(shell.folder, "log"), "utf8")).entry.choice).toEqual({ tileSize: 7 });
    }));

  test.each([
    [{ model: "0" }, "a nest has changed since it was tuned"],
    [{ cpu: "pentium" }, "it was tuned for pentium, not for "],
    [{ parallel: true }, " with threads, not for "],
    [{ tree: loopsOver("i0", "i1", "-i2") }, "its tree does not fit: the "],
    [{ tree: { nodes: ["S1"] } }, "its tree does not fit: the nest has no S1"],
  ])("with %j is ignored, with a notice", (change, reason) =>
    inFolder(files, async (shell) => {
      save(shell, [{ ...nest, choice: { tileSize: 7 }, ...change }]);
      const { status, stderr } = await shell.hedron([...compile, "-Werror", "-c", "-o", "ignored.o"]);
      expect(stderr).toContain("hedron: note: hedron-tuning.json: an entry for multiply in a.c is ignored: ");
      expect(stderr).toContain(reason);
      expect(status).toBe(0);
      await shell.hedron([...compile, "-hedron-tuning=", "-c", "-o", "default.o"]);
      expect((await shell.run("cmp", ["ignored.o", "default.o"])).status).toBe(0);
    }),
  );
});

test("an entry of version 1 for loops that count from 1 still applies", () => {
  const fromOne = `void multiply(long n, double c[restrict n][n], double a[n][n], double b[n][n]) {
    for (long i = 1; i <= n; i++)
      for (long j = 1; j <= n; j++)
        for (long k = 1; k <= n; k++) c[i - 1][j - 1] += a[i - 1][k - 1] * b[k - 1][j - 1];
  }`;
  const stored = { cpu: "haswell", model: "29bee9beb8d5cf3c", choice: { forced: true }, schedule: "3b0dd06675ad990e" };
  return inFolder({ "a.c": fromOne }, async (shell) => {
    save(shell, [{ ...nest, ...stored }], 1);
    const { stderr } = await shell.hedron([...compile, "--target=x86_64-linux-gnu", "-march=haswell", "-c"]);
    expect(stderr).toMatch(/remark: .*, as tuned/);
    expect(stderr).not.toContain("is ignored");
  });
});

test.each([
  ['{"version": 1, "nests": [', /is damaged \(.*JSON.*\); mend it/],
  ['{"version": 1, "nests": [{"file": 3}]}', /is damaged \(at nests.0.file: .*expected string/],
  ['{"version": 3, "loops": []}', /has version 3, which needs a later Hedron/],
])("the file %s fails the build and tune, and stays", (text, message) =>
  inFolder({ ...files, "hedron-tuning.json": text }, async (shell) => {
    for (const command of [compile, ["tune", "a.c"]]) {
      expect(await shell.hedron(command)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    }
    expect(readFileSync(pathIn(shell), "utf8")).toBe(text);
    expect(existsSync(join(shell.folder, "a.out"))).toBe(false);
  }),
);
