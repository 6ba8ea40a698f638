/** Compiles a kernel in clang with the plugin, and judges the result. */
import { parseRemarks } from "@hedron/cli";
import { expect } from "vitest";
import { clangPath, Folder, succeeded } from "./hosts.ts";
import { kernelOf, main } from "./programs.ts";

export const forced = "-polly-process-unprofitable";

export function compile(source: string, options: string[] = [], flags: string[] = [], folder = new Folder()) {
  folder.write("k.c", source);
  const args = ["-Rpass=polly", "-Rpass-missed=polly", "-S", "-emit-llvm", "k.c", ...flags];
  const { stderr } = succeeded(folder.clang(args, { options }));
  const verdicts = parseRemarks(stderr).map(({ line, kind, message }) => `${line} ${kind}: ${message}`);
  return { folder, stderr, verdicts, ir: folder.read("k.ll") };
}

export function expectSameBits(body: string, options: string[] = [], flags: string[] = [], libraries: string[] = []) {
  const result = compile(kernelOf(body), ["-hedron-trace", ...options], flags);
  const { folder } = result;
  folder.write("main.c", main);
  const optimized = folder.execute("k.ll", "main.c", ...libraries);
  expect(optimized.stderr).toMatch(/^hedron: k.c:\d+ new=[1-9]\d* fallback=0$/m);
  expect(optimized.stdout).toBe(folder.execute("k.c", "main.c").stdout);
  return result;
}

export function expectUntouched(source: string, options: string[], reason: string, flags: string[] = []) {
  const { verdicts, folder, stderr } = compile(source, options, flags);
  expect(verdicts).toEqual([expect.stringMatching(`declined: .*${reason}`)]);
  const assembly = ["-O3", "-S", "k.c", "-o", "-", ...flags];
  expect(folder.clang(assembly, { options }).stdout).toBe(folder.run(clangPath, assembly).stdout);
  return stderr;
}

export const scheduleUnder = (body: string, ...options: string[]) => {
  const folder = new Folder({ "k.c": kernelOf(body) });
  const passes = "-hedron-passes=hedron-normalize,print<polly-opt-isl>";
  return succeeded(folder.clang(["-c", "k.c"], { options: [passes, ...options] })).stdout;
};
