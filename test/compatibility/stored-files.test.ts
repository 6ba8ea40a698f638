/** Tuning and JSCoP files that earlier releases wrote still apply. The programs run under qemu-user, on any CPU. */
import { cpSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { parseTrace, requireTool } from "@hedron/cli";
import { Relation } from "@hedron/polyhedra";
import { describe, expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { toolchain } from "../support/programs.ts";
import { storedBuilds, storedFolder, storedSource } from "../support/stored-files.ts";

const [functions, nests] = [5, 6];
const cases = readdirSync(storedSource("releases")).flatMap((release) =>
  storedBuilds.map((build) => ({ release, ...build })),
);

describe.each(cases)("what $release wrote for $language on $cpu", (build) => {
  const { release, driver, source, flags } = build;
  const stored = storedFolder(release, toolchain.version, build);
  const compiler = requireTool(toolchain, driver === "fc" ? "flang" : "clang");
  const files = { [source]: readFileSync(storedSource(source), "utf8") };

  /** Returns the compiler's messages, once every nest that a file steers has run its new code and given the plain build's bits. */
  async function expectSameBits({ run, hedron }, options, plainFlags = []) {
    const execute = async (built) => {
      expect(built.status, built.stderr).toBe(0);
      const main = [storedSource("main.c"), ...(driver === "fc" ? ["-DFORTRAN"] : [])];
      const linked = await run(requireTool(toolchain, "clang"), [flags[1], ...main, "nests.o", "-lm", "-static"]);
      expect(linked.stderr).toBe("");
      return run("qemu-x86_64", ["-cpu", "max", "./a.out"]);
    };
    const plain = await execute(await run(compiler, [...flags, ...plainFlags, "-c", source]));
    const built = await hedron([driver, ...flags, "-c", source, "-Rpass=polly", "-hedron-trace", ...options]);
    expect(built.stderr).not.toMatch(/hedron: (warning|note(?!.*: the alternative in an entry for scaled))/);
    const { stdout, stderr } = await execute(built);
    const steered = [...built.stderr.matchAll(/:(\d+):\d+: remark: .*(as tuned|imported)/g)].map(([, line]) => +line);
    const counts = parseTrace(stderr).filter(({ line }) => steered.includes(line));
    expect(counts).toMatchObject(steered.map(() => ({ new: 1, fallback: 0 })));
    expect(stdout.trim().split("\n")).toHaveLength(functions);
    expect(stdout).toBe(plain.stdout);
    return built.stderr;
  }

  test("is a tuning file that still steers each nest", () =>
    inFolder(files, async (shell) => {
      const path = join(stored, "hedron-tuning.json");
      const messages = await expectSameBits(shell, [`-hedron-tuning=${path}`, "-hedron-tuning-log=log"]);
      // The two nests of `scaled` named a runner-up of that release's search, and nothing else.
      expect(messages.match(/hedron: note: .*/g)).toHaveLength(1);
      expect(messages.match(/remark: .*, as tuned/g)).toHaveLength(nests - 2);
      const choices = (entries) =>
        Object.fromEntries(entries.map((entry) => [entry.function, entry.choice.alternative ? {} : entry.choice]));
      const log = readFileSync(join(shell.folder, "log"), "utf8").trim().split("\n");
      expect(choices(log.map((line) => JSON.parse(line).entry))).toEqual(
        choices(JSON.parse(readFileSync(path, "utf8")).nests),
      );
    }));

  test("are JSCoP files whose schedules and accesses are still taken", () =>
    inFolder(files, async (shell) => {
      cpSync(stored, shell.folder, { recursive: true });
      const names = readdirSync(stored).filter((name) => name.endsWith(".jscop"));
      for (const name of names) renameSync(join(shell.folder, name), join(shell.folder, `${name}.stored`));
      const options = ["-polly-import", "-polly-import-jscop-postfix=stored", "-polly-export"];
      const messages = await expectSameBits(shell, options, ["-DEDITED"]);
      expect(messages.match(/remark: imported the schedule/g)).toHaveLength(nests);
      expect(messages.match(/\d+ changed access.* from [a-z]+/g)).toEqual(["1 changed access from weighted"]);
      // An export after the import shows the order that the new code has.
      for (const name of names.filter((each) => /^(product|mixed)/.test(each))) {
        const [theirs, ours] = [`${name}.stored`, name].map((file) =>
          Relation.parse(JSON.parse(readFileSync(join(shell.folder, file), "utf8")).statements[0].schedule),
        );
        expect(ours.equals(theirs), `${ours} for ${theirs}`).toBe(true);
      }
    }));
});
