import { Affine, type Atom, gcd, type Variable } from "@hedron/polyhedra";
import { affineFormula, type Formula, isCounter } from "@hedron/scop";

/** coefficient · Π factors, with the factors sorted by key. */
export interface Monomial {
  readonly coefficient: bigint;
  readonly factors: readonly Atom[];
}

/** Whether the atom depends on a counter. */
export function varies(atom: Atom): boolean {
  return atom.kind === "variable" ? isCounter(atom.name) : atom.numerator.variables().some(isCounter);
}

export function factorsKey({ factors }: Monomial): string {
  return factors.map(({ key }) => key).join("*");
}

function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** a / b, if that is a monomial. */
function monomialQuotient(a: Monomial, b: Monomial): Monomial | undefined {
  if (a.coefficient % b.coefficient !== 0n) return undefined;
  const factors = [...a.factors];
  for (const { key } of b.factors) {
    const index = factors.findIndex((factor) => factor.key === key);
    if (index < 0) return undefined;
    factors.splice(index, 1);
  }
  return { coefficient: a.coefficient / b.coefficient, factors };
}

/** An immutable integer polynomial in variables and floor divisions. Terms of higher degree come first. */
export class Polynomial {
  static readonly zero: Polynomial = new Polynomial([]);

  private cachedKey: string | undefined = undefined;

  private constructor(readonly terms: readonly Monomial[]) {}

  static of(terms: readonly Monomial[]): Polynomial {
    const merged = new Map<string, Monomial>();
    for (const term of terms) {
      const key = factorsKey(term);
      merged.set(key, { factors: term.factors, coefficient: term.coefficient + (merged.get(key)?.coefficient ?? 0n) });
    }
    const entries = [...merged].filter(([, { coefficient }]) => coefficient !== 0n);
    entries.sort(([keyA, a], [keyB, b]) => b.factors.length - a.factors.length || compareText(keyA, keyB));
    return new Polynomial(entries.map(([, term]) => term));
  }

  static constant(value: bigint | number): Polynomial {
    return Polynomial.of([{ coefficient: BigInt(value), factors: [] }]);
  }

  static variable(name: Variable): Polynomial {
    return Polynomial.from(Affine.variable(name));
  }

  static from({ terms, constant }: Affine): Polynomial {
    const linear = terms.map(({ atom, coefficient }) => ({ coefficient, factors: [atom] }));
    return Polynomial.of([...linear, { coefficient: constant, factors: [] }]);
  }

  get key(): string {
    this.cachedKey ??= this.terms.map((term) => `${term.coefficient}*${factorsKey(term)}`).join("+");
    return this.cachedKey;
  }

  get degree(): number {
    return this.terms[0]?.factors.length ?? 0;
  }

  get constantTerm(): bigint {
    const last = this.terms.at(-1);
    return last?.factors.length === 0 ? last.coefficient : 0n;
  }

  get asConstant(): bigint | undefined {
    return this.degree === 0 ? this.constantTerm : undefined;
  }

  get asAffine(): Affine | undefined {
    if (this.degree > 1) return undefined;
    const linear = this.terms.flatMap(({ coefficient, factors }) => factors.map((atom) => ({ atom, coefficient })));
    return Affine.ofTerms(linear, this.constantTerm);
  }

  /** Whether it depends on a counter. */
  get varies(): boolean {
    return this.terms.some(({ factors }) => factors.some(varies));
  }

  /** Whether it is affine for each fixed value of the parameters. */
  get isLinearInCounters(): boolean {
    return this.terms.every(({ factors }) => factors.filter(varies).length <= 1);
  }

  /** The greatest common divisor of all coefficients; 0 for zero. */
  get content(): bigint {
    return this.terms.reduce((content, { coefficient }) => gcd(content, coefficient), 0n);
  }

  variables(): Variable[] {
    const atoms = this.terms.flatMap(({ factors }) => factors);
    return [...new Set(atoms.flatMap((atom) => Affine.ofAtom(atom).variables()))];
  }

  plus(other: Polynomial): Polynomial {
    return Polynomial.of([...this.terms, ...other.terms]);
  }

  minus(other: Polynomial): Polynomial {
    return this.plus(other.scaled(-1n));
  }

  shifted(constant: bigint): Polynomial {
    return this.plus(Polynomial.constant(constant));
  }

  scaled(factor: bigint): Polynomial {
    return this.mapCoefficients((coefficient) => coefficient * factor);
  }

  mapCoefficients(change: (coefficient: bigint) => bigint): Polynomial {
    const terms = this.terms.map(({ coefficient, factors }) => ({ coefficient: change(coefficient), factors }));
    return new Polynomial(terms.filter(({ coefficient }) => coefficient !== 0n));
  }

  times(other: Polynomial): Polynomial {
    const product = (a: Monomial, b: Monomial): Monomial => ({
      coefficient: a.coefficient * b.coefficient,
      factors: [...a.factors, ...b.factors].sort((x, y) => compareText(x.key, y.key)),
    });
    return Polynomial.of(this.terms.flatMap((a) => other.terms.map((b) => product(a, b))));
  }

  filter(keep: (term: Monomial) => boolean): Polynomial {
    return new Polynomial(this.terms.filter(keep));
  }

  substitute(values: ReadonlyMap<Variable, Affine>): Polynomial {
    const replaced = this.terms.map(({ coefficient, factors }) =>
      factors.reduce(
        (product, atom) => product.times(Polynomial.from(Affine.ofAtom(atom).substitute(values))),
        Polynomial.constant(coefficient),
      ),
    );
    return Polynomial.of(replaced.flatMap(({ terms }) => terms));
  }

  /**
   * Long division with an affine quotient: this = quotient · divisor + remainder, where no term of the remainder is an
   * affine multiple of the divisor's leading term. Dividing i·n + i + j by n + 1 gives i and leaves j.
   */
  dividedBy(divisor: Polynomial): { quotient: Affine; remainder: Polynomial } {
    let quotient = Affine.zero;
    let remainder: Polynomial = this;
    for (;;) {
      const multiples = remainder.terms.map((term) => monomialQuotient(term, divisor.terms[0]));
      const next = multiples.find((multiple) => multiple && multiple.factors.length <= 1);
      if (!next) return { quotient, remainder };
      quotient = quotient.plus(next.factors.length === 0 ? next.coefficient : termOf(next));
      remainder = remainder.minus(Polynomial.of([next]).times(divisor));
    }
  }

  /** this / divisor, if that is affine. */
  affineRatio(divisor: Polynomial): Affine | undefined {
    const { quotient, remainder } = this.dividedBy(divisor);
    return remainder.terms.length === 0 ? quotient : undefined;
  }

  toFormula(): Formula {
    const linear = this.filter(({ factors }) => factors.length <= 1).asAffine ?? Affine.zero;
    const products = this.terms
      .filter(({ factors }) => factors.length > 1)
      .map(
        (term): Formula => ({
          kind: "product",
          operands: [termOf(term), ...term.factors.slice(1).map(Affine.ofAtom)].map(affineFormula),
        }),
      );
    const operands =
      products.length > 0 && linear.equals(Affine.zero) ? products : [...products, affineFormula(linear)];
    return operands.length === 1 ? operands[0] : { kind: "sum", operands };
  }
}

/** The coefficient times the first factor. */
function termOf({ coefficient, factors }: Monomial): Affine {
  return Affine.ofAtom(factors[0]).times(coefficient);
}
