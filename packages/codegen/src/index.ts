export { buildAst } from "./ast/build.ts";
export { printAst } from "./ast/print.ts";
export { type Generated, type GenerateOptions, generate } from "./generate.ts";
