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

function canLink(library: string, header: string, symbol: string): boolean {
  const input = `#include <${header}>\nint main(void) { return !${symbol}; }`;
  const args = ["-x", "c", "-", `-l${library}`, "-o", "/dev/null"];
  return spawnSync(requireTool(findToolchain(), "clang"), args, { input }).status === 0;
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

/** What the tests of build systems and of link-time optimization run. */
function missingBuildTools(): string[] {
  const toolchain = findToolchain();
  const programs = ["make", "cmake", "ccache", "git"].filter((name) => spawnSync(name, ["--version"]).status !== 0);
  return [...programs, ...(findTool(toolchain, "ld.lld") ? [] : [packageOf("ld.lld", toolchain.version)])];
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
  if (process.argv.includes("--build-tools")) await ensure(() => [...missingBuildTools(), ...missingTestLibraries()]);
  return 0;
});
