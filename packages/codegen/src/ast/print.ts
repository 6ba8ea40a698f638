import type { Ast } from "./build.ts";

export function printAst(_ast: Ast): string {
  throw new Error("not implemented");
}
