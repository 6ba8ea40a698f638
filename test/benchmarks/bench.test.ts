import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { inCheckout, testProgram } from "../support/paths.ts";
import { settings } from "../support/programs.ts";

describe("source files", () => {
  test("reports the nest, the ratio and that the outputs match", () =>
    inFolder({ "sums.c": readFileSync(testProgram("column-sums.c"), "utf8") }, async ({ hedron }) => {
      const { status, stdout } = await hedron(["bench", "sums.c", "--rounds", "2", ...settings.forced]);
      expect(stdout).toContain(`sums.c:10: `);
      expect(stdout).not.toContain("No nest was transformed");
      expect(stdout).toMatch(/Hedron .*× speed-up \(95%: .*outputs match/);
      expect(status).toBe(0);
    }));

  test("takes a program's own time, and fails if the outputs differ", () => {
    const printsItsPath = `#include <stdio.h>\nint main(int n, char **args) { puts(args[0]); fputs(TIME, stderr); }`;
    return inFolder({ "path.c": printsItsPath }, async ({ hedron }) => {
      const { status, stdout } = await hedron(["bench", "path.c", "--", '-DTIME="seconds 12.5"']);
      expect(stdout).toMatch(/Hedron +12\.500 s +1\.00× .*noise.*OUTPUTS DIFFER/);
      expect(status).toBe(1);
    });
  });

  test.each([
    [undefined, /cannot read a\.c: no such file/],
    ["int main(void) { return 3; }", /the plain program ended with status 3/],
    ["int main(void) { return }", /a\.c:1:25: error/],
    [
      '#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf("%d", getpid()); }',
      /something else on each run/,
    ],
  ])("refuses %j", (text, message) =>
    inFolder(text ? { "a.c": text } : {}, async ({ hedron }) => {
      expect(await hedron(["bench", "a.c"])).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    }),
  );
});

test("a project is built in copies, checked, and reported as JSON and as a chart", () =>
  inFolder({}, async ({ hedron, folder }) => {
    cpSync(inCheckout("examples"), folder, { recursive: true });
    const { status, stdout, stderr } = await hedron([
      ...["bench", "--rounds=2", "--json", "--svg", "chart.svg", "--polly", "-hedron-trace"],
      ...["--build", "make -C project CFLAGS=-O3", "--run", "project/gram >sum 2>trace; pwd"],
      ...["--check", 'cat sum; case "$PWD" in */hedron/*) grep -q "gram.c:5 new=1 fallback=0" trace; esac'],
    ]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    const { version, programs } = JSON.parse(stdout);
    expect(version).toBe(1);
    const [{ remarks, builds }] = programs;
    expect(remarks).toContainEqual(expect.objectContaining({ kind: "transformed", file: "gram.c", line: 5 }));
    expect(builds).toMatchObject(["plain", "polly", "hedron"].map((optimizer) => ({ optimizer, outputs: "match" })));
    expect(readFileSync(join(folder, "chart.svg"), "utf8")).toContain(`>${builds[2].speedUp.ratio.toFixed(2)}×`);
    expect(existsSync(join(folder, "project/gram"))).toBe(false);
  }));

const compiles = ["--build", "$CC --version", "--run", "true"];

test("a check that prints something else for Hedron's build fails the comparison", () =>
  inFolder({}, async ({ hedron }) => {
    const { status, stdout } = await hedron(["bench", "--rounds=2", ...compiles, "--check", "pwd"]);
    expect(stdout).toContain("OUTPUTS DIFFER");
    expect(status).toBe(1);
  }));

test.each([
  [["--build", "make"], /give either source files/],
  [["a.c", ...compiles], /give either source files/],
  [["--build", "true", "--run", "true"], /ran none of \$CC/],
  [["--build", "echo no rule; exit 2", "--run", "true"], /the plain build ended with status 2\nno rule/],
  [[...compiles, "--check", "exit 4"], /the check of the plain program ended with status 4/],
])("bench %j is refused", (args, message) =>
  inFolder({}, async ({ hedron }) => {
    expect(await hedron(["bench", ...args])).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  }),
);
