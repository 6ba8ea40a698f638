import { describe, expect, test } from "vitest";
import { ModuleStream, parseModule, printModule, verify } from "../src/index.ts";
import { compileFixture, rawFlags, throughOpt } from "./llvm.ts";

describe.each([
  ["constructs.c", ["-O0", "-g"]],
  ["constructs.c", ["-O3", "-g", "-ffast-math", "-fno-discard-value-names"]],
  ["exceptions.cpp", ["-O2", "-g"]],
  ["exceptions.cpp", [...rawFlags, "-fsanitize=address,undefined"]],
  ["exceptions.cpp", ["-O2", "--target=x86_64-pc-windows-msvc"]],
  ["exceptions.cpp", ["-O1", "--target=i686-pc-windows-msvc"]],
  ["exceptions.cpp", ["-O3", "--target=aarch64-linux-gnu", "-march=armv9-a"]],
])("%s %j", (fixture, flags) => {
  test("means the same to LLVM after reading and printing, and then stays as it is", () => {
    const text = compileFixture(fixture, flags);
    const module = parseModule(text);
    verify(module);
    const printed = printModule(module);
    // A block whose address is taken gets a name, which shifts the numbers of the other values.
    const comparable = (ir: string) => throughOpt(ir, text.includes("blockaddress(") ? "strip-nondebug" : "verify");
    expect(comparable(printed)).toBe(comparable(text));
    expect(printModule(parseModule(printed))).toBe(printed);
  });
});

test("streaming writes the same functions", () => {
  const text = compileFixture("exceptions.cpp", ["-O2"]);
  const stream = new ModuleStream(() => text.split("\n"));
  let streamed = "";
  for (const fn of stream.functions()) {
    expect([...stream.module.functions.values()].filter(({ blocks }) => blocks.length > 0)).toEqual([fn]);
    streamed += stream.flush();
  }
  streamed += stream.end();
  const definitions = (ir: string) =>
    throughOpt(ir)
      .replace(/[#!]\d+/g, "N")
      .match(/^define[\s\S]*?^}/gm);
  expect(definitions(streamed)?.length).toBeGreaterThan(3);
  expect(definitions(streamed)).toEqual(definitions(text));
});

test("a byte order mark and CRLF change nothing", () => {
  const text = compileFixture("exceptions.cpp", ["-O2", "-g"]);
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect(printModule(parseModule(windows))).toBe(printModule(parseModule(text)));
});
