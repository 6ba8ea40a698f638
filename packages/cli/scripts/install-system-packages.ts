/**
 * Installs LLVM where it is missing, with `--fortran` flang, with `--openblas` OpenBLAS, and with `--build-tools` what
 * else the tests need.
 * Nothing else in Hedron installs system packages.
 */
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";

import {
  findTool,
  findToolchain,
  installAdvice,
  installedToolchains,
  llvmPackages,
  missingPackages,
  packageOf,
  requestedVersion,
  requireTool,
  testedVersions,
} from "../src/toolchain/discovery.ts";
import { findLibomp } from "../src/toolchain/libomp.ts";
import { runMain, UserError } from "../src/user-error.ts";

/** Without a request, any complete installation of a tested version will do. */
function missingLlvm(): string[] {
  const version = requestedVersion();
  const candidates = installedToolchains().filter((each) =>
    (version === undefined ? testedVersions : [version]).includes(each.version),
  );
  const [leastMissing] = candidates.map(missingPackages).sort((a, b) => a.length - b.length);
  return leastMissing ?? llvmPackages(version ?? testedVersions[0]);
}

function missingFlang(): string[] {
  const toolchain = findToolchain();
  return findTool(toolchain, "flang") ? [] : [packageOf("flang", toolchain.version)];
}

function builds(program: string, flags: readonly string[]): boolean {
  const args = ["-x", "c", "-", ...flags, "-o", "/dev/null"];
  return spawnSync(requireTool(findToolchain(), "clang"), args, { input: program }).status === 0;
}

function canLink(library: string, header: string, symbol: string): boolean {
  return builds(`#include <${header}>\nint main(void) { return !${symbol}; }`, [`-l${library}`]);
}

function missingOpenBlas(): string[] {
  return canLink("openblas", "cblas.h", "cblas_dgemm") ? [] : ["libopenblas-dev"];
}

/** On Debian 12, one package of libomp serves both tested versions of LLVM. */
function missingTestLibraries(): string[] {
  return [
    ...(canLink("isl", "isl/flow.h", "isl_ctx_alloc") ? [] : ["libisl-dev"]),
    ...(findLibomp(requireTool(findToolchain(), "clang")) ? [] : ["libomp5-19"]),
  ];
}

/** Debian's packages, by the program that the tests run. */
const testPrograms = {
  make: "make",
  cmake: "cmake",
  meson: "meson",
  ninja: "ninja-build",
  ccache: "ccache",
  distccd: "distcc",
  git: "git",
  chromium: "chromium",
  "qemu-aarch64": "qemu-user",
};

function missingTestPrograms(): string[] {
  const toolchain = findToolchain();
  const isMissing = (program: string): boolean => spawnSync(program, ["--version"]).status !== 0;
  return [
    ...Object.entries(testPrograms).flatMap(([program, name]) => (isMissing(program) ? [name] : [])),
    ...(findTool(toolchain, "ld.lld") ? [] : [packageOf("ld.lld", toolchain.version)]),
  ];
}

/** What the tests under sanitizers and for AArch64 link with. It takes lld to find out. */
function missingRuntimes(): string[] {
  const program = '#include <stdio.h>\nint main(void) { return puts(""); }';
  const forAarch64 = ["--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld"];
  return [
    ...(builds(program, ["-fsanitize=address"]) ? [] : [`libclang-rt-${findToolchain().version}-dev`]),
    ...(builds(program, forAarch64) ? [] : ["libc6-dev-arm64-cross", "libgcc-12-dev-arm64-cross"]),
  ];
}

async function ensure(missing: () => string[]): Promise<void> {
  const packages = missing();
  if (packages.length === 0) return;
  const list = packages.join(" ");
  const hasApt = spawnSync("apt-get", ["--version"]).status === 0;
  if (!hasApt) throw new UserError(`install your system's counterpart of ${list}; ${installAdvice(packages)}`);
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !(await agrees(`Hedron needs ${list}. Install with sudo apt-get?`))) {
    throw new UserError(`not installed: ${list}; ${installAdvice(packages)}`);
  }
  console.error(`hedron: installing ${list} with apt`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const apt = (...args: string[]): number | null => {
    const [program, ...words] = [...(isRoot ? [] : ["sudo"]), "apt-get", "-q", ...args];
    return spawnSync(program, words, { stdio: "inherit", env }).status;
  };
  // One unreachable source fails the update, though the others may have the packages.
  apt("update");
  if (apt("install", "--yes", "--no-install-recommends", ...packages) !== 0 || missing().length > 0) {
    throw new UserError(`apt could not install ${list}; https://apt.llvm.org has LLVM for releases that lack it`);
  }
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ""), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

await runMain(async () => {
  await ensure(missingLlvm);
  if (process.argv.includes("--fortran")) await ensure(missingFlang);
  if (process.argv.includes("--openblas")) await ensure(missingOpenBlas);
  if (process.argv.includes("--build-tools")) {
    await ensure(() => [...missingTestPrograms(), ...missingTestLibraries()]);
    await ensure(missingRuntimes);
  }
  return 0;
});
