/** What the kernels look like, what is copied, and that a fault in either would show. */
import { readFileSync, writeFileSync } from "node:fs";
import { buildProgram, capture } from "@hedron/cli";
import { beforeAll, describe, expect, test } from "vitest";
import { toolchain } from "../support/programs.ts";
import { build, flags, program, scratchPath } from "./support/builds.ts";
import { observe } from "./support/controls.ts";
import { standInEnvironment } from "./support/cuda.ts";
import { devices } from "./support/devices.ts";
import { assemble } from "./support/ptxas.ts";

const { options } = devices.cuda;

test("a product stages both operands in shared memory, and holds a tile of sums in registers", async () => {
  const { run } = await build(program("nests/products.c"), [...options, "-polly-only-func=^product$"]);
  const { ptx } = await observe(standInEnvironment(), run);
  const kernel = ptx[0].split(".entry").find((each) => each.includes("bar.sync"));
  expect(kernel.match(/\.shared .*\[\d+\]/g)).toHaveLength(2);
  // In a full tile, a step of the sum takes 4 + 4 loads for 16 updates, and touches no other memory.
  const count = (block, pattern) => block.match(pattern)?.length ?? 0;
  const steps = kernel.split(/^\$L|\bbra\b/m).filter((block) => count(block, /(fma|add)\.rn/g) >= 16);
  expect(steps).not.toEqual([]);
  for (const block of steps) {
    expect(count(block, /(fma|add)\.rn/g)).toBe(2 * count(block, /ld\.shared/g));
    expect(block).not.toMatch(/\.global|\.local|\bst\./);
  }
  for (const { sharedBytes, stackBytes, registers } of (await assemble(ptx[0])).filter(
    (each) => each.sharedBytes > 0,
  )) {
    expect([sharedBytes, stackBytes]).toEqual([2 * 16 * 65 * 8, 0]);
    expect(registers).toBeGreaterThan(32);
  }
});

test("100 time steps copy each array once each way", async () => {
  const { run } = await build(program("nests/sweeps.c"), [...options, "-polly-only-func=jacobi"]);
  const { calls } = await observe(standInEnvironment(), run);
  const named = (name) => calls.filter((call) => call.name === name);
  expect(named("cuLaunchKernel")).toHaveLength(200);
  // In the two arrays of 75 × 75, from the first cell that is read to the last; and likewise for those written.
  expect(named("cuMemcpyHtoD_v2").map(({ bytes }) => bytes)).toEqual([8 * 75 * 75, 8 * 75 * 75]);
  expect(named("cuMemcpyDtoH_v2").map(({ bytes }) => bytes)).toEqual([8 * (73 * 75 - 2), 8 * (73 * 75 - 2)]);
});

test("a result that is only written is not copied in", async () => {
  const { run } = await build(program("nests/products.c"), [...options, "-polly-only-func=^product$"]);
  expect((await run(standInEnvironment())).device).toMatchObject({
    bytesSent: 8 * 83 * (451 + 389),
    bytesFetched: 8 * 451 * 389,
  });
});

describe("a planted fault is caught", () => {
  const source = program("nests/products.c");
  const request = { toolchain, flags, output: "" };
  let [expected, code] = ["", ""];

  beforeAll(async () => {
    expected = await (await build(source, options)).plainOutput();
    const only = [...options, "-hedron-verify", "-polly-only-func=^product$"];
    const emitting = { ...request, sources: [source], flags: [...flags, "-S", "-emit-llvm"], output: scratchPath() };
    code = readFileSync((await buildProgram({ ...emitting, optimizer: "hedron", options: only })).path, "utf8");
  });

  /** The program's IR holds the PTX as a string, whose length must stay. */
  async function runWith(change) {
    const path = `${scratchPath()}.ll`;
    writeFileSync(path, change(code));
    const built = await buildProgram({ ...request, optimizer: "plain", sources: [path], output: scratchPath() });
    const { result, errors, calls } = await observe(standInEnvironment(), (env) => capture(built.path, [], { env }));
    expect(calls.map(({ name }) => name)).toContain("cuLaunchKernel");
    return { ...result, errors };
  }

  const replacing = (pattern, replacement) => (text) => {
    expect(text).toMatch(pattern);
    return text.replace(pattern, replacement);
  };
  const isReported = ({ status, stderr }) => status !== 0 && /c.*but the original loops give/.test(stderr);

  test("but not without one", async () => {
    const { status, stdout, errors } = await runWith((text) => text);
    expect([status, `${stdout}`, errors]).toEqual([0, expected, []]);
  });

  test.each([0, 1])("in barrier %i of each pair", async (which) => {
    let seen = 0;
    const run = await runWith(
      replacing(/bar\.sync (\\09)?0;/g, (text) => (seen++ % 2 === which ? text.replace(/\\09|./g, " ") : text)),
    );
    expect(isReported(run), run.stderr).toBe(true);
  });

  test("in a bound", async () => {
    const run = await runWith(replacing(/setp\.(lt|gt)\.s64/g, (text) => text.replace("t.", "e.")));
    expect(isReported(run) || run.errors.length > 0, run.stderr).toBe(true);
  });

  test.each(["send", "fetch"])("in a copy: one cell too few in the %s", async (way) => {
    const call = new RegExp(`^(.*call void @__hedron_device_${way}_.*, i64) (%[\\w.]+)\\)`, "m");
    const run = await runWith(replacing(call, "  %fewer = sub i64 $2, 8\n$1 %fewer)"));
    expect(isReported(run), run.stderr).toBe(true);
  });
});
