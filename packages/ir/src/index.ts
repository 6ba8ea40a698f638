export * from "./core/attributes.ts";
export * from "./core/data-layout.ts";
export * from "./core/instructions.ts";
export * from "./core/metadata.ts";
export * from "./core/module.ts";
export * from "./core/types.ts";
export * from "./core/values.ts";
export * from "./edit/edits.ts";
