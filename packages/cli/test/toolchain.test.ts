import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { systemCacheSizes } from "../src/toolchain/cache-sizes.ts";
import { findToolchain, missingPackages, requireTool } from "../src/toolchain/discovery.ts";

let folder: string;

beforeEach(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "hedron-test-")));
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function create(path, text = "") {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

describe("discovery", () => {
  /** Lays out an LLVM as Debian does, and puts only the links to it on the PATH. */
  function install(version, { command = `clang-${version}`, headers = true } = {}) {
    for (const file of ["bin/clang", "bin/opt", `lib/clang/${version}/include/stddef.h`])
      create(`llvm-${version}/${file}`);
    if (headers) create(`llvm-${version}/include/llvm/Passes/PassBuilder.h`);
    mkdirSync(join(folder, "bin"), { recursive: true });
    symlinkSync(join(folder, `llvm-${version}/bin/clang`), join(folder, "bin", command));
    vi.stubEnv("PATH", join(folder, "bin"));
    vi.stubEnv("HEDRON_LLVM", "");
  }

  test("prefers a tested version, and plain clang only if it is one", () => {
    install(14, { command: "clang" });
    for (const version of [23, 22, 19]) install(version);
    expect(findToolchain()).toEqual({ version: 19, prefix: join(folder, "llvm-19") });
    rmSync(join(folder, "bin/clang"));
    install(22, { command: "clang" });
    expect(findToolchain().version).toBe(22);
  });

  test("passes over a version without headers, unless it is asked for", () => {
    install(19, { headers: false });
    install(22);
    expect(findToolchain().version).toBe(22);
    expect(missingPackages(findToolchain("19"))).toEqual(["llvm-19-dev"]);
  });

  test("--llvm wins over HEDRON_LLVM", () => {
    for (const version of [19, 22]) install(version);
    vi.stubEnv("HEDRON_LLVM", "22");
    expect([findToolchain().version, findToolchain("19").version]).toEqual([22, 19]);
  });

  test("names what to install", () => {
    install(19);
    expect(() => findToolchain("22")).toThrow(/\(found: 19\).*apt-get install clang-22 llvm-22 llvm-22-dev$/);
    expect(() => requireTool(findToolchain(), "flang")).toThrow(/apt-get install flang-19$/);
  });

  test("advises a tested version in place of an absent, untested one", () => {
    install(14);
    expect(() => findToolchain("7")).toThrow(/18 to 22 only; .*apt-get install clang-19 llvm-19 llvm-19-dev$/);
    install(22);
    expect(() => findToolchain("7")).toThrow(/^clang 7 is not on the PATH .*18 to 22 only; use --llvm 22$/);
    expect(findToolchain("14").version).toBe(14);
  });
});

test("cache sizes leave out the instruction cache", () => {
  ["1 Data 48K", "1 Instruction 32K", "2 Unified 1280K", "3 Unified 24576K"].forEach((cache, at) => {
    const [level, type, size] = cache.split(" ");
    for (const [name, value] of Object.entries({ level, type, size })) create(`index${at}/${name}`, `${value}\n`);
  });
  expect(systemCacheSizes(folder)).toEqual([49152, 1310720, 25165824]);
  expect(systemCacheSizes(join(folder, "absent"))).toBeUndefined();
});
