import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { expandResponseFiles, responseFileText, splitWords } from "../src/driver/response-files.ts";
import { withScratchFolder } from "../src/files.ts";

test("quotes and backslashes work as in clang", () => {
  expect(splitWords(`\uFEFF-DA="b c"\r\n'd "e'  f\\ g "h\\"i"`)).toEqual(["-DA=b c", 'd "e', "f g", 'h"i']);
});

test("written words read back the same", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a \n\\\"'é@"), minLength: 1 });
  fc.assert(
    fc.property(fc.array(word), (words) => void expect(splitWords(responseFileText(words))).toEqual(words)),
    { seed: 1 },
  );
});

test("files nest; a missing one and a cycle are left to the compiler", () =>
  withScratchFolder(async (folder) => {
    const [outer, inner, missing] = ["outer", "inner", "missing"].map((name) => join(folder, name));
    writeFileSync(outer, `-a @${inner} -d`);
    writeFileSync(inner, `-b @${outer} -c`);
    expect(expandResponseFiles([`@${outer}`, `@${missing}`])).toEqual([
      "-a",
      "-b",
      `@${outer}`,
      "-c",
      "-d",
      `@${missing}`,
    ]);
  }));
