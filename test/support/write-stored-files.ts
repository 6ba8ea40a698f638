/** `tsx test/support/write-stored-files.ts CLONE` stores the files that the Hedron of that built checkout writes. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Choice, type Entry, entryOf, type Sighting } from "@hedron/registration/tuning";
import type { JscopDocument } from "@hedron/scop";
import { type StoredBuild, storedBuilds, storedFolder, storedSource } from "./stored-files.ts";

const clone = resolve(process.argv[2]);
const release = execFileSync("git", ["-C", clone, "rev-parse", "--short=7", "HEAD"], { encoding: "utf8" }).trim();
const { saveEntries }: typeof import("../../packages/cli/src/tune/store.ts") = await import(
  join(clone, "packages/cli/src/tune/store.ts")
);

/** Among the moves of `hedron tune`. Each gives another schedule than the default. */
const winners: Readonly<Record<string, Choice>> = {
  product: { registerTileScale: 0.5 },
  skipping: { cacheTileScale: 0.5 },
  mixed: { tileSize: 32 },
  scaled: { alternative: 1 },
  weighted: { tileSize: 64 },
};

/** What a user might change in an export. The other nests keep the scheduler's own schedule. */
const edits: Readonly<Record<string, (statement: JscopDocument["statements"][number]) => void>> = {
  product: (statement) => {
    statement.schedule = statement.schedule.replace(/(?<=\] -> )\[.*\] \}$/, "[floor(i2/16), i0, i2, i1] }");
  },
  mixed: (statement) => {
    statement.schedule = statement.schedule.replace(/(?<=\] -> )\[.*\] \}$/, "[floor(i0/8), -i1, i0] }");
  },
  weighted: ({ accesses }) => {
    for (const access of accesses) access.relation = access.relation.replace(/\[i1( - 1)?\] \}$/, "[i0$1] }");
  },
};

function store(llvm: number, build: StoredBuild): void {
  const cwd = storedFolder(release, llvm, build);
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  copyFileSync(storedSource(build.source), join(cwd, build.source));
  const compile = (...options: string[]): void => {
    const command = [join(clone, "packages/cli/bin/hedron.js"), build.driver, ...build.flags, "-c", build.source];
    const env = { ...process.env, HEDRON_LLVM: `${llvm}`, HEDRON_OPTIONS: "-hedron-strict" };
    execFileSync(process.execPath, [...command, "-o", "/dev/null", ...options], { cwd, env, stdio: "pipe" });
  };
  const sightings = (...options: string[]): Sighting[] => {
    compile("-hedron-tuning-log=log", ...options);
    const lines = readFileSync(join(cwd, "log"), "utf8").trim().split("\n");
    rmSync(join(cwd, "log"));
    return lines.map((line): Sighting => JSON.parse(line));
  };

  const tuning = join(cwd, "hedron-tuning.json");
  const untuned = sightings();
  const candidate = ({ entry, caches }: Sighting): Entry => {
    return { ...entry, choice: { ...winners[entry.function.replace(/_$/, "")], caches } };
  };
  saveEntries(tuning, untuned.map(candidate));
  const tuned = sightings(`-hedron-tuning=${tuning}`);
  for (const [at, { tree, entry }] of tuned.entries()) {
    assert(tree && !isDeepStrictEqual(tree, untuned[at].tree), `tuning changes nothing in ${entry.function}`);
  }
  saveEntries(tuning, tuned.map(entryOf));

  compile("-polly-export");
  rmSync(join(cwd, build.source));
  for (const name of readdirSync(cwd)) {
    const edit = edits[name.split("_")[0]];
    if (edit === undefined) continue;
    const document: JscopDocument = JSON.parse(readFileSync(join(cwd, name), "utf8"));
    const before = JSON.stringify(document);
    document.statements.forEach(edit);
    assert.notEqual(JSON.stringify(document), before, `the edit changes nothing in ${name}`);
    writeFileSync(join(cwd, name), `${JSON.stringify(document, null, 3)}\n`);
  }
}

for (const llvm of [19, 22]) for (const build of storedBuilds) store(llvm, build);
