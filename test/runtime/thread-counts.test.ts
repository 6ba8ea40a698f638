import { parseRemarks, parseTrace } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";

const programs = [
  { file: "thread-counts.c", flags: ["-ffast-math"] },
  // LLVM 19 knows this library only on x86.
  ...(process.arch === "x64" ? [{ file: "vector-library.c", flags: ["-fno-math-errno", "-fveclib=libmvec"] }] : []),
];

test.each(programs)("even under $flags, the bits do not depend on the number of threads", ({ file, flags }) =>
  inFolder({}, async ({ hedron, run }) => {
    const path = testProgram(file);
    const build = await hedron([
      "cc",
      "-O3",
      ...flags,
      "-polly-parallel",
      "-hedron-trace",
      "-Rpass=polly",
      path,
      "-lm",
    ]);
    expect(build.status, build.stderr).toBe(0);
    const threaded = parseRemarks(build.stderr).filter(({ message }) => message.includes("threaded"));
    const nests = linesMarked(path, "threaded");
    expect(threaded.map(({ line }) => line)).toEqual(nests);
    const outputs = new Set();
    for (const count of ["1", "2", "3", "7"]) {
      const { stdout, stderr } = await run("./a.out", [], {
        env: { OMP_NUM_THREADS: count, OMP_WAIT_POLICY: "passive" },
      });
      const entered = parseTrace(stderr).filter((runs) => runs.new > 0);
      expect(new Set(entered.map(({ line }) => line))).toEqual(new Set(nests));
      outputs.add(stdout);
    }
    expect([...outputs]).toEqual([expect.stringMatching(/^0 wrong /)]);
  }),
);
