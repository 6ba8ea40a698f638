/** The versions of a nest in real programs, and the choice among them. */
import { describe, expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { expectOptimized, runPlain, runWithHedron } from "../support/programs.ts";

const nest = `__attribute__((noinline)) void multiply(int n, const unsigned *left, const unsigned *right, unsigned *result) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      unsigned sum = 0;
      for (int k = 0; k < n; k++) sum += left[i * n + k] * right[k * n + j];
      result[i * n + j] = sum;
    }
}
`;

const program = (calls) => `#include <stdio.h>
static unsigned a[700 * 700], b[700 * 700], c[700 * 700];
${nest}
__attribute__((optnone, noinline)) int main(void) {
  for (int i = 0; i < 700 * 700; i++) a[i] = i % 1013, b[i] = i % 97 + 3;
  ${calls}
  for (int i = 0; i < 700 * 700; i += 1 + i / 50) printf("%u\\n", c[i]);
}
`;

const threeShapes = program("multiply(700, a, b, c), multiply(19, a, b, c), multiply(2, a, b, c);");
const manyCalls = program("for (int call = 0; call < 5000; call++) multiply(24, a, b, c);");
/** What a nest gets depends on the CPU, so this names one. */
const wide = ["--target=x86_64-linux-gnu", "-march=icelake-server"];

test("the model alone gives each shape its version, with the same bits", async () => {
  const source = `#include <stdio.h>
    static float a[1000 * 1000], sums[1000];
    __attribute__((noinline)) void sum_columns(int n, int m, const float *a, float *sums) {
      for (int j = 0; j < m; j++) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum += a[i * m + j];
        sums[j] = sum;
      }
    }
    __attribute__((optnone, noinline)) int main(void) {
      for (int i = 0; i < 1000 * 1000; i++) a[i] = 1.0 / (i + 1);
      sum_columns(1000, 1000, a, sums), sum_columns(1000, 8, a, sums), sum_columns(2, 2, a, sums);
      for (int j = 0; j < 1000; j++) printf("%a\\n", sums[j]);
    }`;
  const { messages, remarks } = await expectOptimized(source, { flags: ["-march=x86-64"] });
  const [, shape] = /with other loops for (\w+)/.exec(remarks[0].message);
  expect(messages.trimEnd().split("\n").sort()).toEqual([
    "hedron:   1 failed the test that the loops are long enough to gain",
    "hedron:   1 ran the large version",
    `hedron:   1 ran the ${shape} version`,
    expect.stringMatching(/program.c:4 new=2 fallback=1$/),
  ]);
});

test.each(["large", "small", "skinny"])("-hedron-force-version=%s runs in every call", async (version) => {
  const { trace } = await expectOptimized(threeShapes, { options: [`-hedron-force-version=${version}`] });
  expect(trace).toMatchObject([{ new: 3, fallback: 0 }]);
});

test("-hedron-force-version=original keeps the loops", async () => {
  const { trace, remarks } = await runWithHedron(threeShapes, { options: ["-hedron-force-version=original"] });
  expect([trace, remarks[0].kind]).toEqual([[], "declined"]);
});

test("the measured choice tries the original loops, keeps the bits, and counts exploring calls apart", async () => {
  const { output, messages, trace } = await runWithHedron(manyCalls, { options: ["-hedron-measure"] });
  expect(output).toBe((await runPlain(manyCalls)).output);
  const explored = Number(/(\d+) more explored another version/.exec(messages)[1]);
  expect(trace[0].new).toBeGreaterThan(0);
  expect(trace[0].new + trace[0].fallback + explored).toBe(5000);
  expect(messages).toMatch(/at \w+ = 24 it chose \w+; cycles a call: original \d+ measured, large \d+ /);
});

describe("where a test of the guard fails, the nests that do not need it try their own", () => {
  const columnSums = (from, to) => `for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int i = 0; i < n; i++) ${to}[i * n + j] = sum += ${from}[i * n + j], last = sum;
    }`;
  const bodies = {
    "adjacent passes": `${columnSums("in", "middle")}\n${columnSums("middle", "out")}`,
    "a loop around them": `for (int t = 0; t < steps; t++) {
      for (int j = 0; j < n; j++)
        for (int i = 1; i < n; i++) middle[j] += middle[i * n + j] * (t + 1);
      for (int j = 0; j < n; j++) out[j] = last = in[j] * 2 + middle[j];
    }`,
  };
  const sourceOf = (body) => `#include <stdio.h>
    static float a[500 * 500], b[500 * 500], c[500 * 500];
    __attribute__((noinline)) float passes(int steps, int n, const float *in, float *middle, float *out) {
      float last = 1;
      ${body}
      return last;
    }
    __attribute__((optnone, noinline)) int main(void) {
      for (int i = 0; i < 500 * 500; i++) a[i] = 1.0 / (i + 1), b[i] = i % 7;
      printf("%a\\n", passes(3, 500, a, b, c)), printf("%a\\n", passes(3, 500, a, b, a));
      for (int i = 0; i < 500 * 500; i += 97) printf("%a %a %a\\n", a[i], b[i], c[i]);
    }`;

  test.each(Object.keys(bodies))("%s", async (name) => {
    const { remarks, trace, messages } = await expectOptimized(sourceOf(bodies[name]));
    expect(remarks[0].message).toMatch(/if the guard fails, .* own/);
    expect(messages).toContain("1 failed the test that in and out do not overlap");
    expect(trace).toContainEqual(expect.objectContaining({ new: 1, fallback: 1 }));
    expect(trace.filter((count) => count.new > 0 && count.fallback === 0)).toHaveLength(name.startsWith("adj") ? 2 : 1);
  });
});

describe("the clock", () => {
  const reals = nest.replaceAll("unsigned", "double");
  const isRead = (flags, source = reals) =>
    inFolder({ "a.c": source }, async ({ hedron }) => {
      const { stdout, stderr } = await hedron(["cc", "-O3", "-S", "-o", "-", "-Rpass=polly", "a.c", ...flags]);
      expect(stderr).toContain("[-Rpass=polly]");
      return /rdtsc|cntvct_el0|choice_begin/i.test(stdout);
    });

  test.each([[wide], [["--target=aarch64-linux-gnu"]]])("is read by default under %j", async (flags) => {
    expect(await isRead(flags)).toBe(true);
  });

  test.each([
    ["sqrt", true],
    ["sin", false],
  ])("is read beside a call of %s only if all versions round it alike", async (name, expected) => {
    expect(await isRead(wide, `#include <math.h>\n${reals.replace("= sum;", `= ${name}(sum);`)}`)).toBe(expected);
  });

  test.each([
    "-hedron-measure=false",
    "-hedron-verify",
    "-polly-process-unprofitable",
    "-polly-tile-sizes=32,32,32",
    "-ffreestanding",
    "-ffast-math",
    "-fsanitize=thread",
    "--target=riscv64-linux-gnu",
  ])("is not read under %s", async (flag) => {
    expect(await isRead([flag])).toBe(false);
  });
});

test("explain shows each version and the choice, and an export has only the tree for large sizes", () =>
  inFolder({ "a.c": nest }, async ({ hedron, run }) => {
    const [{ transformation }] = JSON.parse(
      (await hedron(["explain", "--json", "a.c", "--", "-O3", ...wide])).stdout,
    ).nests;
    expect(transformation.versions).toMatchObject([{ name: "small", loops: expect.stringContaining("for (") }]);
    expect(transformation.choice).toMatch(/if \(.*n.* >= \d+\).*large.*small/s);
    const exported = async (...options) => {
      await hedron(["cc", "-O3", "-c", ...wide, "a.c", "-polly-export", ...options]);
      return (await run("sh", ["-c", "cat *.jscop && rm *.jscop"])).stdout;
    };
    const usual = await exported();
    expect(usual).toContain("floor");
    expect(usual).toBe(await exported("-hedron-force-version=large"));
  }));

test("the innermost of the original loops starts on a line of code", () =>
  inFolder({ "a.c": nest }, async ({ hedron }) => {
    const { stdout } = await hedron(["cc", "-O2", ...wide, "-S", "-o", "-", "a.c"]);
    expect(/^multiply:.*?\.cfi_endproc/ms.exec(stdout)[0]).toMatch(/\.p2align\s+6/);
  }));
