/** New loops round as the plain build does, and raise no flag of their own. The programs run under qemu-user. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, runPlain, runWithHedron, settings, toolchain } from "../support/programs.ts";

const x86 = (cpu) => ({
  flags: ["--target=x86_64-linux-gnu", `-march=${cpu}`, "-static"],
  emulator: "qemu-x86_64",
});
const machines = {
  "x86 with FMA": x86("haswell"),
  "x86 without FMA": x86("x86-64"),
  AArch64: { flags: ["--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld"], emulator: "qemu-aarch64" },
};
const withFma = machines["x86 with FMA"];

/** flang finds its library only for the default target. */
const fortran = { flags: ["-march=haswell"], emulator: "qemu-x86_64" };

const at = (reports, path, mark) => reports.find(({ line }) => line === linesMarked(path, mark)[0]);

function inRoutine(reports, path, name) {
  const lines = readFileSync(path, "utf8").split("\n");
  const first = lines.findIndex((text) => text.includes(`subroutine ${name}(`));
  const last = lines.findIndex((text, index) => index > first && text.includes("end subroutine"));
  return reports.filter(({ line }) => first < line && line <= last);
}

function expectSameBits(path, { flags, emulator }, ...more) {
  return expectOptimized({ path }, { flags: [...flags, ...more], emulator, options: settings.forced });
}

test.each(Object.keys(machines))("multiply-adds of constants keep their rounding on %s", async (name) => {
  const path = testProgram("rounding/constants.c");
  const { trace } = await expectSameBits(path, machines[name], "-O2");
  for (const mark of ["start value", "weights", "offsets"])
    expect(at(trace, path, mark), mark).toMatchObject({ new: 1 });
});

test.each(["x86 with FMA", "AArch64"])(
  "-ffp-contract=fast fuses the same products in both versions on %s",
  async (name) => {
    const path = testProgram("rounding/contraction.c");
    const { trace } = await expectSameBits(path, machines[name], "-ffp-contract=fast");
    for (const mark of ["two products", "hoisted", "shared", "packed"])
      expect(at(trace, path, mark), mark).toMatchObject({ new: 1, fallback: 1 });
  },
);

test("flang's default contraction is kept, or the nest left alone", async () => {
  const path = testProgram("rounding/contraction.f90");
  const { trace, remarks } = await expectSameBits(path, fortran);
  for (const name of ["recurrence", "transposed_product", "complex_dots"])
    expect(inRoutine(trace, path, name), name).toContainEqual(expect.objectContaining({ new: 1 }));
  const [{ message }] = inRoutine(remarks, path, "complex_update");
  const isFusedAlike = toolchain.version < 22;
  expect(message).toMatch(isFusedAlike ? /register tile/ : /cannot be told which products .* -ffp-contract=off/);
});

test.each([
  ["constants.c", withFma.flags],
  ["constants.c", machines["x86 without FMA"].flags],
  ["contraction.c", [...withFma.flags, "-ffp-contract=fast"]],
  ["contraction.f90", fortran.flags],
])("-hedron-verify finds every bit equal in %s %j", async (name, flags) => {
  const options = [...settings.forced, "-hedron-verify"];
  const { messages } = await expectOptimized({ path: testProgram(`rounding/${name}`) }, { ...withFma, flags, options });
  expect(messages).not.toContain("result");
});

test("following the remark's advice lets the nest be transformed", async () => {
  const path = testProgram("rounding/contraction.f90");
  const { trace } = await expectSameBits(path, fortran, "-ffp-contract=off");
  expect(inRoutine(trace, path, "complex_update")).toContainEqual(expect.objectContaining({ new: 1 }));
});

test.each([
  ["the function is optimized again at link time", ["-flto", "-fuse-ld=lld"], []],
  ["the passes that follow are not known", [], ["-polly-position=early"]],
])("contraction cannot be told if %s", async (cause, flags, options) => {
  const path = testProgram("rounding/contraction.c");
  const { remarks } = await runWithHedron(
    { path },
    { ...withFma, flags: [...withFma.flags, "-ffp-contract=fast", ...flags], options },
  );
  expect(at(remarks, path, "two products").message).toContain(cause);
});

test.each([
  ["unrolled", machines["x86 without FMA"].flags, "folds some of them to constants"],
  ["arguments", [...withFma.flags, "-flto", "-fuse-ld=lld"], "optimized again at link time"],
])("a multiply-add that the plain build folds later keeps its bits: %s", async (mark, flags, cause) => {
  const path = testProgram("rounding/late-folding.c");
  const { output, remarks } = await runWithHedron({ path }, { ...withFma, flags });
  expect(output).toBe((await runPlain({ path }, { ...withFma, flags })).output);
  expect(at(remarks, path, mark).message).toContain(cause);
});

const flagCases = Object.keys(machines).flatMap((name) => [
  [name, []],
  [name, ["-polly-optimizer=none"]],
]);

test.each(flagCases)("idle lanes and skipped statements raise no flag on %s %j", async (name, options) => {
  const path = testProgram("rounding/idle-lanes.c");
  const { messages, trace } = await expectOptimized(
    { path },
    { ...machines[name], options: [...settings.forced, ...options] },
  );
  const nests = linesMarked(path, "nest");
  expect(trace.filter((count) => count.new > 0).map(({ line }) => line)).toEqual(expect.arrayContaining(nests));
  expect(messages.match(/^flags \d+/gm)).toEqual(nests.map(() => "flags 0"));
});

test("no new loop runs where the plain build for AArch64 takes a sum's multiply-adds apart", async () => {
  const path = testProgram("rounding/ordered-sums.c");
  const { remarks, trace } = await expectSameBits(path, machines.AArch64);
  expect(at(remarks, path, "always in vectors").message).toMatch(/only some iterations.*-ffp-contract=off/);
  expect(at(trace, path, "in vectors at a stride of 1")).toMatchObject({ new: 1, fallback: 1 });
  const advised = await expectSameBits(path, machines.AArch64, "-ffp-contract=off");
  expect(at(advised.trace, path, "always in vectors")).toMatchObject({ new: 1 });
});
