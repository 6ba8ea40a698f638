/** `compile CLANG LIBRARY`, which the stand-in starts: compiles the PTX on standard input, beside the headers. */
import { spawnSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { Rejection } from "./parse.ts";
import { ptxToC } from "./translate.ts";

const [clang, library] = process.argv.slice(2);
const draft = `${library}.${process.pid}`;
const exact = ["-ffp-contract=off", "-fno-strict-aliasing", "-fno-math-errno"];
const native = process.arch === "x64" ? "-march=native" : "-mcpu=native";
const args = ["-O1", native, ...exact, "-w", "-shared", "-fPIC", "-I", dirname(library), "-x", "c", "-", "-lm"];
try {
  const input = ptxToC(readFileSync(0, "utf8"));
  const { status, error } = spawnSync(clang, [...args, "-o", draft], { input, stdio: ["pipe", "ignore", "inherit"] });
  if (status !== 0) throw new Rejection(error?.message ?? "the translation of the PTX does not compile");
  renameSync(draft, library);
} catch (error) {
  if (!(error instanceof Rejection)) throw error;
  process.stderr.write(error.message);
  process.exitCode = 1;
}
