/** Equal kernels exist once, in a file and across the link, and carry their first parent's name. */
import { join } from "node:path";
import { parseTrace, requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, toolchain } from "../support/programs.ts";

const header = `static inline __attribute__((always_inline)) void product(int n, const double *a, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[k * n + j];
}
`;
const user = (...names) =>
  `#include "product.h"\n${names.map((name) => `void ${name}(int n, const double *a, double *c) { product(n, a, c); }`).join("\n")}`;
const files = {
  "product.h": header,
  "one.c": user("first", "second"),
  "two.c": user("third"),
  "main.c": `#include <stdio.h>
    typedef void Nest(int, const double *, double *);
    Nest first, second, third;
    static double a[150 * 150], c[150 * 150];
    int main(void) {
      for (int i = 0; i < 150 * 150; i++) a[i] = 1.0 / (1 + i % 7);
      first(150, a, c), second(150, a, c), second(150, a, c), third(150, a, c), third(150, a, c), third(150, a, c);
      printf("%a", c[777]);
    }`,
};
const options = ["-O3", "-hedron-trace", "-hedron-force-version=large"];

async function kernelsIn({ run }) {
  const { stdout } = await run(join(toolchain.prefix, "bin/llvm-nm"), ["a.out"]);
  return stdout.match(/\w+(?=\.hedron\.loops)/g).sort();
}

test.each([[[]], [["-g"]], [["-polly-parallel"]], [["-flto", "-fuse-ld=lld"]]])(
  "one copy, with counts for each site, under %j",
  (flags) =>
    inFolder(files, async (shell) => {
      const sources = ["one.c", "two.c", "main.c"];
      expect(await shell.hedron(["cc", ...options, ...flags, ...sources])).toMatchObject({ status: 0, stderr: "" });
      expect(await kernelsIn(shell)).toEqual(["first"]);
      await shell.run(requireTool(toolchain, "clang"), ["-O3", ...sources, "-o", "plain"]);
      const { stdout, stderr } = await shell.run("./a.out");
      expect(stdout).toBe((await shell.run("./plain")).stdout);
      expect(
        parseTrace(stderr)
          .map((runs) => runs.new)
          .sort(),
      ).toEqual([1, 2, 3]);
    }),
);

test("functions with other attributes keep their own", () =>
  inFolder(files, async (shell) => {
    await shell.hedron(["cc", ...options, "-fstack-protector-all", "-c", "two.c"]);
    await shell.hedron(["cc", ...options, "one.c", "two.o", "main.c"]);
    expect(await kernelsIn(shell)).toEqual(["first", "third"]);
  }));

test("instantiations that differ in their sizes share a kernel, and keep their bits", async () => {
  const path = testProgram("instantiations.cpp");
  const { trace, remarks } = await expectOptimized({ path });
  expect(trace.filter((runs) => runs.new > 0)).toHaveLength(12);
  expect(remarks.filter(({ kind }) => kind === "transformed")).toHaveLength(12);
  await inFolder({}, async (shell) => {
    await shell.hedron(["c++", "-O3", path]);
    expect(new Set(await kernelsIn(shell)).size).toBeLessThanOrEqual(8);
  });
});
