/** What a user's plugin gets as `@hedron/registration`. */
export type { RuntimeTools } from "@hedron/codegen";
export { scopPass } from "./level.ts";
export { isOption, OptionError, type ParsedOptions, parseOptions } from "./options/parse.ts";
export { type Options, optionTable } from "./options/table.ts";
export { hedronPlugin } from "./plugin.ts";
export type { ScopResult, ScopState, ScopTransform } from "./regions/scop-pass.ts";
export { targetOf } from "./target.ts";
