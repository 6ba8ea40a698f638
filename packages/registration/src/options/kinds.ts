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
  schema: converted(matching(/^(true|false|1|0)$/i), (text) => /^(true|1)$/i.test(text)),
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

export const lanes: ValueKind<number> = {
  placeholder: "N",
  expected: "a whole number from 1 to 64",
  schema: converted(matching(/^([1-9]|[1-5]\d|6[0-4])$/), Number),
};

export const sizes: ValueKind<readonly number[]> = {
  placeholder: "N,…",
  expected: "whole numbers from 1 to 999999, separated by commas",
  schema: converted(matching(/^[1-9]\d{0,5}(,[1-9]\d{0,5})*$/), (text) => text.split(",").map(Number)),
  append: concatenate,
};

export const text = (placeholder: string): ValueKind<string> => ({ placeholder, expected: "text", schema: z.string() });

export const paths: ValueKind<readonly string[]> = {
  placeholder: "FILE",
  expected: "a path",
  schema: converted(z.string().check(z.minLength(1)), (path) => [path]),
  append: concatenate,
};

export const patterns: ValueKind<readonly RegExp[]> = {
  placeholder: "REGEX,…",
  expected: "regular expressions, separated by commas",
  schema: converted(z.string().check(z.refine((list) => list.split(",").every(isPattern))), (list) =>
    list.split(",").map((pattern) => new RegExp(pattern)),
  ),
  append: concatenate,
};

function isPattern(pattern: string): boolean {
  try {
    return new RegExp(pattern) !== undefined && pattern !== "";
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
