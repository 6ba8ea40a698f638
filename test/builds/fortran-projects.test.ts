import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { toolchain } from "../support/programs.ts";

const files = {
  "sizes.f90": "module sizes\n  integer, parameter :: n = 900\nend module\n",
  "main.f90": "program main\n  use sizes\n  print *, n\nend program\n",
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
    project(solver Fortran)
    find_package(Hedron REQUIRED)
    add_executable(solver sizes.f90 main.f90)
    hedron_optimize(solver)`,
};

test("hedron_optimize warns of a Release build that gives flang no -O, and doctor agrees with it", () =>
  inFolder(files, async ({ hedron, run }) => {
    const settings = [
      `-DCMAKE_Fortran_COMPILER=${requireTool(toolchain, "flang")}`,
      "-DCMAKE_BUILD_TYPE=Release",
      `-DHedron_DIR=${(await hedron(["cmake-dir"])).stdout.trim()}`,
    ];
    const warns = async (...flags) => {
      const { status, stderr } = await run("cmake", ["-B", "build", ...settings, ...flags]);
      expect(status, stderr).toBe(0);
      return /Hedron optimizes no Fortran loop/.test(stderr);
    };
    const byDefault = await warns();
    expect(await warns("-DCMAKE_Fortran_FLAGS_RELEASE=")).toBe(true);
    expect(await warns("-DCMAKE_Fortran_FLAGS_RELEASE=-O3")).toBe(false);
    expect((await hedron(["doctor"])).stdout).toMatch(byDefault ? /warning +CMake .*no -O2 or -O3/ : /ok +CMake .*-O/);
  }));

test("explain names the -I for a module that is not found", () =>
  inFolder(files, async ({ hedron, folder }) => {
    expect((await hedron(["explain", "main.f90"])).stderr).toMatch(/sizes.mod is nowhere below .*-I FOLDER/);
    mkdirSync(join(folder, "build/modules"), { recursive: true });
    await hedron(["fc", "-c", "sizes.f90", "-Jbuild/modules"]);
    expect((await hedron(["explain", "main.f90"])).stderr).toContain("add `-- -Ibuild/modules`");
    for (const flags of [["-Ibuild/modules"], ["-Jbuild/modules"], ["-module-dir", "build/modules"]])
      expect((await hedron(["explain", "main.f90", "--", ...flags])).status).toBe(0);
  }));
