import { readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { expect, test } from "vitest";
import { loadWithCodeCache } from "../src/server/code-cache.ts";
import { Folder } from "./hosts.ts";

// Each start must be like that of a new process, which has not seen the source.
setFlagsFromString("--no-compilation-cache");

/** Runs the bundle, and tells whether that wrote the cache anew. */
function start(folder: Folder) {
  const path = join(folder.path, "bundle.cjs");
  const identity = () => statSync(`${path}.cache`, { throwIfNoEntry: false })?.ino;
  const before = identity();
  const { exports, saveCode } = loadWithCodeCache(path, createRequire(path));
  const answer = exports.answer();
  saveCode();
  return { answer, saved: identity() !== before };
}

const bundleOf = (answer: number) => `module.exports = { answer: () => ${answer} };`;

/** Starts until the cache is final, and returns how often it was written. */
function settle(folder: Folder): number {
  return Array.from({ length: 8 }, () => start(folder)).filter(({ saved }) => saved).length;
}

test("the first starts save the code, which is not used for another source of the same length", () => {
  const folder = new Folder({ "bundle.cjs": bundleOf(1) });
  expect(settle(folder)).toBe(6);
  expect(start(folder)).toEqual({ answer: 1, saved: false });
  folder.write("bundle.cjs", bundleOf(2));
  utimesSync(join(folder.path, "bundle.cjs"), 1, 1);
  expect(start(folder)).toEqual({ answer: 2, saved: true });
});

test("a damaged cache is replaced", () => {
  const folder = new Folder({ "bundle.cjs": bundleOf(3) });
  settle(folder);
  const path = join(folder.path, "bundle.cjs.cache");
  const bytes = readFileSync(path);
  writeFileSync(path, bytes.fill(255, bytes.length - 64));
  expect(start(folder)).toEqual({ answer: 3, saved: true });
});

test("characters outside ASCII keep their meaning", () => {
  const folder = new Folder({
    "bundle.cjs": 'const größe = "⌊𝑥⌋"; // ≥\nmodule.exports = { answer: () => größe.replace(/⌊/, "é") };',
  });
  expect(start(folder).answer).toBe("é𝑥⌋");
});
