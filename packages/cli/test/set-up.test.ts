/** The installer of system packages, with a PATH that has no clang and at most a stand-in for apt. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withScratchFolder } from "../src/files.ts";
import { checkoutRoot } from "../src/layout.ts";
import { capture } from "../src/processes.ts";

const packages = "clang-22 llvm-22 llvm-22-dev";

function install({ userId, hasApt }) {
  return withScratchFolder(async (folder) => {
    if (hasApt) writeFileSync(join(folder, "apt-get"), '#!/bin/sh\necho "$@"\n', { mode: 0o755 });
    const asUser = `data:text/javascript,process.getuid = () => ${userId}`;
    const args = ["--import=tsx", `--import=${asUser}`, "packages/cli/scripts/install-system-packages.ts"];
    const { status, stdout, stderr } = await capture(process.execPath, args, {
      cwd: checkoutRoot,
      env: { PATH: folder, HEDRON_LLVM: "22" },
    });
    return { status, aptCalls: stdout.toString(), stderr };
  });
}

test("root gets the packages without a question, and hears if they did not arrive", async () => {
  const { status, aptCalls, stderr } = await install({ userId: 0, hasApt: true });
  expect(aptCalls).toBe(`-q update\n-q install --yes --no-install-recommends ${packages}\n`);
  expect(stderr).toContain(`apt could not install ${packages}`);
  expect(status).toBe(1);
});

test.each([
  ["a user who cannot be asked", { userId: 1000, hasApt: true }],
  ["a system without apt", { userId: 0, hasApt: false }],
])("%s gets the command to run", async (_, situation) => {
  expect(await install(situation)).toEqual({
    status: 1,
    aptCalls: "",
    stderr: expect.stringContaining(`sudo apt-get install ${packages}`),
  });
});
