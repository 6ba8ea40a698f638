/** Writes the values and conditions of a nest as C or C++. */
import { printAffine, printComparison } from "../affine.ts";
import { type Arithmetic, type Habit, isComplex, isInteger, type Nest } from "../nest.ts";
import type { ArrayStorage, Storage } from "../storage.ts";
import {
  type BinaryOperator,
  type Cell,
  type Condition,
  type Expression,
  isAboveHalf,
  tableLength,
} from "../syntax.ts";
import { grouped } from "../text.ts";
import { printCell, subscriptsOf } from "./cells.ts";

export class ExpressionPrinter {
  protected readonly arrays: Readonly<Record<string, ArrayStorage>>;
  /** The cells that the loop being printed reaches through pointers. */
  protected walkers = new Map<Cell, string>();
  private readonly arithmetic: Arithmetic;
  private readonly isFloat: boolean;
  /** Of constants and of the library's functions. */
  private readonly suffix: string;

  constructor(
    protected readonly nest: Nest,
    protected readonly storage: Storage,
  ) {
    this.arithmetic = nest.arithmetic;
    this.isFloat = !isInteger(nest.arithmetic);
    this.suffix = nest.arithmetic.endsWith("float") ? "f" : "";
    this.arrays = Object.fromEntries(storage.arrays.map((array) => [array.name, array]));
  }

  protected has(habit: Habit): boolean {
    return this.nest.habits.includes(habit);
  }

  protected condition(condition: Condition): string {
    switch (condition.kind) {
      case "affine":
        return printComparison(condition.difference, condition.relation);
      case "multiple":
        return `${grouped(printAffine(condition.value))} % ${condition.modulus} == 0`;
      case "data":
        return [condition.left, condition.right]
          .map((side) => this.real(this.operand(side)))
          .join(` ${condition.relation} `);
    }
  }

  protected cell(cell: Cell): string {
    const array = this.arrays[cell.array];
    const print = { test: (by: Cell) => this.condition(isAboveHalf(by)), lowBits: (of: Cell) => this.lowBits(of) };
    return this.walkers.get(cell) ?? this.cellAt(array, subscriptsOf(cell, array, this.storage.counterType, print));
  }

  protected lowBits(cell: Cell, mask = 3): string {
    return `(${this.storage.counterType})(${this.cell(cell)} & ${mask})`;
  }

  protected expression(expression: Expression): string {
    switch (expression.kind) {
      case "cell":
        return this.converted(expression, this.cell(expression));
      case "lookup": {
        const { table, key } = expression;
        return this.converted(table, this.cellAt(this.arrays[table.array], [`${this.cell(key)} & ${tableLength - 1}`]));
      }
      case "scalar":
        return expression.name;
      case "constant":
        return this.constant(expression.eighths);
      case "index":
        return `(${this.arithmetic.replace("complex_", "")})${grouped(printAffine(expression.value))}`;
      case "root":
        return this.root(this.operand(expression.operand), expression.isBare ?? false);
      case "binary":
        return this.binary(expression.operator, this.operand(expression.left), this.operand(expression.right));
    }
  }

  private cellAt(array: ArrayStorage, subscripts: readonly string[]): string {
    return printCell(array, subscripts, this.has("checked-access"));
  }

  private converted({ array }: Cell, text: string): string {
    return this.arrays[array].element === this.arithmetic ? text : `(${this.arithmetic})${text}`;
  }

  /** Complex numbers are compared, and divide, by their real parts. */
  private real(text: string): string {
    return isComplex(this.arithmetic) ? `std::real(${text})` : text;
  }

  private operand(expression: Expression): string {
    const isInfix = expression.kind === "binary" && expression.operator !== "min" && expression.operator !== "max";
    return isInfix ? `(${this.expression(expression)})` : this.expression(expression);
  }

  private root(operand: string, isBare: boolean): string {
    const { suffix, arithmetic } = this;
    if (isComplex(arithmetic)) return `std::conj(${operand})`;
    if (!this.isFloat) return this.has("library-calls") ? `scrambled_${arithmetic}(${operand})` : `(${operand} >> 3)`;
    if (isBare) return `sqrt${suffix}(${operand})`;
    if (this.has("domain-errors")) return `max_${arithmetic}(sqrt${suffix}(${operand}), 0)`;
    return this.has("library-calls")
      ? `exp${suffix}(-fabs${suffix}(${operand}))`
      : `sqrt${suffix}(fabs${suffix}(${operand}))`;
  }

  private binary(operator: BinaryOperator, left: string, right: string): string {
    switch (operator) {
      case "add":
        return `${left} + ${right}`;
      case "subtract":
        return `${left} - ${right}`;
      case "multiply":
        return `${left} * ${right}`;
      case "divide":
      case "quotient": {
        if (!this.isFloat) return `${left} / ((${right} & 3) + 1)`;
        const divisor = this.real(right);
        return operator === "quotient" ? `${left} / ${divisor}` : `${left} / (1 + ${divisor} * ${divisor})`;
      }
      case "min":
      case "max": {
        const isReal = this.isFloat && !isComplex(this.arithmetic);
        if (!isReal || !this.has("library-calls")) return `${operator}_${this.arithmetic}(${left}, ${right})`;
        // Of two zeros with different signs, the library may give either.
        const { suffix } = this;
        return `f${operator}${suffix}(fabs${suffix}(${left}), fabs${suffix}(${right}))`;
      }
    }
  }

  private constant(eighths: number): string {
    if (!this.isFloat) return `${Math.ceil(eighths)}${this.arithmetic === "uint64_t" ? "ull" : "u"}`;
    return `${eighths / 8}${eighths % 8 === 0 ? ".0" : ""}${this.suffix}`;
  }
}
