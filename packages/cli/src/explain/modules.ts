/** Advice for a Fortran source whose modules flang did not find. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { shortPath } from "../files.ts";

/** As deep as the build folders of CMake and fpm lie. */
const deepest = 4;

export function adviceOnModules(messages: string, directory: string): string {
  const missing = new Set([...messages.matchAll(/'([\w-]+\.mod)' was not found/g)].map(([, name]) => name));
  const lines = [...missing].map((name) => {
    const folder = folderWith(name, directory, deepest);
    return folder === undefined
      ? `\n${name} is nowhere below ${directory}; build the project first, and add \`-- -I FOLDER\` for the folder of its .mod files`
      : `\n${name} is in ${shortPath(folder)}; add \`-- -I${shortPath(folder)}\``;
  });
  return lines.join("");
}

function folderWith(name: string, folder: string, depth: number): string | undefined {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    if (entries.some((entry) => entry.name === name)) return folder;
    const below = entries.filter(
      (entry) => depth > 0 && entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name),
    );
    return below.map((entry) => folderWith(name, join(folder, entry.name), depth - 1)).find(Boolean);
  } catch {
    return undefined;
  }
}
