/**
 * Exact integer vectors for the solvers. An entry is a `number` whenever it is a safe integer and a `bigint` otherwise,
 * so that a constant near 2^63 slows down one entry and not its row. Each value has one form: `===` and `<` just work.
 */
import { spend } from "../budget.ts";
import { abs, floorDiv, gcd, minusOne } from "../integers.ts";

export type Int = number | bigint;

/** The affine form row[0] + row[1]·x₁ + … + row[n]·xₙ. Rows are shared and never changed once complete. */
export type Row = readonly Int[];

const LARGEST = Number.MAX_SAFE_INTEGER;
/** The sum of two numbers below this is still one of V8's small integers, which it does not allocate. */
const HALF = 2 ** 29;

export function narrow(value: bigint): Int {
  if (value === 1n) return 1;
  if (value === 0n) return 0;
  if (value === minusOne) return -1;
  const rounded = Number(value);
  return rounded <= LARGEST && rounded >= -LARGEST ? rounded : value;
}

/** Avoids -0, which would turn a row of small integers into one of doubles. */
export function negate(a: Int): Int {
  return typeof a === "number" ? 0 - a : -a;
}

export function magnitude(a: Int): Int {
  return a < 0 ? negate(a) : a;
}

export function add(a: Int, b: Int): Int {
  if (typeof a === "number" && typeof b === "number") {
    const sum = a + b;
    if (sum <= LARGEST && sum >= -LARGEST) return sum;
  }
  return narrow(BigInt(a) + BigInt(b));
}

export function multiply(a: Int, b: Int): Int {
  if (a === 0 || b === 0) return 0;
  if (typeof a === "number" && typeof b === "number") {
    const product = a * b;
    if (product <= LARGEST && product >= -LARGEST) return product;
  }
  return narrow(BigInt(a) * BigInt(b));
}

/** ⌊a / b⌋ for b > 0. */
export function quotient(a: Int, b: Int): Int {
  // A quotient of safe integers is never so close to an integer that rounding reaches it.
  if (typeof a === "number" && typeof b === "number") return Math.floor(a / b);
  return narrow(floorDiv(BigInt(a), BigInt(b)));
}

/** a mod b, in [0, b), for b > 0. */
export function remainder(a: Int, b: Int): Int {
  return add(a, negate(multiply(quotient(a, b), b)));
}

export function commonDivisor(first: Int, second: Int): Int {
  if (typeof first !== "number" || typeof second !== "number")
    return narrow(wideDivisor(BigInt(first), BigInt(second)));
  let a = Math.abs(first);
  let b = Math.abs(second);
  while (b !== 0) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/** Euclid's algorithm takes a step for every two bits or so, which on wide operands outweighs a row operation. */
function wideDivisor(a: bigint, b: bigint): bigint {
  spend(1 + ((abs(a) < abs(b) ? a : b).toString(16).length >> 1));
  return gcd(a, b);
}

const blankRows: Row[] = [];

export function zeros(length: number): Int[] {
  blankRows[length] ??= Array.from({ length }, () => 0);
  return blankRows[length].slice();
}

export function unitRow(length: number, column: number): Int[] {
  const row = zeros(length);
  row[column] = 1;
  return row;
}

/** a·x + b·y: the row operation in which the solvers spend their time, and the unit of the budget. */
export function combine(a: Int, x: Row, b: Int, y: Row): Int[] {
  spend(1 + (x.length >> 5));
  const result = x.slice();
  if (a !== 1) for (let i = 0; i < result.length; i++) result[i] = multiply(a, result[i]);
  for (let i = 0; i < y.length; i++) {
    const entry = y[i];
    if (entry === 0) continue;
    const own = result[i];
    if (typeof entry === "number" && typeof own === "number" && typeof b === "number") {
      const product = b * entry;
      if (product < HALF && product > -HALF && own < HALF && own > -HALF) {
        result[i] = own + product;
        continue;
      }
    }
    result[i] = add(own, multiply(b, entry));
  }
  return result;
}

export function negated(row: Row): Int[] {
  const result = row.slice();
  for (let i = 0; i < result.length; i++) if (result[i] !== 0) result[i] = -result[i];
  return result;
}

export function plusConstant(row: Row, constant: Int): Row {
  return row.with(0, add(row[0], constant));
}

/** The inequality that holds at exactly the integer points where `row ≥ 0` fails. */
export function opposite(row: Row): Row {
  const result = negated(row);
  result[0] = add(result[0], -1);
  return result;
}

/** The greatest common divisor of the entries from `start` on. */
export function content(row: Row, start: number): Int {
  let divisor: Int = 0;
  for (let i = row.length - 1; i >= start && divisor !== 1; i--) {
    const entry = row[i];
    if (entry === 0) continue;
    divisor = entry === 1 || entry === -1 ? 1 : commonDivisor(entry, divisor);
  }
  return divisor;
}

/** Divides each entry, rounding down. */
export function divided(row: Row, divisor: Int): Row {
  if (divisor === 1 || divisor === 0) return row;
  spend(1 + (row.length >> 5));
  const result = row.slice();
  for (let i = 0; i < result.length; i++) if (result[i] !== 0) result[i] = quotient(result[i], divisor);
  return result;
}

export function primitive(row: Row): Row {
  return divided(row, content(row, 0));
}

export function dot(x: Row, y: Row): Int {
  let total: Int = 0;
  for (let i = 0; i < x.length; i++) if (x[i] !== 0) total = add(total, multiply(x[i], y[i]));
  return total;
}
