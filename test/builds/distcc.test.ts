/** With a server of distcc on the loopback, the object is the local one. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { pluginPath, requireTool } from "@hedron/cli";
import { expect, onTestFinished, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { inCheckout, testProgram } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const command = inCheckout("packages/cli/bin/hedron-cc.js");

const compilers = [command, requireTool(toolchain, "clang")];

/** Under root the server becomes this user, who must be able to read Hedron and Node. */
const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
const canServe =
  spawnSync(process.execPath, [inCheckout("packages/cli/bin/hedron.js"), "--version"], nobody).status === 0;

/** It runs only the two compilers, and knows nothing of the client's environment but a cache that holds the bridge. */
async function startServer(folder) {
  const HEDRON_CACHE = join(folder, "cache");
  chmodSync(folder, 0o755);
  const bridge = await pluginPath(toolchain);
  mkdirSync(HEDRON_CACHE, { mode: 0o755 });
  copyFileSync(bridge, join(HEDRON_CACHE, basename(bridge)));
  const TMPDIR = join(folder, "server");
  mkdirSync(TMPDIR);
  chmodSync(TMPDIR, 0o1777);
  const DISTCC_CMDLIST = join(folder, "compilers");
  writeFileSync(DISTCC_CMDLIST, `${compilers.join("\n")}\n`);

  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const args = ["--daemon", "--no-detach", "--log-stderr", "--log-level=info", "--jobs=1"];
  const place = ["--listen=127.0.0.1", "--allow=127.0.0.1", `--port=${port}`];
  const env = { PATH: process.env.PATH, HEDRON_CACHE, TMPDIR, DISTCC_CMDLIST };
  const server = spawn("distccd", [...args, ...place], { ...nobody, env, detached: true });
  onTestFinished(() => void process.kill(-server.pid));
  await new Promise((resolve, reject) => {
    server.stderr.on("data", (text) => text.includes("daemon started") && resolve());
    server.on("exit", (status) => reject(new Error(`distccd ended with status ${status}`)));
  });
  return { HEDRON_CACHE, DISTCC_HOSTS: `127.0.0.1:${port}`, DISTCC_DIR: folder, DISTCC_BACKOFF_PERIOD: "0" };
}

test.runIf(canServe)("options and the tuning file reach the server, or the command says why it compiles locally", () =>
  inFolder({ "mixed.c": readFileSync(testProgram("profile/mixed.c"), "utf8") }, async ({ folder, hedron, run }) => {
    const farm = await startServer(folder);
    const objectOf = async (words, env) => {
      const { status, stderr } = await run(words[0], [...words.slice(1), "-O3", "-c", "mixed.c", "-o", "a.o"], { env });
      expect(status, stderr).toBe(0);
      return { object: readFileSync(join(folder, "a.o")).toString("base64"), stderr };
    };
    const expectSame = async (words, options, fallback = "0") => {
      const env = { HEDRON_OPTIONS: options };
      const remote = await objectOf(["distcc", ...words], { ...farm, ...env, DISTCC_FALLBACK: fallback });
      expect(remote.object === (await objectOf(words, env)).object).toBe(true);
      return remote;
    };
    expect((await hedron(["profile", "mixed.c", "--", "-O3"])).status).toBe(0);
    const builds = [
      await expectSame([command], ""),
      await expectSame([command], "-polly-parallel"),
      await expectSame([command, "-hedron-tuning=hedron-tuning.json"], ""),
    ];
    expect(new Set(builds.map(({ object }) => object)).size).toBe(3);

    const dependencies = await run("distcc", [command, "-O3", "-MMD", "-c", "mixed.c"], { env: farm });
    expect(dependencies.status).toBe(0);
    expect(readFileSync(join(folder, "mixed.d"), "utf8")).not.toContain(farm.HEDRON_CACHE);

    const flags = await hedron(["flags"], { env: { ...farm, HEDRON_OPTIONS: "-polly-parallel" } });
    const stock = await expectSame([compilers[1], flags.stdout.trim()], "-polly-parallel");
    expect(stock.object === builds[1].object).toBe(true);

    const { stderr } = await expectSame([command], "-polly-export", "1");
    expect(stderr).toContain("compiled locally, since -polly-export uses files of this machine");
  }),
);
