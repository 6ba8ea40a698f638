import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cachedFile } from "../src/toolchain/cache.ts";

// Root may write anywhere, and others may not give a folder away, so these two answers are planted.
vi.mock("node:fs", async (original) => {
  const real = await original<typeof fs>();
  return { ...real, accessSync: vi.fn(real.accessSync), lstatSync: vi.fn(real.lstatSync) };
});

let root: string;
let cache: string;
const make = vi.fn(async (draft: string) => fs.writeFileSync(draft, "whole"));
const getFile = () => cachedFile("file", make);
const spareFolder = () => join(root, `hedron-${process.getuid()}`);

beforeEach(() => {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "hedron-test-")));
  cache = join(root, "cache");
  vi.stubEnv("HEDRON_CACHE", cache);
  vi.stubEnv("TMPDIR", root);
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.resetAllMocks();
  fs.rmSync(root, { recursive: true });
});

test("the cache is made private, and refused if others can write to it", async () => {
  await cachedFile("file", async (draft) => {
    fs.writeFileSync(draft, "whole");
    fs.chmodSync(draft, 0o777);
  });
  expect([cache, join(cache, "file")].map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o700, 0o755]);
  fs.chmodSync(cache, 0o777);
  await expect(getFile()).rejects.toThrow("other users can write to it");
});

test("a folder that another user owns, or links to, is not used even if it has the file", async () => {
  await getFile();
  vi.mocked(fs.lstatSync).mockReturnValue({ uid: process.getuid() + 1 });
  await expect(getFile()).rejects.toThrow("it belongs to another user");
});

test("it moves to the temporary folder where the usual one cannot be made", async () => {
  fs.writeFileSync(cache, "");
  vi.stubEnv("HEDRON_CACHE", "");
  vi.stubEnv("XDG_CACHE_HOME", cache);
  expect(dirname(await getFile())).toBe(spareFolder());
});

test("a read-only cache serves what it has, and the rest goes to the temporary folder", async () => {
  const path = await getFile();
  vi.mocked(fs.accessSync).mockImplementation((folder) => {
    if (folder === cache) throw new Error("EROFS: read-only file system, access");
  });
  expect(await getFile()).toBe(path);
  expect(make).toHaveBeenCalledOnce();
  expect(await cachedFile("other", make)).toBe(join(spareFolder(), "other"));
});

test.each([
  ["is empty", (path) => fs.truncateSync(path, 0)],
  ["is cut short", (path) => fs.truncateSync(path, 35)],
  ["has a changed byte", (path) => fs.writeFileSync(path, "W", { flag: "r+" })],
  ["is a folder", (path) => [fs.rmSync(path), fs.mkdirSync(path)]],
])("a file that %s is made again", async (_, damage) => {
  const path = await getFile();
  const whole = fs.readFileSync(path);
  damage(path);
  expect(fs.readFileSync(await getFile())).toEqual(whole);
  expect(make).toHaveBeenCalledTimes(2);
});

test("parallel first uses make a file once", async () => {
  make.mockImplementation(async (draft) => fs.writeFileSync(draft, await sleep(50, "whole")));
  await Promise.all([getFile(), getFile(), getFile()]);
  expect(make).toHaveBeenCalledOnce();
  expect(fs.readdirSync(cache)).toEqual(["file"]);
});

test("a failure leaves nothing behind", async () => {
  make.mockImplementation(async (draft) => {
    fs.writeFileSync(draft, "half");
    throw new Error("no space");
  });
  await expect(getFile()).rejects.toThrow("no space");
  expect(fs.readdirSync(cache)).toEqual([]);
});

test.each([
  ["has ended", () => spawnSync("true").pid, new Date()],
  ["has long been silent, though its number is in use", () => process.pid, new Date(0)],
])("the lock of a process that %s is broken", async (_, owner, touched) => {
  const lock = join(cache, "file.lock");
  fs.mkdirSync(cache, { mode: 0o700 });
  fs.writeFileSync(lock, String(owner()));
  fs.utimesSync(lock, touched, touched);
  expect(fs.readFileSync(await getFile(), "latin1")).toMatch(/^whole/);
  expect(fs.readdirSync(cache)).toEqual(["file"]);
});
