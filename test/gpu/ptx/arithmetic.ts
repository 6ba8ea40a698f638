/** The instructions that compute one value from others, as C expressions. Types have their names from PTX. */
import { bitsOf, Rejection } from "./parse.ts";

export interface Computation {
  readonly result: string;
  readonly sources: readonly string[];
  readonly expression: (...sources: string[]) => string;
}

/** `type` is the last modifier, and `parts` are the groups of the rule's pattern. */
type Rule = (type: string, parts: readonly string[]) => Computation;

const isFloat = (type: string): boolean => type[0] === "f";
const doubled = (type: string): string => type[0] + 2 * bitsOf(type);
const builtin = (name: string, type: string): string => `__builtin_${name}${type === "f32" ? "f" : ""}`;

/** The result and the sources have one type, and there are as many sources as `expression` takes. */
function uniform(type: string, expression: Computation["expression"]): Computation {
  return { result: type, sources: Array(expression.length).fill(type), expression };
}

/** The part of a full product that `mul` and `mad` keep. */
function product(type: string, part: string): Computation {
  const shift = part === "hi" ? ` >> ${bitsOf(type)}` : "";
  return {
    result: part === "wide" ? doubled(type) : type,
    sources: [type, type],
    expression: (a, b) => (part === "lo" ? `(u64)${a} * ${b}` : `((${doubled(type)})${a} * ${b}${shift})`),
  };
}

const operators: Readonly<Record<string, string>> = {
  ...{ add: "+", sub: "-", mul: "*", div: "/", and: "&", or: "|", xor: "^" },
  ...{ eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=", lo: "<", ls: "<=", hi: ">", hs: ">=" },
};

const roundings: Readonly<Record<string, string>> = { rni: "rint", rzi: "trunc", rmi: "floor", rpi: "ceil" };

function comparison(type: string, expression: Computation["expression"]): Computation {
  return { result: "pred", sources: [type, type], expression };
}

function conversion(result: string, source: string, expression: Computation["expression"] = (a) => a): Computation {
  return { result, sources: [source], expression };
}

/** Values out of range become the nearest in range. A NaN becomes 0, or the top bit alone if either type is wide. */
function saturated(value: string, type: string, source: string): string {
  const bits = bitsOf(type);
  const [low, end] = type[0] === "s" ? [`-0x1p${bits - 1}`, `0x1p${bits - 1}`] : ["0", `0x1p${bits}`];
  const largest = `~0ull >> ${64 - bits + (type[0] === "s" ? 1 : 0)}`;
  const nan = bits === 64 || source === "f64" ? `1ull << ${bits - 1}` : "0";
  return `({ f64 x = ${value}; x != x ? ${nan} : x >= ${end} ? ${largest} : (${type})(x < ${low} ? ${low} : x); })`;
}

/** In a pattern, `I` stands for an integer type, `B` for an untyped one, and `F` for a floating-point one. */
const rules: Readonly<Record<string, Rule>> = {
  "(add|sub).I": (type, [name]) => uniform(type, (a, b) => `(u64)${a} ${operators[name]} ${b}`),
  "mul.(lo|hi|wide).I": (type, [part]) => product(type, part),
  "mad.(lo|hi|wide).I": (type, [part]) => {
    const { result, expression } = product(type, part);
    return { result, sources: [type, type, result], expression: (a, b, c) => `(u64)${expression(a, b)} + ${c}` };
  },
  // A device does not trap on a division by zero or on one that overflows.
  "(div|rem).I": (type, [name]) =>
    uniform(type, (a, b) => {
      const [usual, byMinusOne] = name === "div" ? [`${a} / ${b}`, `-(u64)${a}`] : [`${a} % ${b}`, "0"];
      return `${b} == 0 ? -1 : ${type[0] === "s" ? `${b} == -1 ? ${byMinusOne} : ` : ""}${usual}`;
    }),
  "neg.I": (type) => uniform(type, (a) => `-(u64)${a}`),
  "abs.I": (type) => uniform(type, (a) => `${a} < 0 ? -(u64)${a} : ${a}`),
  "(min|max).I": (type, [name]) => uniform(type, (a, b) => `${a} ${name === "min" ? "<" : ">"} ${b} ? ${a} : ${b}`),

  "(and|or|xor).(?:B|pred)": (type, [name]) => uniform(type, (a, b) => `${a} ${operators[name]} ${b}`),
  "not.B": (type) => uniform(type, (a) => `~${a}`),
  "not.pred": (type) => uniform(type, (a) => `!${a}`),
  "(shl|shr).(?:B|I)": (type, [name]) => ({
    result: type,
    sources: [type, "u32"],
    expression: (a, by) => {
      if (name === "shr" && type[0] === "s") return `(s64)${a} >> (${by} < 63 ? ${by} : 63)`;
      return `${by} < 64 ? (u64)${a} ${name === "shl" ? "<<" : ">>"} ${by} : 0`;
    },
  }),
  "shf.(l|r).(wrap|clamp).b32": (type, [direction, mode]) =>
    uniform(type, (low, high, count) => {
      const by = mode === "wrap" ? `(${count} & 31)` : `(${count} < 32 ? ${count} : 32)`;
      return `((u64)${high} << 32 | ${low}) ${direction === "l" ? `<< ${by} >> 32` : `>> ${by}`}`;
    }),
  "bfe.I": (type) => ({
    result: type,
    sources: [type, "u32", "u32"],
    expression: (a, start, length) =>
      `extract_field(${a}, ${start}, ${length}, ${bitsOf(type)}, ${+(type[0] === "s")})`,
  }),
  "bfi.B": (type) => ({
    result: type,
    sources: [type, type, "u32", "u32"],
    expression: (...sources) => `insert_field(${sources})`,
  }),
  "prmt.b32": (type) => uniform(type, (a, b, c) => `permute(${a}, ${b}, ${c})`),
  "popc.B": (type) => conversion("u32", type, (a) => `__builtin_popcountll(${a})`),
  "clz.B": (type) => conversion("u32", type, (a) => `(${a} ? __builtin_clzll(${a}) : 64) - ${64 - bitsOf(type)}`),
  "brev.B": (type) => uniform(type, (a) => `__builtin_bitreverse${bitsOf(type)}(${a})`),

  "(add|sub|mul|div).rn.F": (type, [name]) => uniform(type, (a, b) => `${a} ${operators[name]} ${b}`),
  "(?:fma|mad).rn.F": (type) => uniform(type, (a, b, c) => `${builtin("fma", type)}(${a}, ${b}, ${c})`),
  "rcp.rn.F": (type) => uniform(type, (a) => `1 / ${a}`),
  "sqrt.rn.F": (type) => uniform(type, (a) => `${builtin("sqrt", type)}(${a})`),
  "neg.F": (type) => uniform(type, (a) => `-${a}`),
  "abs.F": (type) => uniform(type, (a) => `${builtin("fabs", type)}(${a})`),
  "copysign.F": (type) => uniform(type, (sign, size) => `${builtin("copysign", type)}(${size}, ${sign})`),
  "(min|max).F": (type, [name]) => uniform(type, (a, b) => `${name}_${type}(${a}, ${b})`),

  "setp.(eq|ne|lt|le|gt|ge|lo|ls|hi|hs).(?:B|I)": (type, [name]) =>
    comparison(type, (a, b) => `${a} ${operators[name]} ${b}`),
  "setp.(eq|ne|lt|le|gt|ge)(u?).F": (type, [name, unordered]) =>
    comparison(
      type,
      (a, b) => `__builtin_isunordered(${a}, ${b}) ? ${unordered ? 1 : 0} : ${a} ${operators[name]} ${b}`,
    ),
  "setp.(num|nan).F": (type, [name]) =>
    comparison(type, (a, b) => `${name === "num" ? "!" : ""}__builtin_isunordered(${a}, ${b})`),
  "selp.(?:B|I|F)": (type) => ({
    result: type,
    sources: [type, type, "pred"],
    expression: (a, b, condition) => `${condition} ? ${a} : ${b}`,
  }),

  "mov.(?:B|I|F|pred)": (type) => uniform(type, (a) => a),
  // The stand-in's addresses always name their space.
  "cvta(?:.to)?.(?:global|shared|local).u64": (type) => uniform(type, (a) => a),
  "cvt.(I).I": (type, [result]) => conversion(result, type),
  "cvt.rn.(F).(?:I|f64)": (type, [result]) => conversion(result, type),
  "cvt.f64.f32": (type) => conversion("f64", type),
  "cvt.(r[nzmp]i).(I|F).F": (type, [mode, result]) =>
    conversion(result, type, (a) => {
      const whole = `${builtin(roundings[mode], type)}(${a})`;
      return isFloat(result) ? whole : saturated(whole, result, type);
    }),
};

const types: Readonly<Record<string, string>> = { I: "[su](?:8|16|32|64)", B: "b(?:16|32|64)", F: "f(?:32|64)" };

const patterns = Object.entries(rules).map(([pattern, rule]): [RegExp, Rule] => [
  new RegExp(`^${pattern.replaceAll(".", "\\.").replace(/[IBF]/g, (letter) => types[letter])}$`),
  rule,
]);

export function computationOf(opcode: string, modifiers: readonly string[]): Computation {
  const name = [opcode, ...modifiers].join(".");
  const type = modifiers.at(-1) ?? "";
  for (const [pattern, rule] of patterns) {
    const match = pattern.exec(name);
    if (match) return rule(type, match.slice(1));
  }
  const inexact = modifiers.find((modifier) => ["approx", "ftz", "full"].includes(modifier));
  if (inexact) throw new Rejection(`.${inexact} does not give the results of IEEE 754`);
  if (/^(add|sub|mul)\.f(32|64)$/.test(name))
    throw new Rejection("without .rn, ptxas may fuse this with another operation");
  throw new Rejection(`unknown instruction ${name}`);
}
