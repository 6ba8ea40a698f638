/** Some versions of CMake know no optimization flag for flang, so their Release builds give Hedron nothing to do. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../files.ts";
import { capture } from "../processes.ts";
import { UserError } from "../user-error.ts";
import { findTool, type Toolchain } from "./discovery.ts";

const project = `cmake_minimum_required(VERSION 3.10)
project(probe Fortran)
message(STATUS "release flags: \${CMAKE_Fortran_FLAGS_RELEASE}")
`;

export async function checkCmake(toolchain: Toolchain): Promise<string> {
  const flang = findTool(toolchain, "flang");
  if (flang === undefined) return "not checked without flang";
  const result = await withScratchFolder((folder) => {
    writeFileSync(join(folder, "CMakeLists.txt"), project);
    const settings = [`-DCMAKE_Fortran_COMPILER=${flang}`, "-DCMAKE_Fortran_COMPILER_FORCED=ON"];
    return capture("cmake", ["-S", folder, "-B", join(folder, "build"), ...settings]).catch(() => undefined);
  });
  if (result === undefined) return "not installed";
  const flags = /release flags: ?(.*)/.exec(result.stdout.toString())?.[1];
  if (flags === undefined) throw new UserError(`CMake cannot set up a Fortran project with ${flang}`);
  if (/-O([2-9]|fast)/.test(flags)) return `its Release type gives flang ${flags}`;
  throw new UserError(
    "its Release type gives flang no -O2 or -O3, so no Fortran loop is optimized; configure with -DCMAKE_Fortran_FLAGS_RELEASE=-O3",
  );
}
