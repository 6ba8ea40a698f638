import { expect, test } from "vitest";
import { differences, lastNest, safeTraps, withFlagsOf } from "./outputs.ts";

const kindsOf = (expected, actual) => differences(expected, actual).map(({ nest, kind }) => `${nest} ${kind}`);

test("a build may raise fewer flags than the plain one, and no others", () => {
  const plain = "a n=1: 01 raised invalid inexact\nb n=1: 02 raised inexact\n";
  expect(kindsOf(plain, "a n=1: 01 raised inexact\nb n=1: 02 raised\n")).toEqual([]);
  expect(kindsOf(plain, "a n=1: 01 raised inexact\nb n=1: 02 raised invalid\n")).toEqual(["b new flag"]);
});

test("a nest has one fault, and other results count before a flag", () => {
  const plain = "a n=1: 01 raised\na n=2: 02 raised\na n=3: 03 raised\n";
  expect(kindsOf(plain, "a n=1: 01 raised overflow\na n=2: ff raised\na n=3: ff raised\n")).toEqual(["a mismatch"]);
});

test("output that is cut short differs, and names the call that did not end", () => {
  expect(kindsOf("a n=1: 01 raised\nb n=1: 02 raised\n", "a n=1: 01 raised\n")).toEqual(["b mismatch"]);
  expect(lastNest("a n=1: 01 raised\nb n=1:")).toBe("b");
  expect(lastNest("a n=1: 01 raised\n")).toBeUndefined();
});

test("a call traps on what it did not raise", () => {
  const output = "a 1: raised inexact\na 2: raised invalid overflow\nb 1: raised\nc 1: raised division\n";
  expect(safeTraps(output, new Set(["b"]))).toBe("7205");
});

test("flags that another build raises in the same call are excused", () => {
  const excusing = withFlagsOf("a 1: 01 raised inexact\na 2: 02 raised\n", "a 1: 01 raised invalid\na 2: 02 raised\n");
  expect(kindsOf(excusing, "a 1: 01 raised invalid inexact\na 2: 02 raised\n")).toEqual([]);
  expect(kindsOf(excusing, "a 1: 01 raised\na 2: 02 raised invalid\n")).toEqual(["a new flag"]);
});
