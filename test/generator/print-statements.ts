/** Writes the body of a nest as C. */
import { affine, offset, printAffine, printComparison, scale, sum } from "./affine.ts";
import type { Arithmetic } from "./nest.ts";
import type { ArrayStorage, Storage } from "./storage.ts";
import type { BinaryOperator, Cell, Condition, Expression, Loop, Statement } from "./syntax.ts";

export class StatementPrinter {
  private readonly isFloat: boolean;
  private readonly arrays: Readonly<Record<string, ArrayStorage>>;

  constructor(
    private readonly arithmetic: Arithmetic,
    private readonly storage: Storage,
  ) {
    this.isFloat = arithmetic === "double" || arithmetic === "float";
    this.arrays = Object.fromEntries(storage.arrays.map((array) => [array.name, array]));
  }

  /** The lines of a block, indented once. */
  block(body: readonly Statement[]): string[] {
    return body.flatMap((statement) => this.statement(statement)).map((line) => `    ${line}`);
  }

  private statement(statement: Statement): string[] {
    switch (statement.kind) {
      case "loop":
        return [`for (${this.loopHeader(statement)}) {`, ...this.block(statement.body), "}"];
      case "branch": {
        const otherwise = statement.otherwise.length > 0 ? ["} else {", ...this.block(statement.otherwise)] : [];
        return [`if (${this.condition(statement.condition)}) {`, ...this.block(statement.body), ...otherwise, "}"];
      }
      case "assignment": {
        const { target, value } = statement;
        return [`${target.kind === "cell" ? this.cell(target) : target.name} = ${this.expression(value)};`];
      }
    }
  }

  private loopHeader({ counter, lower, upper, step }: Loop): string {
    const declaration = `${this.storage.counterType} ${counter}`;
    const isSigned = ["int", "long"].includes(this.storage.counterType);
    const advance =
      Math.abs(step) === 1
        ? `${counter}${step > 0 ? "++" : "--"}`
        : `${counter} ${step > 0 ? "+" : "-"}= ${Math.abs(step)}`;
    if (step > 0) {
      const test = isSigned
        ? `${counter} < ${printAffine(upper)}`
        : printComparison(sum([affine(counter), scale(upper, -1)]), "<");
      return `${declaration} = ${printAffine(lower)}; ${test}; ${advance}`;
    }
    if (!isSigned) return `${declaration} = ${printAffine(upper)}; ${counter}-- > ${printAffine(lower)};`;
    return `${declaration} = ${printAffine(offset(upper, -1))}; ${counter} >= ${printAffine(lower)}; ${advance}`;
  }

  private condition(condition: Condition): string {
    switch (condition.kind) {
      case "affine":
        return printComparison(condition.difference, condition.relation);
      case "multiple":
        return `${grouped(printAffine(condition.value))} % ${condition.modulus} == 0`;
      case "less":
        return `${this.operand(condition.left)} < ${this.operand(condition.right)}`;
    }
  }

  private cell({ array, subscripts }: Cell): string {
    const { layout, shifts, extents } = this.arrays[array];
    const texts = subscripts.map((subscript, dimension) => printAffine(offset(subscript, shifts[dimension])));
    if (layout !== "flat") return `${array}[${texts.join("][")}]`;
    return `${array}[${texts.reduce((row, column, at) => `${grouped(row)} * ${grouped(extents[at - 1].text)} + ${column}`)}]`;
  }

  private expression(expression: Expression): string {
    switch (expression.kind) {
      case "cell":
        return `${this.arrays[expression.array].element === this.arithmetic ? "" : `(${this.arithmetic})`}${this.cell(expression)}`;
      case "scalar":
        return expression.name;
      case "constant":
        return this.constant(expression.eighths);
      case "index":
        return `(${this.arithmetic})${grouped(printAffine(expression.value))}`;
      case "root": {
        const [operand, suffix] = [this.operand(expression.operand), this.arithmetic === "float" ? "f" : ""];
        return this.isFloat ? `sqrt${suffix}(fabs${suffix}(${operand}))` : `(${operand} >> 3)`;
      }
      case "binary":
        return this.binary(expression.operator, this.operand(expression.left), this.operand(expression.right));
    }
  }

  private operand(expression: Expression): string {
    const isInfix = expression.kind === "binary" && expression.operator !== "min" && expression.operator !== "max";
    return isInfix ? `(${this.expression(expression)})` : this.expression(expression);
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
        // The divisor is kept away from zero.
        return this.isFloat ? `${left} / (1 + ${right} * ${right})` : `${left} / ((${right} & 3) + 1)`;
      case "min":
      case "max":
        return `${operator}_${this.arithmetic}(${left}, ${right})`;
    }
  }

  private constant(eighths: number): string {
    const suffix = { double: "", float: "f", uint32_t: "u", uint64_t: "ull" }[this.arithmetic];
    return `${this.isFloat ? (eighths / 8).toFixed(3).replace(/0{1,2}$/, "") : eighths}${suffix}`;
  }
}

function grouped(text: string): string {
  return text.includes(" ") ? `(${text})` : text;
}
