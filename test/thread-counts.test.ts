import { fileURLToPath } from "node:url";
import { parseRemarks, parseTrace } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "./support/commands.ts";
import { linesMarked } from "./support/marked-lines.ts";

const path = fileURLToPath(new URL("programs/thread-counts.c", import.meta.url));

test("even under -ffast-math, the bits do not depend on the number of threads", () =>
  inFolder({}, async ({ hedron, run }) => {
    const flags = ["-O3", "-ffast-math", "-polly-parallel", "-hedron-trace", "-Rpass=polly"];
    const build = await hedron(["cc", ...flags, path, "-lm"]);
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
    expect([...outputs]).toEqual([expect.stringMatching(/^0 wrong quotients/)]);
  }));
