import { abs, floorDiv, gcd, minusOne, widen } from "./integers.ts";

/** An integer unknown. Counters and parameters differ only in how they are used. */
export type Variable = string;

/** Values for variables. */
export type Point = ReadonlyMap<Variable, bigint>;

export interface VariableAtom {
  readonly kind: "variable";
  readonly name: Variable;
  readonly key: string;
}

/** ⌊numerator / denominator⌋, with denominator ≥ 2. */
export interface FloorAtom {
  readonly kind: "floor";
  readonly numerator: Affine;
  readonly denominator: bigint;
  readonly key: string;
}

/** What a coefficient multiplies. Two atoms are the same exactly if their keys are. */
export type Atom = VariableAtom | FloorAtom;

export interface Term {
  readonly atom: Atom;
  readonly coefficient: bigint;
}

/** An expression or an integer. */
export type Operand = Affine | bigint | number;

/** Each variable is made once. Its name is then one string, and comparing it needs no look at the characters. */
const variables = new Map<Variable, Affine>();

/**
 * An immutable quasi-affine expression: a constant plus integer multiples of variables and of floor divisions.
 * Terms are sorted by the keys of their atoms, and no coefficient is zero.
 *
 * Most of a compile is over before V8 optimizes anything, so the busiest methods use plain loops and no closures.
 */
export class Affine {
  static readonly zero: Affine = new Affine([], 0n);

  declare readonly terms: readonly Term[];
  declare readonly constant: bigint;
  declare private cachedKey: string | undefined;

  private constructor(terms: readonly Term[], constant: bigint) {
    this.terms = terms;
    this.constant = constant;
    this.cachedKey = undefined;
  }

  static constant(value: bigint | number): Affine {
    return new Affine(Affine.zero.terms, widen(value));
  }

  static variable(name: Variable): Affine {
    let variable = variables.get(name);
    if (variable === undefined) {
      const [key] = Object.keys({ [name]: true }); // V8 keeps one copy of each property name.
      variable = Affine.ofAtom({ kind: "variable", name: key, key });
      variables.set(key, variable);
    }
    return variable;
  }

  static ofAtom(atom: Atom): Affine {
    return new Affine([{ atom, coefficient: 1n }], 0n);
  }

  /** The sum of `constant` and of terms, which may repeat atoms and come in any order. */
  static ofTerms(terms: readonly Term[], constant = 0n): Affine {
    const merged: Term[] = [];
    for (const term of terms.toSorted(byAtom)) {
      const last = merged[merged.length - 1];
      if (last?.atom.key !== term.atom.key) merged.push(term);
      else merged[merged.length - 1] = { atom: term.atom, coefficient: last.coefficient + term.coefficient };
    }
    return new Affine(
      merged.filter((term) => term.coefficient !== 0n),
      constant,
    );
  }

  static from(operand: Operand): Affine {
    return typeof operand === "object" ? operand : Affine.constant(operand);
  }

  static sum(operands: readonly Operand[]): Affine {
    return operands.reduce<Affine>((total, operand) => total.plus(operand), Affine.zero);
  }

  get isConstant(): boolean {
    return this.terms.length === 0;
  }

  get hasFloors(): boolean {
    const { terms } = this;
    for (let i = 0; i < terms.length; i++) if (terms[i].atom.kind === "floor") return true;
    return false;
  }

  /** Equal exactly for structurally equal expressions. */
  get key(): string {
    if (this.cachedKey === undefined) {
      let key = "";
      for (let i = 0; i < this.terms.length; i++) {
        const { atom, coefficient } = this.terms[i];
        key += `${digitsOf(coefficient)}·${atom.key}·`;
      }
      this.cachedKey = key + digitsOf(this.constant);
    }
    return this.cachedKey;
  }

  plus(operand: Operand): Affine {
    if (typeof operand !== "object") return new Affine(this.terms, this.constant + widen(operand));
    return this.plusMultiple(operand, 1n);
  }

  minus(operand: Operand): Affine {
    if (typeof operand !== "object") return new Affine(this.terms, this.constant - widen(operand));
    return this.plusMultiple(operand, minusOne);
  }

  /** this + factor · other. */
  plusMultiple(other: Affine, factor: bigint): Affine {
    if (factor === 0n) return this;
    const isUnit = factor === 1n;
    const constant = this.constant + (isUnit ? other.constant : other.constant * factor);
    const own = this.terms;
    const added = other.terms;
    if (added.length === 0) return new Affine(own, constant);
    if (own.length === 0 && isUnit) return new Affine(added, constant);
    const terms: Term[] = [];
    let next = 0;
    for (let i = 0; i < added.length; i++) {
      const term = added[i];
      const { atom } = term;
      const { key } = atom;
      const scaled = isUnit ? term.coefficient : term.coefficient * factor;
      while (next < own.length && own[next].atom.key < key) terms.push(own[next++]);
      if (next < own.length && own[next].atom.key === key) {
        const coefficient = own[next++].coefficient + scaled;
        if (coefficient !== 0n) terms.push({ atom, coefficient });
      } else {
        terms.push(isUnit ? term : { atom, coefficient: scaled });
      }
    }
    while (next < own.length) terms.push(own[next++]);
    return new Affine(terms, constant);
  }

  times(factor: bigint | number): Affine {
    return Affine.zero.plusMultiple(this, widen(factor));
  }

  negated(): Affine {
    return Affine.zero.plusMultiple(this, minusOne);
  }

  /** The greatest common divisor of the coefficients; 0 for a constant. */
  content(): bigint {
    let content = 0n;
    for (let i = 0; i < this.terms.length; i++) {
      const { coefficient } = this.terms[i];
      if (coefficient === 1n || coefficient === minusOne) return 1n;
      content = gcd(content, coefficient);
    }
    return content;
  }

  /**
   * ⌊this / divisor⌋ for a positive divisor d. Multiples of d move out of the floor, which leaves coefficients in
   * [-d/2, d/2], the first of them positive, and a constant in [0, d): ⌊(n - 1)/32⌋ is ⌊(n + 31)/32⌋ - 1.
   */
  floorDiv(divisor: bigint | number): Affine {
    const d = widen(divisor);
    if (d <= 0n) throw new RangeError(`the divisor must be positive, but is ${d}`);
    if (d === 1n) return this;
    const whole: Term[] = [];
    const rest: Term[] = [];
    for (const { atom, coefficient } of this.terms) {
      let remainder = coefficient % d;
      if (2n * abs(remainder) > d) remainder += remainder > 0n ? -d : d;
      if (remainder !== coefficient) whole.push({ atom, coefficient: (coefficient - remainder) / d });
      if (remainder !== 0n) rest.push({ atom, coefficient: remainder });
    }
    const quotient = floorDiv(this.constant, d);
    const outside = new Affine(whole, quotient);
    return rest.length === 0 ? outside : outside.plus(new Affine(rest, this.constant - quotient * d).reducedFloor(d));
  }

  /** ⌊this / d⌋ where no multiple of d is left to move out. */
  private reducedFloor(d: bigint): Affine {
    const common = gcd(this.content(), d);
    if (common > 1n) return this.floorDiv(common).floorDiv(d / common);
    const { atom, coefficient } = this.terms[0];
    // ⌊x/d⌋ = -⌈-x/d⌉
    if (coefficient < 0n) return this.negated().ceilDiv(d).negated();
    // ⌊(⌊x/a⌋ + c)/d⌋ = ⌊(x + ac)/(ad)⌋
    if (this.terms.length === 1 && atom.kind === "floor" && coefficient === 1n) {
      return atom.numerator.plus(atom.denominator * this.constant).floorDiv(atom.denominator * d);
    }
    return Affine.ofAtom({ kind: "floor", numerator: this, denominator: d, key: `⌊${this.key}/${d}⌋` });
  }

  /** ⌈this / divisor⌉ for a positive divisor. */
  ceilDiv(divisor: bigint | number): Affine {
    return this.plus(widen(divisor) - 1n).floorDiv(divisor);
  }

  /** The remainder in [0, divisor), for a positive divisor. */
  mod(divisor: bigint | number): Affine {
    return this.plusMultiple(this.floorDiv(divisor), -widen(divisor));
  }

  /** Replaces variables, all at once. */
  substitute(replacements: ReadonlyMap<Variable, Affine>): Affine {
    return this.replaceAtoms((atom) => (atom.kind === "variable" ? replacements.get(atom.name) : undefined));
  }

  /**
   * Replaces the atoms for which `replace` gives an expression. A floor is offered whole first; if it stays,
   * the atoms of its numerator are offered. Returns this very object if nothing is replaced.
   */
  replaceAtoms(replace: (atom: Atom) => Affine | undefined): Affine {
    const { terms } = this;
    let kept: Term[] | undefined;
    let replaced = Affine.zero;
    for (let i = 0; i < terms.length; i++) {
      const term = terms[i];
      const { atom } = term;
      let value = replace(atom);
      if (value === undefined && atom.kind === "floor") {
        const numerator = atom.numerator.replaceAtoms(replace);
        if (numerator !== atom.numerator) value = numerator.floorDiv(atom.denominator);
      }
      if (value === undefined) {
        kept?.push(term);
      } else {
        kept ??= terms.slice(0, i);
        replaced = replaced.plusMultiple(value, term.coefficient);
      }
    }
    return kept === undefined ? this : replaced.plusMultiple(new Affine(kept, this.constant), 1n);
  }

  rename(newName: (name: Variable) => Variable): Affine {
    return this.replaceAtoms((atom) => {
      if (atom.kind === "floor") return undefined;
      const name = newName(atom.name);
      return name === atom.name ? undefined : Affine.variable(name);
    });
  }

  /** The coefficient of a variable outside floors, or of the atom with this key. */
  coefficient(name: Variable): bigint {
    const { terms } = this;
    for (let i = 0; i < terms.length; i++) if (terms[i].atom.key === name) return terms[i].coefficient;
    return 0n;
  }

  /** This expression without the term of a variable outside floors, or of the atom with this key. */
  without(name: Variable): Affine {
    return new Affine(
      this.terms.filter((term) => term.atom.key !== name),
      this.constant,
    );
  }

  /** The variables that occur, also inside floors, each once. */
  variables(): Variable[] {
    if (!this.hasFloors) return this.terms.map(({ atom }) => atom.key);
    const names = this.terms.flatMap(({ atom }) => (atom.kind === "floor" ? atom.numerator.variables() : atom.name));
    return [...new Set(names)];
  }

  /** Whether the variable occurs, also inside floors. */
  mentions(name: Variable): boolean {
    const { terms } = this;
    for (let i = 0; i < terms.length; i++) {
      const { atom } = terms[i];
      if (atom.kind === "floor" ? atom.numerator.mentions(name) : atom.name === name) return true;
    }
    return false;
  }

  evaluate(values: Point): bigint {
    let total = this.constant;
    for (const { atom, coefficient } of this.terms) {
      const value =
        atom.kind === "floor" ? floorDiv(atom.numerator.evaluate(values), atom.denominator) : values.get(atom.key);
      if (value === undefined) throw new RangeError(`no value for the variable ${atom.key}`);
      total += coefficient * value;
    }
    return total;
  }

  /** Structural equality. Different spellings with floors can still be the same function. */
  equals(other: Affine): boolean {
    return this === other || (this.constant === other.constant && this.key === other.key);
  }

  /** In isl's notation, such as `2i - floor((n + 1)/4) + 3`. */
  toString(): string {
    const summands = this.terms.map(({ atom, coefficient }) => ({
      value: coefficient,
      text: termText(atom, coefficient),
    }));
    if (this.constant !== 0n || this.isConstant) summands.push({ value: this.constant, text: `${abs(this.constant)}` });
    const ordered = [...summands.filter(({ value }) => value >= 0n), ...summands.filter(({ value }) => value < 0n)];
    const text = ordered.map(({ value, text }) => `${value < 0n ? " - " : " + "}${text}`).join("");
    return (ordered[0].value < 0n ? "-" : "") + text.slice(3);
  }
}

function digitsOf(value: bigint): string {
  return value === 1n ? "1" : value === 0n ? "0" : value === minusOne ? "-1" : `${value}`;
}

function byAtom(a: Term, b: Term): number {
  return a.atom.key < b.atom.key ? -1 : a.atom.key > b.atom.key ? 1 : 0;
}

/** The text of a term without its sign. */
function termText(atom: Atom, coefficient: bigint): string {
  const factor = abs(coefficient) === 1n ? "" : `${abs(coefficient)}`;
  if (atom.kind === "variable") return factor + (factor === "" || /^[A-Za-z_]/.test(atom.name) ? "" : "*") + atom.name;
  const { numerator, denominator } = atom;
  const dividend = numerator.terms.length === 1 && numerator.constant === 0n ? `${numerator}` : `(${numerator})`;
  return `${factor}${factor === "" ? "" : "*"}floor(${dividend}/${denominator})`;
}
