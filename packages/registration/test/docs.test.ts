/** The tables in the manual come from those in the code. `npx vitest run registration/test/docs -u` rewrites them. */
import { readFileSync } from "node:fs";
import { PassBuilder } from "@hedron/pass-manager";
import { expect, test } from "vitest";
import { inCheckout } from "../../../test/support/paths.ts";
import { hedronPlugin, optionTable, parseOptions } from "../src/index.ts";

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |\n`;
  return [header, header.map(() => "---"), ...rows].map(line).join("");
}

async function expectTables(page: string, tables: Record<string, string>) {
  const path = inCheckout(`docs/${page}`);
  let text = readFileSync(path, "utf8");
  for (const [name, contents] of Object.entries(tables)) {
    const section = new RegExp(`(<!-- generated: ${name} -->\n)(\\|.*\n)*`);
    expect(text).toMatch(section);
    text = text.replace(section, (_, marker) => marker + contents);
  }
  await expect(text).toMatchFileSnapshot(path);
}

test("docs/options.md lists every option", async () => {
  const entries = Object.entries(optionTable).map(([name, { kind, initial, description }]) => ({
    syntax: `\`-${name}${kind.placeholder && `=${kind.placeholder}`}\``,
    initial: initial === true ? "on" : initial === false ? "off" : String(initial ?? ""),
    description,
  }));
  const rows = (pattern: RegExp) =>
    entries
      .filter(({ syntax, description }) => pattern.test(syntax) && !description.startsWith("No effect"))
      .map(({ syntax, initial, description }) => [syntax, initial, description]);
  const idle = entries.filter(({ description }) => description.startsWith("No effect"));
  await expectTables("options.md", {
    hedron: table(["Option", "Default", "Effect"], rows(/^`-hedron/)),
    polly: table(["Option", "Default", "Effect"], rows(/^`-polly/)),
    idle: table(
      ["Option", "Why it has no effect"],
      idle.map(({ syntax, description }) => [syntax, description.replace(/^No effect: (.*)\.$/, "$1")]),
    ),
  });
});

test("docs/passes.md lists every pass and analysis", async () => {
  const { levels } = new PassBuilder().use(hedronPlugin(parseOptions([]).options));
  const row = ({ name, parameters, description }) => [
    `\`${parameters ? `${name}<${parameters}>` : name}\``,
    description,
  ];
  const passesOf = (name: string) =>
    [...(levels.find(({ level }) => level.name === name)?.passes.values() ?? [])].map(row);
  const analyses = levels.flatMap(({ level, analyses }) =>
    [...analyses.values()]
      .filter(({ name }) => /^(polly|hedron)/.test(name))
      .map((each) => row(each).toSpliced(1, 0, level.name)),
  );
  await expectTables("passes.md", {
    function: table(["Pass", "Effect"], passesOf("function")),
    scop: table(["Pass", "Effect"], passesOf("scop")),
    analyses: table(["Analysis", "Level", "Result"], analyses),
  });
});
