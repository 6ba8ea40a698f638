export { isOption, OptionError, type ParsedOptions, parseOptions } from "./options/parse.ts";
export { type Options, optionTable } from "./options/table.ts";
