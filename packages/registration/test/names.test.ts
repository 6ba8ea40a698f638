/** Names from the user's program, and paths as people have them, stay text wherever Hedron writes them. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { quote } from "@hedron/ir";
import { describe, expect, test } from "vitest";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { clangPath, Folder, succeeded } from "./hosts.ts";
import { byColumns, kernelOf, main } from "./programs.ts";

const plain = vectorizerStartIr(kernelOf(byColumns));
const awkward = `../-x "é"\\N]; $(touch run) &amp;\n<b>`;
const names = [awkward, awkward.replace("/", "\\"), "長".repeat(200), `${"長".repeat(200)}!`];
const input = names.reduce(
  (text, name) =>
    text +
    /^define[\s\S]*?^}\n/m
      .exec(plain)?.[0]
      .replace("@kernel", () => `@${quote(name)}`)
      .replaceAll(/%A\b/g, () => `%${quote(awkward)}`),
  plain,
);

describe.each(["opt", "hedronOpt"] as const)("in %s", (host) => {
  function written(passes: string) {
    const folder = new Folder({ "in.ll": input, xdot: '#!/bin/sh\ncat "$1" >> shown\n' });
    const env = { PATH: `${folder.path}:${process.env.PATH}` };
    expect(succeeded(folder[host](passes, ["in.ll"], { env })).stderr).not.toContain("warning");
    return { folder, files: folder.list().filter((name) => name !== "in.ll" && name !== "xdot") };
  }

  test("each function gets a JSCoP file of its own in the folder, which imports", () => {
    const { folder, files } = written("scop(polly-export-jscop)");
    expect(files.map((name) => JSON.parse(folder.read(name)).statements.length)).toEqual([1, 1, 1, 1, 1]);
    const { stderr } = folder[host]("scop(polly-import-jscop,polly-codegen)", ["in.ll", "-pass-remarks=polly"]);
    expect(stderr.match(/imported the schedule/g)).toHaveLength(5);
  });

  test("in a graph, a name stays within its label, and no shell sees the path", () => {
    const { folder, files } = written("polly-scop-viewer");
    expect(files).toEqual(["shown"]);
    const graphs = folder.read("shown");
    expect(graphs).toContain(String.raw`label="Regions of ../-x \"é\"\\N]; $(touch run) &amp;amp; <b>\l";`);
    expect(graphs.replace(/"([^"\\\n]|\\.)*"/g, "")).not.toMatch(/"|touch|長/);
  });
});

test("a source with spaces and accents in its path, CRLF and a byte-order mark is reported and traced by its name", () => {
  const path = 'mes données/"100%s" été.c';
  const folder = new Folder({ "main.c": main });
  mkdirSync(join(folder.path, "mes données"));
  folder.write(path, `\uFEFF${kernelOf(byColumns).trimEnd().replaceAll("\n", "\r\n")}`);
  const options = ["-hedron-trace", "-hedron-report", "-polly-export", "-polly-dump-before"];
  const { stdout } = succeeded(folder.clang(["-g", "-c", path, "-o", "k.o"], { options }));
  expect(JSON.parse(stdout)).toMatchObject({ file: path, line: 2 });
  expect(JSON.parse(folder.read(folder.list().find((name) => name.endsWith(".jscop")) ?? "")).location).toBe(
    `${path}:2-4`,
  );
  succeeded(folder.run(clangPath, ["-w", "-c", '"100%s" été-kernel-before.ll']));
  expect(folder.execute("k.o", "main.c")).toMatchObject({
    stdout: folder.execute(path, "main.c").stdout,
    stderr: `hedron: ${path}:2 new=1 fallback=0\n`,
  });
});
