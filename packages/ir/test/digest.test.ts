import { expect, test } from "vitest";
import { digest } from "../src/index.ts";

test("digests are FNV-1a's published ones", () => {
  expect(["", "a", "foobar"].map(digest)).toEqual(["cbf29ce484222325", "af63dc4c8601ec8c", "85944171f73967e8"]);
});
