/** Hedron takes each option and each value that the Polly of the LLVM under test takes. */
import { spawnSync } from "node:child_process";
import { requireTool } from "@hedron/cli";
import { parseOptions } from "@hedron/registration/options";
import { expect, test } from "vitest";
import { toolchain } from "../support/programs.ts";

const opt = (args) => spawnSync(requireTool(toolchain, "opt"), args, { encoding: "utf8", input: "" });
const samples = {
  switch: ["", "=", "=TRUE", "=False", "=0"],
  int: ["=0", "=-1", "=256", "=0x10", "=017", "=2147483647"],
  uint: ["=0", "=4294967295"],
  text: ["=x"],
};

function pollyWords() {
  const entries = opt(["--help-hidden"]).stdout.split(/^(?= {2}-)/m);
  return entries.flatMap((entry) => {
    const [, name, kind = "switch"] = /^ {2}-(-polly[\w-]*)(?:=<(.*?)>)?/.exec(entry) ?? [];
    const choices = [...entry.matchAll(/^ {4}(=\S+)/gm)].map(([, choice]) => choice);
    return name ? (choices.length > 0 ? choices : (samples[kind] ?? samples.text)).map((value) => name + value) : [];
  });
}

test("every word that Polly takes is taken", () => {
  const words = pollyWords();
  expect(words.length).toBeGreaterThan(500);
  expect(opt([...words, "-disable-output"])).toMatchObject({ status: 0, stderr: "" });
  for (const word of words) expect(() => parseOptions([word]), word).not.toThrow();
});
