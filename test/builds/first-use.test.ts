/** Builds that find no bridge in the cache, or a bad one. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { commandPath, parseTrace, pluginPath, requireTool } from "@hedron/cli";
import { expect, test, vi } from "vitest";
import { byColumns, kernelOf, main } from "../../packages/registration/test/programs.ts";
import { inFolder } from "../support/commands.ts";
import { toolchain } from "../support/programs.ts";

const bridge = await pluginPath(toolchain);
const copiesBridge = `for last; do :; done; echo >> compiles; sleep 1; cp '${bridge}' "$last"`;

/** An LLVM whose clang is the real one, and whose clang++ is a script, which spares the half minute of a real compile. */
function installStandIn(folder: string, script = copiesBridge) {
  const files = {
    "bin/clang": `#!/bin/sh\nexec '${requireTool(toolchain, "clang")}' "$@"\n`,
    "bin/clang++": `#!/bin/sh\n${script}\n`,
    "include/llvm/Passes/PassBuilder.h": "",
    [`lib/clang/${toolchain.version}/README`]: "",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, "llvm", name)), { recursive: true });
    writeFileSync(join(folder, "llvm", name), text, { mode: 0o755 });
  }
  return {
    env: {
      PATH: `${folder}/llvm/bin:${process.env.PATH}`,
      HEDRON_CACHE: join(folder, "cache"),
      HEDRON_LLVM: String(toolchain.version),
    },
    compiles: () => readFileSync(join(folder, "compiles"), "utf8").length,
    cached: () => readdirSync(join(folder, "cache")).filter((name) => !name.startsWith("runtime-")),
  };
}

test("make -j on a cold cache compiles the bridge once, and every file gets it", () => {
  const files = {
    ...Object.fromEntries(["b", "c"].map((name) => [`${name}.c`, kernelOf(byColumns).replace("kernel", name)])),
    "a.c": kernelOf(byColumns),
    "main.c": main,
    Makefile: "program: a.o b.o c.o main.o\n\t$(CC) $^ -o $@\n",
  };
  return inFolder(files, async ({ folder, run }) => {
    const { env, compiles, cached } = installStandIn(folder);
    const settings = [`CC='${process.execPath}' '${commandPath}' cc`, "CFLAGS=-O3 -Werror -hedron-trace"];
    expect(await run("make", ["-s", "-j4", ...settings], { env })).toMatchObject({ status: 0, stderr: "" });
    expect([compiles(), cached().length]).toEqual([1, 1]);
    const trace = parseTrace((await run("./program")).stderr).map(({ file, new: runs }) => `${file} ${runs}`);
    expect(trace).toEqual(expect.arrayContaining(["a.c 1", "b.c 0", "c.c 0"]));
  });
});

test.each([
  ["a damaged bridge", (folder, name) => truncateSync(join(folder, "cache", name), 5000)],
  ["an upgrade of LLVM", (folder) => utimesSync(join(folder, "llvm/bin/clang"), 1, 1)],
])("after %s the bridge is compiled again", (_, change) =>
  inFolder({ "a.c": kernelOf(byColumns) }, async ({ folder, hedron }) => {
    const { env, compiles, cached } = installStandIn(folder, copiesBridge.replace("sleep 1; ", ""));
    for (const _ of [1, 2]) await hedron(["plugin-path"], { env });
    expect(compiles()).toBe(1);
    change(folder, cached()[0]);
    const { status, stderr } = await hedron(["cc", "-O3", "-c", "a.c", "-Rpass=polly"], { env });
    expect(stderr).toContain("interchanged");
    expect([status, compiles()]).toEqual([0, 2]);
  }),
);

test("an interrupt while the bridge compiles ends that compile, and leaves no draft or lock", () =>
  inFolder({}, async ({ folder }) => {
    const { env, cached } = installStandIn(
      folder,
      'for last; do :; done; echo > "$last"; echo $$ > draft; mv draft pid; exec sleep 1000',
    );
    const command = spawn(process.execPath, [commandPath, "plugin-path"], {
      cwd: folder,
      env: { ...process.env, ...env },
      stdio: "ignore",
    });
    const pid = await vi.waitFor(() => Number(readFileSync(join(folder, "pid"), "utf8")), { timeout: 60_000 });
    expect(cached()).toHaveLength(2);
    command.kill("SIGINT");
    await once(command, "exit");
    expect([existsSync(`/proc/${pid}`), cached()]).toEqual([false, []]);
  }));
