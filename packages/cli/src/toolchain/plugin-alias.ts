/**
 * Names for the plugin that tell its settings. clang and flang share no flag that could carry a digest and change
 * nothing, but both take any path to the plugin, and build caches hash that. The bridge reads options from the file
 * whose name is that path with `.options` added.
 */
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { causeOf, UserError } from "../user-error.ts";
import { digest } from "./bridge.ts";
import { cacheEntry } from "./cache.ts";

/**
 * A link to the plugin. `options` is text as in `HEDRON_OPTIONS`. `inherited` is that variable's own: distcc's server does
 * not get it, so there the bridge reads it from the file that ends in `.inherited`.
 */
export function pluginAlias(plugin: string, fingerprint: string, options: string, inherited = ""): Promise<string> {
  const name = `${basename(plugin, ".so")}-${digest([fingerprint, options, inherited])}.so`;
  const isReady = (path: string): boolean =>
    existsSync(path) && realpathSync(path) === realpathSync(plugin) && optionsOfAlias(path) === options;
  return cacheEntry(name, isReady, (path) => {
    if (options !== "") replace(`${path}.options`, (draft) => writeFileSync(draft, options, { mode: 0o644 }));
    if (inherited !== "") replace(`${path}.inherited`, (draft) => writeFileSync(draft, inherited, { mode: 0o644 }));
    replace(path, (draft) => symlinkSync(relative(realpathSync(dirname(path)), realpathSync(plugin)), draft));
  });
}

export function optionsOfAlias(path: string): string {
  return existsSync(`${path}.options`) ? readFileSync(`${path}.options`, "utf8") : "";
}

/** Other compiles may be using the file. */
function replace(path: string, make: (draft: string) => void): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    make(draft);
    renameSync(draft, path);
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${causeOf(error)}`);
  }
}
