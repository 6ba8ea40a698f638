/** Writes the values and conditions of a nest as Fortran. */
import { type Affine, coefficientOf, offset, printAffine, printComparison, substitute } from "../affine.ts";
import { type Habit, isComplex, isInteger, type Nest } from "../nest.ts";
import type { ArrayStorage, Storage } from "../storage.ts";
import { type Cell, type Condition, type Expression, isAboveHalf, type Loop, tableLength } from "../syntax.ts";
import { flattened, printSubscripts } from "../text.ts";
import { cellsOf, counterKind, kindOf, nameOf } from "./arrays.ts";

type Binary = Extract<Expression, { kind: "binary" }>;

const signs = { add: "+", subtract: "-", multiply: "*", divide: "/", quotient: "/" } as const;

export class ExpressionPrinter {
  protected readonly arrays: Readonly<Record<string, ArrayStorage>>;
  /** The loops that the statement being printed has as array sections. */
  protected sections: readonly Loop[] = [];
  private readonly kind: number;
  private readonly isInteger: boolean;
  private readonly isComplex: boolean;

  constructor(
    protected readonly nest: Nest,
    protected readonly storage: Storage,
  ) {
    this.arrays = Object.fromEntries(storage.arrays.map((array) => [array.name, array]));
    this.kind = kindOf(nest.arithmetic);
    this.isInteger = isInteger(nest.arithmetic);
    this.isComplex = isComplex(nest.arithmetic);
  }

  protected has(habit: Habit): boolean {
    return this.nest.habits.includes(habit);
  }

  protected condition(condition: Condition): string {
    const relation = condition.kind === "multiple" ? "==" : condition.relation.replace("!", "/");
    switch (condition.kind) {
      case "affine":
        return printComparison(condition.difference, relation);
      case "multiple":
        return `mod(${printAffine(condition.value)}, ${this.counterConstant(condition.modulus)}) == 0`;
      case "data":
        return [condition.left, condition.right].map((side) => this.real(this.expression(side))).join(` ${relation} `);
    }
  }

  protected cell(cell: Cell): string {
    const array = this.arrays[cell.array];
    const origin = array.layout === "flat" ? 0 : 1;
    const [zero, one] = [0, 1].map((value) => this.counterConstant(value));
    const texts = printSubscripts(cell, array, origin, (text, fold) => {
      const value = `int(${text}, ${counterKind(this.storage.counterType)})`;
      if (fold.kind === "neighbour") return `merge(${value} + 1, ${value}, ${this.condition(isAboveHalf(fold.by))})`;
      if (fold.kind === "shifted") return `${value} + ${this.lowBits(fold.by)}`;
      if (fold.kind === "lagging") return `${value} - lag`;
      if (fold.kind === "remainder") return `mod(${value}, ${this.counterConstant(fold.modulus)})`;
      if (fold.kind === "clamp") return `max(${zero}, min(${value}, ${fold.size} - 1))`;
      return `modulo(7 * ${value} + 3, max(${fold.size}, ${one}))`;
    }).map((text, at) =>
      cell.folds?.[at] ? text : this.subscript(offset(cell.subscripts[at], array.shifts[at] + origin), array, at),
    );
    const lengths = array.extents.map(({ text }) => text);
    return `${cellsOf(array)}(${array.layout === "flat" ? flattened(texts, lengths) : texts.reverse().join(", ")})`;
  }

  protected lowBits(cell: Cell, mask = 3): string {
    return `iand(int(${this.cell(cell)}, ${counterKind(this.storage.counterType)}), ${this.counterConstant(mask)})`;
  }

  /** Integers keep 15 bits, so that no product overflows. */
  protected masked(text: string, kind: number = this.kind): string {
    return `iand(int(${text}, ${kind}), 32767_${kind})`;
  }

  protected expression(expression: Expression): string {
    switch (expression.kind) {
      case "cell":
        return this.converted(expression, this.cell(expression));
      case "lookup": {
        const table = this.arrays[expression.table.array];
        const position = `iand(int(${this.cell(expression.key)}), ${tableLength - 1})${table.layout === "flat" ? "" : " + 1"}`;
        return this.converted(expression.table, `${cellsOf(table)}(${position})`);
      }
      case "scalar":
        return nameOf(expression.name);
      case "constant": {
        const { eighths } = expression;
        if (this.isInteger) return `${Math.min(Math.ceil(eighths), 32767)}_${this.kind}`;
        return `${eighths / 8}${eighths % 8 === 0 ? ".0" : ""}_${this.kind}`;
      }
      case "index": {
        const value = printAffine(expression.value);
        return this.isInteger ? this.masked(value) : `real(${value}, ${this.kind})`;
      }
      case "root":
        return this.root(this.expression(expression.operand), expression.isBare ?? false);
      case "binary":
        return this.binary(expression);
    }
  }

  protected counterConstant(value: number): string {
    return counterKind(this.storage.counterType) === 4 ? `${value}` : `${value}_8`;
  }

  /** A subscript without a fold: one value, or the triplet of a section. */
  private subscript(value: Affine, { layout, extents, cellsInCall }: ArrayStorage, dimension: number): string {
    const least = layout === "flat" ? 0 : 1;
    const fixedLength = layout === "fixed" ? extents[dimension - 1]?.valueInCall[0] : undefined;
    const greatest = layout === "flat" ? Math.max(...cellsInCall) - 1 : (fixedLength ?? Infinity);
    // flang refuses a constant that is out of bounds, also in a statement that no call reaches.
    const print = (end: Affine): string => {
      const [text, isOutside] = [printAffine(end), end.constant < least || end.constant > greatest];
      return end.terms.length === 0 && isOutside ? `max(${text}, min(n, ${text}))` : text;
    };
    const loop = this.sections.find(({ counter }) => coefficientOf(value, counter) !== 0);
    if (!loop) return print(value);
    const ends = [loop.lower, offset(loop.upper, -1)].map((end) => print(substitute(value, loop.counter, end)));
    const stride = loop.step * coefficientOf(value, loop.counter);
    return [...(loop.step > 0 ? ends : ends.reverse()), ...(stride === 1 ? [] : [stride])].join(":");
  }

  private converted({ array }: Cell, text: string): string {
    if (this.isInteger) return this.masked(text);
    return this.arrays[array].element === this.nest.arithmetic ? text : `real(${text}, ${this.kind})`;
  }

  /** Complex numbers are compared, and divide, by their real parts. */
  private real(text: string): string {
    return this.isComplex ? `real(${text}, ${this.kind})` : text;
  }

  private complex(text: string): string {
    return `cmplx(${text}, kind=${this.kind})`;
  }

  private root(operand: string, isBare: boolean): string {
    if (this.isInteger) return `shiftr(${operand}, 3)`;
    if (this.isComplex) return `conjg(${this.complex(operand)})`;
    if (isBare) return `sqrt(${operand})`;
    return this.has("library-calls") ? `exp(-abs(${operand}))` : `sqrt(abs(${operand}))`;
  }

  private binary({ operator, left, right }: Binary): string {
    if (operator === "min" || operator === "max") {
      const [a, b] = [left, right].map((operand) => this.expression(operand));
      if (!this.isComplex) return `${operator}(${a}, ${b})`;
      return `merge(${this.complex(a)}, ${this.complex(b)}, ${this.real(a)} ${operator === "min" ? "<" : ">"} ${this.real(b)})`;
    }
    // Parentheses bind the compiler's hands, so there are no more than the order needs.
    const [a, b] = [this.operand(left, precedenceOf(operator)), this.operand(right, precedenceOf(operator) + 1)];
    if (signs[operator] !== "/")
      return this.isInteger ? this.masked(`${a} ${signs[operator]} ${b}`) : `${a} ${signs[operator]} ${b}`;
    if (this.isInteger) return `(${a} / (iand(${b}, 3_${this.kind}) + 1))`;
    const divisor = this.real(b);
    return operator === "quotient" ? `${a} / ${divisor}` : `${a} / (1 + ${divisor} * ${divisor})`;
  }

  private operand(expression: Expression, least: number): string {
    const isLoose = !this.isInteger && expression.kind === "binary" && precedenceOf(expression.operator) < least;
    return isLoose ? `(${this.expression(expression)})` : this.expression(expression);
  }
}

function precedenceOf(operator: Binary["operator"]): number {
  return { add: 1, subtract: 1, multiply: 2, divide: 2, quotient: 2, min: 3, max: 3 }[operator];
}
