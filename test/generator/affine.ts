/** Affine expressions over counters and sizes. */
export interface Affine {
  readonly terms: readonly (readonly [variable: string, coefficient: number])[];
  readonly constant: number;
}

export type Values = Readonly<Record<string, number>>;

/** Reads a sum such as `n - 1 - i` or `2*i + -1`, whose names are single letters. */
export function affine(text: string): Affine {
  const parts = [...text.replace(/\s/g, "").matchAll(/([+-]*)(?:(?:(\d+)\*)?([a-z])|(\d+))/g)];
  return sum(
    parts.map(([, signs, factor = "1", variable, constant]): Affine => {
      const sign = signs.split("-").length % 2 === 0 ? -1 : 1;
      return variable
        ? { terms: [[variable, sign * Number(factor)]], constant: 0 }
        : { terms: [], constant: sign * Number(constant) };
    }),
  );
}

export function variable(name: string): Affine {
  return { terms: [[name, 1]], constant: 0 };
}

export function sum(parts: readonly Affine[]): Affine {
  const coefficients = new Map<string, number>();
  for (const [variable, coefficient] of parts.flatMap(({ terms }) => terms)) {
    coefficients.set(variable, (coefficients.get(variable) ?? 0) + coefficient);
  }
  return {
    terms: [...coefficients].filter(([, coefficient]) => coefficient !== 0),
    constant: parts.reduce((total, { constant }) => total + constant, 0),
  };
}

export function scale({ terms, constant }: Affine, factor: number): Affine {
  return sum([
    { terms: terms.map(([variable, coefficient]) => [variable, coefficient * factor]), constant: constant * factor },
  ]);
}

export function offset({ terms, constant }: Affine, amount: number): Affine {
  return { terms, constant: constant + amount };
}

export function coefficientOf({ terms }: Affine, variable: string): number {
  return terms.find(([name]) => name === variable)?.[1] ?? 0;
}

export function substitute(expression: Affine, variable: string, value: Affine): Affine {
  const coefficient = coefficientOf(expression, variable);
  return sum([expression, scale(affine(variable), -coefficient), scale(value, coefficient)]);
}

export function evaluate({ terms, constant }: Affine, values: Values): number {
  let total = constant;
  for (const [variable, coefficient] of terms) total += coefficient * values[variable];
  return total;
}

export function printAffine({ terms, constant }: Affine): string {
  const parts = terms.map(([variable, c]) => ({
    c,
    text: Math.abs(c) === 1 ? variable : `${Math.abs(c)} * ${variable}`,
  }));
  if (constant !== 0) parts.push({ c: constant, text: String(Math.abs(constant)) });
  const signed = parts
    .sort((a, b) => Math.sign(b.c) - Math.sign(a.c))
    .map(({ c, text }) => `${c < 0 ? "-" : "+"} ${text}`);
  return signed.join(" ").replace(/^\+ /, "") || "0";
}

/** Writes `difference ⋈ 0` without a subtraction, so that it means the same in unsigned arithmetic: `i + 1 < n`. */
export function printComparison(difference: Affine, relation: string): string {
  const positivePart = ({ terms, constant }: Affine): string =>
    printAffine({ terms: terms.filter(([, coefficient]) => coefficient > 0), constant: Math.max(constant, 0) });
  return `${positivePart(difference)} ${relation} ${positivePart(scale(difference, -1))}`;
}
