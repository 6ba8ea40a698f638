export { buildAst } from "./ast/build.ts";
export type { Ast } from "./ast/nodes.ts";
export { printAst } from "./ast/print.ts";
export { type Generated, generate } from "./generate.ts";
export type { GenerateOptions } from "./kernel.ts";
