/** Writes the module through which the bundles get the data files of the CPUs. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writeAtomically } from "../src/files.ts";
import { checkoutRoot } from "../src/layout.ts";

const folder = join(checkoutRoot, "packages/schedule/src/cpu/machines");

export function listMachines(): void {
  const files = readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .sort();
  const nameOf = (file: string): string => basename(file, ".json").replace(/\W+(\w)/g, (_, next) => next.toUpperCase());
  const text = [
    "// `npm run build` writes this list of the files beside it.",
    ...files.map((file) => `import ${nameOf(file)} from "./${file}" with { type: "json" };`),
    "",
    "export const machineFiles = {",
    ...files.map((file) => `  ${nameOf(file)},`),
    "};",
    "",
  ].join("\n");
  const path = join(folder, "index.ts");
  if (readFileSync(path, "utf8") !== text) writeAtomically(path, text);
}
