/** Loads a user's plugin into a bundled host: the server or `hedron opt`. */
import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { compileFunction } from "node:vm";
import * as codegen from "@hedron/codegen";
import * as ir from "@hedron/ir";
import * as passManager from "@hedron/pass-manager";
import * as polyhedra from "@hedron/polyhedra";
import * as schedule from "@hedron/schedule";
import * as scop from "@hedron/scop";
import * as detection from "@hedron/scop-detection";
import * as passApi from "./pass-api.ts";
import * as registration from "./shared.ts";

/** A plugin must share these with its host: a second copy would have its own classes and its own budget. */
const sharedPackages = (): Readonly<Record<string, unknown>> => ({
  "@hedron/codegen": codegen,
  "@hedron/ir": ir,
  "@hedron/pass-manager": passManager,
  "@hedron/polyhedra": polyhedra,
  "@hedron/registration": registration,
  "@hedron/schedule": schedule,
  "@hedron/scop": scop,
  "@hedron/scop-detection": detection,
  "hedron-loop-optimizer/pass": passApi,
  "hedron-loop-optimizer/polyhedra": polyhedra,
});

/** The module's default export is the plugin. Its name defaults to the file's. */
export function loadUserPlugin(path: string): passManager.Plugin {
  try {
    if (!existsSync(path)) throw new Error("there is no such file");
    if (!/\.[cm]?[jt]s$/.test(path)) throw new Error("it is not a JavaScript or TypeScript module");
    const { default: plugin } = evaluate(resolve(path));
    if (typeof plugin?.register !== "function") throw new Error("its default export has no method 'register'");
    return { name: plugin.name ?? basename(path), register: plugin.register.bind(plugin) };
  } catch (error) {
    throw new Error(`cannot load the plugin ${path}: ${passManager.messageOf(error)}`);
  }
}

function evaluate(file: string): { default?: passManager.Plugin } {
  const { buildSync }: typeof import("esbuild") = createRequire(realpathSync(process.argv[1]))("esbuild");
  const { outputFiles } = buildSync({
    entryPoints: [file],
    bundle: true,
    format: "cjs",
    platform: "node",
    external: Object.keys(sharedPackages()),
    logLevel: "silent",
    write: false,
  });
  const module = { exports: {} };
  const load = (name: string): unknown => sharedPackages()[name] ?? createRequire(file)(name);
  const scope = { module, exports: module.exports, require: load, __filename: file, __dirname: dirname(file) };
  compileFunction(outputFiles[0].text, Object.keys(scope), { filename: file })(...Object.values(scope));
  return module.exports;
}
