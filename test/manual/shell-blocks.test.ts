/** Each shell block of the user's manual runs, in a small project that has the files which the manual speaks of. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { requireTool } from "@hedron/cli";
import { beforeAll, expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { blocksOf, pages } from "../support/manual.ts";
import { inCheckout } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const checkout = inCheckout(".");
/** These show how to run the tests and benchmarks themselves. */
const forMaintainers = /(testing|normalization|performance)\.md$/;
const blocks = pages
  .filter((page) => !forMaintainers.test(page))
  .flatMap((page) =>
    blocksOf(page, "sh").flatMap((block) => (runnable(block).trim() ? [[page, runnable(block)]] : [])),
  );

/**
 * `installation.test.ts` runs the npm commands. `tune.test.ts` runs the search, which has no nests to spend its budget
 * on here. Commands for one version of LLVM run with the version under test.
 */
function runnable(block) {
  return block
    .replace(/^npm .*\n/gm, "")
    .replaceAll("npx hedron", "hedron")
    .replaceAll("hedron tune", "hedron tune -polly-optimizer=none")
    .replace(/\b(clang|opt)-(19|22)\b|^clang\b/gm, (word) => requireTool(toolchain, word.replace(/-.*/, "")))
    .replace(/--llvm (19|22)/g, `--llvm ${toolchain.version}`);
}

const project = {
  "kernel.c": readFileSync(join(checkout, "test/programs/column-sums.c"), "utf8"),
  "multiply.c": blocksOf("docs/architecture.md", "c")[0],
  "swap.ts": blocksOf("docs/writing-a-pass.md", "ts")[0],
  "main.c": "",
  "input.dat": "",
  "result.dat": "1",
  "hedron-tuning.json": blocksOf("docs/tuning.md", "json")[0],
  Makefile: "CFLAGS = -O3\nsolver: kernel.c\n\t$(CC) $(CFLAGS) kernel.c -o solver\n",
  "meson.build": "project('solver', 'c')\nexecutable('solver', 'kernel.c')\n",
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)\nproject(solver C)\nif(Hedron_DIR)\n${blocksOf("docs/install.md", "cmake")[0]}endif()\n`,
};

beforeAll(() =>
  inFolder(project, async ({ run }) => {
    const irOf = async (...flags) =>
      (await run(requireTool(toolchain, "clang"), [...flags, "-S", "-emit-llvm", "kernel.c", "-o-"])).stdout;
    project["in.ll"] = await irOf("-O1");
    project["raw.ll"] = await irOf("-O3", "-Xclang", "-disable-llvm-passes");
  }),
);

test.each(blocks)("%s: %s", (_, block) =>
  inFolder(project, async ({ folder, run }) => {
    cpSync(join(checkout, "examples"), join(folder, "examples"), { recursive: true });
    // A profile needs a run of some length.
    if (block.includes("hedron profile"))
      cpSync(join(checkout, "test/programs/profile/thin.c"), join(folder, "kernel.c"));
    mkdirSync(join(folder, "build"));
    const compilation = { directory: folder, file: "kernel.c", command: "cc -O3 -c kernel.c" };
    writeFileSync(join(folder, "build/compile_commands.json"), JSON.stringify([compilation]));
    const PATH = join(checkout, "node_modules/.bin") + delimiter + process.env.PATH;
    // A failure left of && would not stop the shell.
    const script = block.replaceAll(" && ", "; ");
    const { status, stderr } = await run("sh", ["-ec", script], { env: { PATH, CCACHE_DIR: join(folder, "ccache") } });
    expect(status, stderr).toBe(0);
    expect(stderr).not.toMatch(/hedron: (error|warning)/);
  }),
);
