/** Each shell block of the user's manual runs, in a small project that has the files which the manual speaks of. */
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { requireTool } from "@hedron/cli";
import { beforeAll, expect, test } from "vitest";
import { inFolder } from "./support/commands.ts";
import { blocksOf } from "./support/manual.ts";
import { toolchain } from "./support/programs.ts";

const checkout = fileURLToPath(new URL("..", import.meta.url));
const pages = [
  "guide",
  "install",
  "from-polly",
  "commands",
  "explain",
  "tuning",
  "writing-a-pass",
  "passes",
  "architecture",
  "host",
];
const blocks = ["README.md", ...pages.map((name) => `docs/${name}.md`)].flatMap((page) =>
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

test("the README lists every page, and each link of the manual leads to a file and a heading", () => {
  const all = readdirSync(join(checkout, "docs")).map((name) => `docs/${name}`);
  const textOf = (page) => readFileSync(join(checkout, page), "utf8");
  const anchorsOf = (page) =>
    textOf(page)
      .match(/^#+ .*/gm)
      .map((line) =>
        line
          .toLowerCase()
          .replace(/^#+ |[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const broken = ["README.md", ...all.filter((name) => name.endsWith(".md"))].flatMap((page) =>
    [
      ...textOf(page)
        .replace(/```.*?```|`.*?`/gs, "")
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const leads = existsSync(join(checkout, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return leads ? [] : [`${page} ${link}`];
    }),
  );
  expect(broken).toEqual([]);
  expect(all.filter((page) => page.endsWith(".md") && !textOf("README.md").includes(`(${page})`))).toEqual([]);
});
