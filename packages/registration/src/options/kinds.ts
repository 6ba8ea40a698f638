/** The kinds of value that an option takes. */
import * as z from "zod/mini";

export interface ValueKind<Value> {
  /** How the manual writes the value, as in `N`; empty for a switch. */
  readonly placeholder: string;
  /** Completes "-name takes …". */
  readonly expected: string;
  readonly schema: z.ZodMiniType<Value, string>;
  /** How a repeated option adds to its earlier value. Without this, the last one wins. */
  append?(earlier: Value, later: Value): Value;
}

function converted<Value>(
  text: z.ZodMiniType<string, string>,
  convert: (text: string) => Value,
): z.ZodMiniType<Value, string> {
  return z.pipe(text, z.transform(convert));
}

const matching = (pattern: RegExp): z.ZodMiniString<string> => z.string().check(z.regex(pattern));
const concatenate = <Item>(earlier: readonly Item[], later: readonly Item[]): Item[] => [...earlier, ...later];

export const onOff: ValueKind<boolean> = {
  placeholder: "",
  expected: "true or false",
  schema: converted(matching(/^(true|false|1|0|)$/i), (text) => !/^(false|0)$/i.test(text)),
};

export const count: ValueKind<number> = {
  placeholder: "N",
  expected: "a whole number, 0 or more",
  schema: converted(matching(/^\d{1,15}$/), Number),
};

export const size: ValueKind<number> = {
  placeholder: "N",
  expected: "a whole number from 1 to 999999",
  schema: converted(matching(/^[1-9]\d{0,5}$/), Number),
};

/** LLVM's notation: perhaps a minus, then digits that are decimal unless `0x`, `0b`, `0o` or `0` precedes them. */
const integerNotation = String.raw`-?(0x[\da-f]+|0b[01]+|0o[0-7]+|\d+)`;

/** Polly takes any integer. One outside of what Hedron can use stands for the nearest that it can. */
function nearestInteger(text: string, least: number, most: number): number {
  const magnitude = Number(text.replace(/^-/, "").replace(/^0(?=[0-7]+$)/, "0o"));
  return Math.min(Math.max(text.startsWith("-") ? -magnitude : magnitude, least), most);
}

export const integer = (least: number, most: number = 2 ** 31 - 1): ValueKind<number> => ({
  placeholder: "N",
  expected: "a whole number",
  schema: converted(matching(new RegExp(`^${integerNotation}$`, "i")), (text) => nearestInteger(text, least, most)),
});

export const integers = (least: number, most: number): ValueKind<readonly number[]> => ({
  placeholder: "N,…",
  expected: "whole numbers, separated by commas",
  schema: converted(matching(new RegExp(`^${integerNotation}(,${integerNotation})*$`, "i")), (list) =>
    list.split(",").map((text) => nearestInteger(text, least, most)),
  ),
  append: concatenate,
});

export const text = (placeholder: string): ValueKind<string> => ({ placeholder, expected: "text", schema: z.string() });

export const paths: ValueKind<readonly string[]> = {
  placeholder: "FILE",
  expected: "a path",
  schema: converted(z.string().check(z.minLength(1)), (path) => [path]),
  append: concatenate,
};

/** Polly takes an empty one too, which names no file. */
export const outputPaths: ValueKind<readonly string[]> = {
  ...paths,
  schema: converted(z.string(), (path) => (path === "" ? [] : [path])),
};

export const patterns: ValueKind<readonly RegExp[]> = {
  placeholder: "REGEX,…",
  expected: "regular expressions, separated by commas",
  schema: converted(z.string().check(z.refine((list) => list.split(",").every(isPattern))), (list) =>
    list.split(",").map(regExpOf),
  ),
  append: concatenate,
};

const characterClasses: Readonly<Record<string, string>> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  blank: " \\t",
  cntrl: "\\0-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};

/** Polly's expressions are POSIX's, whose classes, as in `[[:digit:]_]`, JavaScript would read as their letters. */
function regExpOf(pattern: string): RegExp {
  return new RegExp(pattern.replace(/\[:([a-z]+):\]/g, (written, name: string) => characterClasses[name] ?? written));
}

function isPattern(pattern: string): boolean {
  try {
    return regExpOf(pattern) !== undefined && pattern !== "";
  } catch {
    return false;
  }
}

export const cacheSizes: ValueKind<readonly [number, number, number]> = {
  placeholder: "L1,L2,L3",
  expected: "three sizes in bytes, as in 32K,1M,32M",
  schema: converted(matching(/^[1-9]\d{0,11}[KM]?(,[1-9]\d{0,11}[KM]?){2}$/i), (list) => {
    const [first, second, third] = list.split(",").map(bytesOf);
    return [first, second, third] as const;
  }),
};

function bytesOf(amount: string): number {
  return Number.parseInt(amount, 10) * (/k$/i.test(amount) ? 2 ** 10 : /m$/i.test(amount) ? 2 ** 20 : 1);
}

export function oneOf<const Choice extends string>(...choices: Choice[]): ValueKind<Choice> {
  return { placeholder: choices.join("|"), expected: `one of ${choices.join(", ")}`, schema: z.enum(choices) };
}
