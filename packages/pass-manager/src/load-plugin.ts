import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "./pass-builder.ts";

/** A variable, so that a bundler leaves the TypeScript loader out of programs that never need it. */
const typeScriptLoader = "tsx/esm/api";

async function importFile(url: string): Promise<{ default?: Partial<Plugin> & { default?: Partial<Plugin> } }> {
  if (!/\.[cm]?ts$/.test(url)) return import(url);
  const { tsImport }: typeof import("tsx/esm/api") = await import(typeScriptLoader);
  return tsImport(url, import.meta.url);
}

/** Loads a JavaScript or TypeScript module whose default export is a `Plugin`. Its name defaults to the file's. */
export async function loadPlugin(path: string): Promise<Plugin> {
  const failure = (reason: string, cause?: unknown): Error =>
    new Error(`cannot load plugin '${path}': ${reason}`, { cause });
  if (!existsSync(path)) throw failure("there is no such file");
  if (!/\.[cm]?[jt]s$/.test(path)) throw failure("it is not a JavaScript or TypeScript module");
  const exports = await importFile(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw failure(error instanceof Error ? error.message : String(error), error);
  });
  // Outside a package of type "module", TypeScript becomes CommonJS, whose exports arrive as the default.
  const plugin = exports.default?.default ?? exports.default;
  if (typeof plugin?.register !== "function") throw failure("its default export has no 'register(builder)' method");
  return { name: plugin.name ?? basename(path), register: plugin.register.bind(plugin) };
}
