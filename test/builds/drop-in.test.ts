/** `hedron cc` behaves as the compiler that it stands for. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { commandPath } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { toolchain } from "../support/programs.ts";

const files = { "main.c": "int main(void) { return STATUS; }\n", "empty.s": "" };
const silentSuccess = { status: 0, stdout: "", stderr: "" };

test("compiling, assembling and linking apart bring no warning about unused arguments", () =>
  inFolder(files, async ({ hedron, run }) => {
    const common = ["cc", "-Werror", "-mllvm", "-polly", "-polly-parallel"];
    expect(await hedron([...common, "-O2", "-DSTATUS=7", "-c", "main.c"])).toEqual(silentSuccess);
    expect(await hedron([...common, "-c", "empty.s"])).toEqual(silentSuccess);
    expect(await hedron([...common, "main.o", "-o", "program"])).toEqual(silentSuccess);
    expect((await run("./program")).status).toBe(7);
  }));

test("the compiler's streams and status come through", () =>
  inFolder(files, async ({ hedron }) => {
    expect((await hedron(["cc", "-E", "-P", "-DA=42", "-x", "c", "-"], { input: "A\n" })).stdout.trim()).toBe("42");
    expect((await hedron(["--llvm", String(toolchain.version), "c++", "--version"])).stdout).toContain(
      `clang version ${toolchain.version}.`,
    );
    expect(await hedron(["cc", "main.c"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("main.c:1:25: error"),
    });
  }));

test("a response file may hold Hedron's options", () =>
  inFolder({ ...files, args: `-hedron-trace '-DSTATUS=2 + 3' main.c -o "my program"\n` }, async ({ hedron, run }) => {
    expect(await hedron(["cc", "@args"])).toEqual(silentSuccess);
    expect((await run("./my program")).status).toBe(5);
  }));

test("a signal reaches the compiler, and ends the command in the same way", () =>
  inFolder({}, async ({ folder, run }) => {
    const pipe = join(folder, "source.c");
    await run("mkfifo", [pipe]);
    const command = spawn(process.execPath, [commandPath, "cc", `--llvm=${toolchain.version}`, "-c", pipe], {
      cwd: folder,
    });
    const ending = once(command, "exit");
    // This returns once the compiler has opened the pipe, where it then waits for its source.
    const writer = await open(pipe, "w");
    command.kill("SIGTERM");
    expect(await ending).toEqual([null, "SIGTERM"]);
    await expect(writer.write("int")).rejects.toThrow("EPIPE");
    await writer.close();
  }));

test.each([
  [["-polly-tile-sizes=big"], /-polly-tile-sizes takes .* not 'big'/],
  [["-hedron-stritc"], /did you mean '-hedron-strict'/],
  [["--llvm", "new"], /--llvm takes a major version/],
  [["--llvm", "3"], /clang 3 is not on the PATH/],
])("%j is refused with one message", (args, message) =>
  inFolder(files, async ({ hedron, folder }) => {
    const { status, stderr } = await hedron(["cc", "-DSTATUS=0", "-c", "main.c", ...args]);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^hedron: error: .*\n$/);
    expect(stderr).toMatch(message);
    expect(existsSync(join(folder, "main.o"))).toBe(false);
  }),
);
