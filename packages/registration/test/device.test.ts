/** The device target, as far as it can be seen without a driver. `npm run test:gpu` runs the kernels. */
import { expect, test } from "vitest";
import { noDriverEnvironment } from "../../../test/gpu/support/libraries.ts";
import { Folder, succeeded, toolchain } from "./hosts.ts";
import { byRows, kernelOf, main, product } from "./programs.ts";

const remarks = ["-Rpass=polly", "-Rpass-missed=polly"];
const gpu = "-polly-target=gpu";

function remarksOn(source, flags = [], options = [gpu]) {
  const folder = new Folder({ "k.c": `double exp(double), fmod(double, double);\n${source}` });
  return succeeded(folder.clang([...remarks, ...flags, "-c", "k.c"], { options })).stderr;
}

test.each([
  ["keeps its versions", product, "new=1 fallback=0"],
  ["keeps the original loops", byRows, "new=0 fallback=1"],
])("without a driver the CPU %s, and no link flag is needed", (_, body, counts) => {
  const folder = new Folder({ "k.c": kernelOf(body), "main.c": main });
  const expected = folder.execute("-O3", "k.c", "main.c").stdout;
  const { stderr } = succeeded(folder.clang([...remarks, "-c", "k.c"], { options: [gpu, "-hedron-trace"] }));
  expect(stderr).toContain("on the device, as 1 kernel");
  folder.execute("k.o", "main.c");
  const run = succeeded(folder.run("./program", [], { env: noDriverEnvironment() }));
  expect(run.stdout).toBe(expected);
  expect(run.stderr).toContain(`${counts}\nhedron:   1 stayed on the CPU, since there is no driver`);
});

test.each([
  ["exp(B[i][j])", "it calls exp, which a device may round differently"],
  ["fmod(B[i][j], 3)", "a device may round frem differently|it calls fmod"],
  ["(long double)B[i][j] / 3", "it computes with values of type (x86_)?fp"],
])("%s keeps a nest on the CPU", (value, reason) => {
  const body = byRows.replace("B[i][j]", value);
  expect(remarksOn(kernelOf(body), ["-fno-math-errno"])).toMatch(new RegExp(`not on the device, since (${reason})`));
});

test("the nest beside such a one still goes to the device", () => {
  const text = remarksOn(kernelOf(`${product}\n${byRows.replace("B[i][j]", "exp(B[i][j])")}`), ["-fno-math-errno"]);
  expect(text).toMatch(/k.c:3:\d+: remark: on the device/);
  expect(text).toContain("not on the device, since it calls exp");
});

test.each([
  ["-ffreestanding", "only hosted code on Linux"],
  ["-fsanitize=address", "a sanitizer cannot see into a device"],
])("under %s a nest stays on the CPU", (flag, reason) => {
  expect(remarksOn(kernelOf(product), [flag])).toContain(`not on the device, since ${reason}`);
});

test("SPIR-V is made where LLVM has its back end", () => {
  const text = remarksOn(kernelOf(product), [], [gpu, "-polly-gpu-runtime=libopencl"]);
  expect(text).toMatch(toolchain.version >= 22 ? /remark: on the device/ : /not on the device, since .*LLVM 22/);
});

test("the default target links nothing for devices", () => {
  const folder = new Folder({ "k.c": kernelOf(product) });
  const textFor = (options) => succeeded(folder.clang(["-S", "-o", "-", "k.c"], { options })).stdout;
  expect(textFor([gpu])).toContain("dlopen");
  expect(textFor([])).not.toContain("dlopen");
  expect(textFor([gpu])).toBe(textFor([gpu]));
});

test.each(["opt", "hedronOpt"])("polly-codegen-ppcg makes kernels in a pipeline of %s", (host) => {
  const folder = new Folder({ "k.c": kernelOf(product), "main.c": main });
  const expected = folder.execute("-O3", "k.c", "main.c").stdout;
  const front = ["-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "k.c"];
  succeeded(folder.clang(front));
  const passes = "polly-canonicalize,scop(hedron-normalize,print<hedron-offload>,polly-codegen-ppcg)";
  const printed = succeeded(folder[host](passes, ["k.ll", "-o", "out.ll"], { options: ["-hedron-trace"] }));
  expect(printed.stdout + printed.stderr).toMatch(/launch.*pack.*pack.*barrier/s);
  expect(folder.read("out.ll")).toContain(".entry hedron_kernel_0");
  folder.execute("out.ll", "main.c");
  const run = succeeded(folder.run("./program", [], { env: noDriverEnvironment() }));
  expect([run.stdout, run.stderr]).toEqual([expected, expect.stringContaining("there is no driver")]);
  succeeded(folder[host]("polly-canonicalize,scop(polly-codegen-ppcg)", ["k.ll", "-o", "alone.ll"]));
  expect(folder.read("alone.ll")).toContain(".entry hedron_kernel_0");
});
