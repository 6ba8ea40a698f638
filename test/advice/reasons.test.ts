/** A remark gives the true reason, each nest gets one, and no advice is given where it would change nothing. */
import { describe, expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { testProgram } from "../support/paths.ts";
import { runWithHedron, toolchain } from "../support/programs.ts";
import { fatesOf, type Language, type Variant } from "./programs.ts";

describe("IR that a front end seldom makes", () => {
  /** The remarks, and the output and trace of the optimized program. */
  async function optimized(name: string, before = "") {
    let outcome: { remarks: string[]; stdout: string; stderr: string };
    await inFolder({}, async ({ hedron, run }) => {
      const passes = `-passes=${before}scop(polly-opt-isl,polly-codegen)`;
      const words = ["-pass-remarks=polly", "-pass-remarks-missed=polly", "-hedron-trace", "-S", "-o", "out.ll"];
      const { stderr } = await hedron(["opt", testProgram(`remarks/${name}.ll`), passes, ...words]);
      expect(await run(`clang-${toolchain.version}`, ["-w", "out.ll"])).toMatchObject({ status: 0 });
      outcome = { ...(await run("./a.out")), remarks: stderr.match(/(?<=^remark: \S+ ).*/gm) };
    });
    return outcome;
  }

  test("a counter in a stack slot is named, and polly-canonicalize helps as the remark says", async () => {
    const { remarks } = await optimized("counter-kept-in-stack-slot");
    expect(remarks).toEqual([
      expect.stringMatching(/counter or bound is kept in memory.*run polly-canonicalize first/),
    ]);
    expect(await optimized("counter-kept-in-stack-slot", "polly-canonicalize,")).toMatchObject({
      remarks: ["regenerated in the original order"],
      stdout: "9\n",
      stderr: expect.stringContaining("new=1 fallback=0"),
    });
  });

  test.each([
    ["no-op-pointer-cast-in-nest", "interchanged", "4096\n"],
    ["two-trip-loop-ended-by-flag", "regenerated in the original order", "3\n"],
  ])("%s is no obstacle", async (name, remark, output) => {
    const { remarks, stdout, stderr } = await optimized(name);
    expect([remarks[0], stdout]).toEqual([remark, output]);
    expect(stderr).toContain("new=1 fallback=0");
    expect(stderr).not.toContain("new=0");
  });
});

test("the copy of a nest for an empty inner loop does not hide its obstacle", async () => {
  const source = `void kernel(long n, long m, const double *a, double *c) {
    for (long i = 0; i < n; i++) {
      for (long k = 0; k < m; k++) c[k * k * n + i] += a[k];
      c[i] += 1;
    }
  }`;
  await inFolder({ "kernel.c": source }, async ({ hedron }) => {
    const { stderr } = await hedron(["cc", "-O3", "-Rpass-missed=polly", "-c", "kernel.c"]);
    expect(stderr.match(/kernel\.c:2:.*/g)).toEqual([expect.stringContaining("a subscript that is not affine")]);
  });
});

test("a Fortran nest without an exit is not said to have one", async () => {
  const { remarks } = await runWithHedron({ path: testProgram("remarks/column-physics-small-lu.f90") });
  expect(remarks.find(({ line }) => line === 14).message).toMatch(/differs between the paths.*LLVM copied it$/);
  expect(remarks.filter(({ message }) => message.includes("left early"))).toEqual([]);
});

async function messagesOn(language: Language, variants: readonly Variant[]) {
  const fates = await fatesOf(language, variants);
  return fates.map(({ remarks }) => remarks.map(({ message }) => message));
}

const square = "for (long j = 0; j < n; j++) for (long i = 0; i < n; i++)";
const steps = "for (long t = 0; t < n / 50; t++)";

test("a nest inside a declined loop has a remark of its own, unless the loop's remark names its obstacle", async () => {
  const searching = `${square} { if (b[i * n + j] < 0) break; a[i * n + j]++; }`;
  const bodies = [
    `${steps} { note(a);\n@${searching} }`,
    `@${steps} { note(a);\n${searching} }`,
    `${steps} { note(a);\n${steps} { note(b);\n@${searching} } }`,
    `${steps} { note(a);\n@${square} note(b); }`,
    `${steps}\n@${searching}`,
    `${steps} { note(a);\n@for (long i = 0; b[i] < 5; i++) a[i]++; }`,
  ];
  const [early, call] = [/left early/, /\(note\)/].map((cause) => [expect.stringMatching(cause)]);
  const messages = await messagesOn(
    "c",
    bodies.map((body) => ({ body })),
  );
  expect(messages).toEqual([early, call, early, call, [], []]);
});

test("-fno-math-errno and const are not suggested where they would change nothing", async () => {
  const inOrder = "for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)";
  const messages = await messagesOn("c", [
    { body: `${inOrder} a[i * n + j] = sqrt(b[i * n + j]) + exp(b[i * n + j]);` },
    { body: `${square} a[i * n + j] = exp(b[i * n + j]);` },
    { body: `${square} a[i * n + j] = strtod((char *)(k + i), 0);` },
    { body: `${square} a[i * n + j] = rand();` },
  ]);
  const call = [expect.stringMatching(/always_inline\)\)$/)];
  expect(messages).toEqual([[expect.stringMatching(/to be faster$/)], ["interchanged"], call, call]);
});

test("Fortran gets no flag that flang lacks, and contiguous only where that helps", async () => {
  const loops = (statement: string) => `do i = 1, n / 2; do j = 1, n; ${statement}; end do; end do`;
  const arrays = (attributes: string) => `real(8)${attributes} :: a(:, :), b(:, :); integer :: k(n, n)`;
  const mixed = `call c_f_pointer(c_loc(a), words, [n, n])\n@${loops("a(i, j) = a(i, j) + words(i, j)")}`;
  const messages = await messagesOn("fortran", [
    { body: loops("a(i, j) = acos(1 / b(i, j)) + gamma(b(i, j))") },
    { body: loops("a(i, j) = a(i, j) + b(k(i, j), j)"), arrays: arrays("") },
    { body: loops("a(i, j) = a(i, j) + b(k(i, j), j)"), arrays: arrays(", pointer, intent(in)") },
    { body: mixed, arrays: `use iso_c_binding; ${arrays(", pointer, intent(in)")}; integer, pointer :: words(:, :)` },
  ]);
  expect(messages[3]).toEqual([expect.stringContaining("do not agree on one shape")]);
  for (const each of messages) {
    expect(each).not.toEqual([]);
    expect(each.join()).not.toMatch(/contiguous|math-errno/);
  }
});

test("an exit that LLVM has copied under a condition on data is not called early", async () => {
  const body = `int m = k[6];\n@for (int t = m - 1; t >= 0; t--) {
    if (b[t] == 0) { a[t] = 1; for (int i = t - 1; i >= 0; i--) a[i] += a[t]; } else if (b[t] < 0) a[t] *= 3; }`;
  expect(await messagesOn("c", [{ body }])).toEqual([[expect.stringContaining("LLVM copied it")]]);
});
