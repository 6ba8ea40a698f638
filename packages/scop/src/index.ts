export * from "./expression.ts";
export * from "./formula.ts";
export * from "./model.ts";
export * from "./schedule-tree.ts";
export * from "./statement.ts";
export * from "./target.ts";
