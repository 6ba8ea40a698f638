export { buildAst } from "./ast/build.ts";
export type { Ast } from "./ast/nodes.ts";
export { printAst } from "./ast/print.ts";
export { type Generated, generate } from "./generate.ts";
export { type GenerateOptions, longEnough } from "./kernel.ts";
export { hasOneResult } from "./repeatability.ts";
export type { RuntimeTools } from "./runtime/compile.ts";
export { Runtime } from "./runtime/runtime.ts";
