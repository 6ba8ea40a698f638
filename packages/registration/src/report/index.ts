export * from "./format.ts";
export { sourcePath } from "./source-path.ts";
