/** Each way of using Hedron transforms a nest, which then runs and prints what the plain build prints. */
import { readFileSync } from "node:fs";
import { parseRemarks, parseTrace, pluginPath, requireTool } from "@hedron/cli";
import { beforeAll, describe, expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { inCheckout, testProgram } from "../support/paths.ts";
import { runPlain, toolchain } from "../support/programs.ts";

const source = readFileSync(testProgram("column-sums.c"), "utf8");
const lineOfNest = 10;
const clang = requireTool(toolchain, "clang");
const forced = "-polly-process-unprofitable";
let plainOutput: string;

beforeAll(async () => {
  plainOutput = (await runPlain(source)).output;
});

async function expectNewCodeRuns({ run }) {
  const { status, stdout, stderr } = await run("./a.out");
  expect(parseTrace(stderr)).toMatchObject([{ new: 1, fallback: 0 }]);
  expect(stdout).toBe(plainOutput);
  expect(status).toBe(0);
}

test.each([
  ["cc", "sums.c"],
  ["c++", "sums.cpp"],
  ["cc", "sömme s.c"],
])("hedron %s %s", (command, file) =>
  inFolder({ [file]: source }, async (shell) => {
    const { stderr } = await shell.hedron([command, "-O2", "-Rpass=polly", "-hedron-trace", "-mllvm", forced, file]);
    expect(parseRemarks(stderr)).toMatchObject([{ kind: "transformed", file, line: lineOfNest }]);
    await expectNewCodeRuns(shell);
  }),
);

test("hedron cc links the OpenMP runtime for threads", () =>
  inFolder({ "sums.c": source }, async (shell) => {
    await shell.hedron(["cc", "-O2", "-hedron-trace", forced, "-polly-parallel", "sums.c"]);
    expect((await shell.run("nm", ["--undefined-only", "a.out"])).stdout).toContain("GOMP_parallel");
    await expectNewCodeRuns(shell);
  }));

test("stock clang with hedron flags", () =>
  inFolder({ "sums.c": source }, async (shell) => {
    const { stdout } = await shell.hedron(["flags"]);
    expect(stdout).toMatch(/^.+\n$/);
    const env = { HEDRON_OPTIONS: "-hedron-strict -hedron-trace" };
    await shell.run(clang, ["-O3", ...stdout.trim().split(" "), "-mllvm", forced, "sums.c"], { env });
    await expectNewCodeRuns(shell);
  }));

describe("scop(polly-codegen) regenerates a nest, with no gain in view", () => {
  const args = ["-passes=scop(polly-codegen)", "in.ll", "-S", "-o", "out.ll"];
  const env = { HEDRON_OPTIONS: "-hedron-strict -hedron-trace" };
  const hosts = {
    "stock opt": async ({ hedron, run }) => {
      const plugin = (await hedron(["plugin-path"])).stdout.trim();
      return run(requireTool(toolchain, "opt"), [`-load-pass-plugin=${plugin}`, ...args], { env });
    },
    "hedron opt": ({ hedron }) => hedron(["opt", ...args], { env }),
  };

  test.each(Object.keys(hosts))("in %s", (host) =>
    inFolder({ "sums.c": source }, async (shell) => {
      await shell.run(clang, ["-O1", "-S", "-emit-llvm", "sums.c", "-o", "in.ll"]);
      expect(await hosts[host](shell)).toEqual({ status: 0, stdout: "", stderr: "" });
      expect((await shell.run(clang, ["out.ll"])).status).toBe(0);
      await expectNewCodeRuns(shell);
    }),
  );
});

test("hedron doctor tries the whole way", () =>
  inFolder({}, async ({ hedron }) => {
    const { status, stdout } = await hedron(["doctor"]);
    expect(stdout).toMatch(/^ok +compile +a test nest was transformed/m);
    expect(stdout).toMatch(/^ok +threads/m);
    expect(status).toBe(0);
  }));

test("hedron doctor names what to install", () =>
  inFolder({}, async ({ hedron, folder }) => {
    const { status, stdout } = await hedron(["doctor"], { env: { PATH: folder } });
    expect(stdout).toMatch(new RegExp(`^failed +LLVM .*apt-get install clang-${toolchain.version} `, "m"));
    expect(status).toBe(1);
  }));

test.each([
  "cc",
  "c++",
  "fc",
  "flags",
  "plugin-path",
  "cmake-dir",
  "fingerprint",
  "opt",
  "explain",
  "bench",
  "tune",
  "doctor",
])("hedron %s --help", (command) =>
  inFolder({}, async ({ hedron }) => {
    expect(await hedron([command, "--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`Usage: hedron ${command} `),
    });
  }),
);

describe("a pass whose path has spaces", () => {
  const path = "it's my -own  pass.ts";
  const files = {
    "sums.c": source,
    [path]: readFileSync(inCheckout("examples/interchange-pass.ts"), "utf8"),
  };
  const passes = "-hedron-passes=interchange,polly-codegen";
  const quoted = { HEDRON_OPTIONS: `-hedron-strict -hedron-load='${path}' -hedron-trace ${passes}` };
  const args = ["-O3", "-Rpass=polly", "sums.c"];

  test.each([
    ["as an argument", ({ hedron }) => hedron(["cc", ...args, `-hedron-load=${path}`, "-hedron-trace", passes])],
    ["in HEDRON_OPTIONS", ({ hedron }) => hedron(["cc", ...args], { env: quoted })],
    [
      "in stock clang",
      async ({ run }) => run(clang, [`-fpass-plugin=${await pluginPath(toolchain)}`, ...args], { env: quoted }),
    ],
  ])("is loaded %s", (_, compile) =>
    inFolder(files, async (shell) => {
      expect((await compile(shell)).stderr).toContain("swapped the outer loops");
      await expectNewCodeRuns(shell);
    }),
  );

  test("needs quotes in HEDRON_OPTIONS, and the error says so", () =>
    inFolder(files, async ({ hedron }) => {
      const { stderr } = await hedron(["cc", ...args], { env: { HEDRON_OPTIONS: "-hedron-load=my folder/pass.ts" } });
      expect(stderr).toContain("unknown option 'folder/pass.ts'; a value with a space needs quotes");
    }));
});
