/** Arithmetic on `bigint` that the language lacks. */

/** The literal `-1n` is negated, and so allocated, each time it is evaluated. */
export const minusOne = -1n;

const smallIntegers = Array.from({ length: 129 }, (_, index) => BigInt(index - 64));

/** `BigInt(value)`, which is a slow call into V8's runtime, with a table for the usual values. */
export function widen(value: bigint | number): bigint {
  return typeof value === "bigint" ? value : (smallIntegers[value + 64] ?? BigInt(value));
}

export function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

/** The non-negative greatest common divisor; gcd(0, 0) = 0. */
export function gcd(first: bigint, second: bigint): bigint {
  let a = abs(first);
  let b = abs(second);
  while (b !== 0n) {
    const remainder = a % b;
    a = b;
    b = remainder;
  }
  return a;
}

/** The non-negative least common multiple. */
export function lcm(a: bigint, b: bigint): bigint {
  return a === 0n || b === 0n ? 0n : abs((a / gcd(a, b)) * b);
}

/** ⌊a / b⌋, where `/` on `bigint` rounds towards zero. */
export function floorDiv(a: bigint, b: bigint): bigint {
  const quotient = a / b;
  return a < 0n !== b < 0n && quotient * b !== a ? quotient - 1n : quotient;
}

/** ⌈a / b⌉. */
export function ceilDiv(a: bigint, b: bigint): bigint {
  return -floorDiv(-a, b);
}
