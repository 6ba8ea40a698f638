/** The same input gives the same object file, whatever happened before it or beside it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runtimeTools } from "@hedron/cli";
import { runOpt } from "@hedron/pass-manager";
import { stepsSpent } from "@hedron/polyhedra";
import { expect, test } from "vitest";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { hedronPlugin, parseOptions } from "../src/index.ts";
import { forced } from "./compiles.ts";
import { bridge, clangPath, Folder, succeeded, toolchain } from "./hosts.ts";
import { byColumns, kernelOf, product, renamed, slanted } from "./programs.ts";

test("the object file is the same each time, and whether or not remarks are wanted", () => {
  const folder = new Folder({
    "k.c":
      kernelOf(product) +
      renamed(kernelOf("for (long i = 0; i < n; i++) x[i]++; for (long i = 0; i < n; i++) x[i] *= 3;"), "single"),
  });
  const [quiet, again, told] = [[], [], ["-Rpass-missed=polly"]].map(
    (flags) => succeeded(folder.clang(["-S", "k.c", "-o", "-", ...flags])).stdout,
  );
  expect([again, told]).toEqual([quiet, quiet]);
  expect(quiet).not.toBe(folder.run(clangPath, ["-O3", "-S", "k.c", "-o", "-"]).stdout);
});

test("a nest takes the same steps and gets the same code, whatever the process has optimized before", () => {
  const plugins = [hedronPlugin(parseOptions(["-hedron-strict", forced]).options, runtimeTools)];
  const optimize = (input: string) => {
    const before = stepsSpent();
    const ir = runOpt(input, { passes: "hedron", plugins });
    expect(ir).toContain("hedron.generated");
    return { ir, steps: stepsSpent() - before };
  };
  const inputs = [product, slanted].map((body) => vectorizerStartIr(kernelOf(body)));
  const first = inputs.map(optimize);
  expect(inputs.map(optimize)).toEqual(first);
});

test("the object file is the same when the clock races, as it seems to on a loaded machine", () => {
  const hurry = `let jumps = 0;
    Date.now = performance.now = () => 1e6 * ++jumps;
    process.hrtime.bigint = () => 10n ** 12n * BigInt(++jumps);
    Math.random = () => 0.5;
    export default { register() {} };`;
  const folder = new Folder({ "k.c": kernelOf(product), "hurry.mjs": hurry });
  const [calm, hurried] = [[], ["-hedron-load=hurry.mjs"]].map((options) => {
    expect(succeeded(folder.clang(["-g", "-c", "k.c", "-Rpass=polly"], { options })).stderr).toContain("register tile");
    return readFileSync(join(folder.path, "k.o"), "hex");
  });
  expect(hurried).toBe(calm);
});

test("ThinLTO optimizes several modules through one child, with the same objects on one thread as on four", () => {
  const bodies = Object.entries({
    a: product,
    b: byColumns,
    c: product.replace("+=", "-="),
    d: byColumns.replace("+=", "*="),
  });
  const folder = new Folder(
    Object.fromEntries(bodies.map(([name, body]) => [`${name}.c`, renamed(kernelOf(body), name)])),
  );
  succeeded(folder.run(clangPath, ["-O3", "-flto=thin", "-c", ...folder.list()]));
  const inputs = bodies.flatMap(([name]) => [`${name}.o`, `-r=${name}.o,${name},plx`]);
  const [serial, parallel] = [1, 4].map((threads) => {
    const flags = ["-O3", `--load-pass-plugin=${bridge}`, `--thinlto-threads=${threads}`, "-pass-remarks=polly"];
    const { stderr } = succeeded(
      folder.run(`${toolchain.prefix}/bin/llvm-lto2`, ["run", ...flags, "-o", "linked", ...inputs]),
    );
    expect(stderr.match(/^.*(interchanged|register tile)/gm)).toHaveLength(4);
    return [1, 2, 3, 4].map((task) => readFileSync(join(folder.path, `linked.${task}`), "hex"));
  });
  expect(parallel).toEqual(serial);
});
