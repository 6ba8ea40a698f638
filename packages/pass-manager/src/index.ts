export * from "./extension-points.ts";
export * from "./host.ts";
export type { InstrumentationOptions } from "./instrumentation.ts";
export * from "./levels.ts";
export * from "./nearest-name.ts";
export type { Analysis, Level, NestedLevel, Pass, PassContext, Pipeline, Remark } from "./pass.ts";
export * from "./pass-builder.ts";
export * from "./pipeline-text.ts";
export * from "./preserved.ts";
