import fc from "fast-check";
import { expect, test } from "vitest";
import { sampling } from "../../../test/support/environment.ts";
import { bytesOf, textOf } from "../src/byte-text.ts";

test("any bytes come back from their text, and UTF-8 reads as itself", () => {
  const property = fc.property(fc.uint8Array(), fc.string({ unit: "binary" }), (noise, text) => {
    const bytes = Buffer.concat([noise, Buffer.from(text), noise]);
    expect(bytesOf(textOf(bytes))).toEqual(bytes);
    expect(textOf(Buffer.from(text))).toBe(text);
  });
  fc.assert(property, sampling(500));
});
