/** Writes the body of a nest as C. */
import { offset, printAffine, printComparison, scale, substitute, sum, variable } from "./affine.ts";
import type { Arithmetic, Habit, Nest } from "./nest.ts";
import { declareArray, grouped, printCell } from "./print-cells.ts";
import type { ArrayStorage, Storage } from "./storage.ts";
import {
  type BinaryOperator,
  type Cell,
  type Condition,
  type Expression,
  type Loop,
  ownLeaves,
  type Statement,
} from "./syntax.ts";

export class StatementPrinter {
  private readonly arithmetic: Arithmetic;
  private readonly isFloat: boolean;
  private readonly arrays: Readonly<Record<string, ArrayStorage>>;
  /** The cells that the loop being printed reaches through pointers. */
  private walkers = new Map<Cell, string>();

  constructor(
    private readonly nest: Nest,
    private readonly storage: Storage,
  ) {
    this.arithmetic = nest.arithmetic;
    this.isFloat = nest.arithmetic === "double" || nest.arithmetic === "float";
    this.arrays = Object.fromEntries(storage.arrays.map((array) => [array.name, array]));
  }

  /** The lines of a block, indented once. */
  block(body: readonly Statement[]): string[] {
    return indented(body.flatMap((statement) => this.statement(statement)));
  }

  private has(habit: Habit): boolean {
    return this.nest.habits.includes(habit);
  }

  private statement(statement: Statement): string[] {
    switch (statement.kind) {
      case "loop":
        return this.blockOperation(statement) ?? this.walkingLoop(statement) ?? this.loop(statement);
      case "branch": {
        const otherwise = statement.otherwise.length > 0 ? ["} else {", ...this.block(statement.otherwise)] : [];
        return [`if (${this.condition(statement.condition)}) {`, ...this.block(statement.body), ...otherwise, "}"];
      }
      case "assignment": {
        const { target, value } = statement;
        if (target.kind === "scalar") return [`${target.name} = ${this.expression(value)};`];
        const [place, text] = [this.cell(target), this.expression(value)];
        return [
          this.has("hints") ? `store_${this.arrays[target.array].element}(&${place}, ${text});` : `${place} = ${text};`,
        ];
      }
    }
  }

  private loop(loop: Loop, advances: readonly string[] = []): string[] {
    const { counter, upper, body } = loop;
    const isOuter = this.nest.body.includes(loop) && body.some(({ kind }) => kind === "loop");
    const ending = [
      ...this.rotation(loop),
      ...(isOuter && this.has("convergence-test") ? ["if (has_converged()) break;"] : []),
    ];
    const last = body.at(-1);
    const skips = this.has("continue") && ending.length === 0 && last?.kind === "branch" && last.otherwise.length === 0;
    const lines = skips
      ? [
          ...this.block(body.slice(0, -1)),
          `    if (!(${this.condition(last.condition)})) continue;`,
          ...this.block(last.body),
        ]
      : this.block(body);
    const header = this.loopHeader(loop).replace(/\b[nmp]\b/g, this.has("sizes-in-memory") ? "sizes->$&" : "$&");
    const isBelow = printComparison(sum([variable(counter), scale(upper, -1)]), "<");
    const hints = this.has("hints") ? [`__builtin_assume(${isBelow});`] : [];
    return [
      `for (${[header, ...advances].join(", ")}) {`,
      ...indented([...hints, ...this.localArray(loop)]),
      ...lines,
      ...indented(ending),
      "}",
    ];
  }

  /** It hides the parameter of that name, and makes clang put lifetime markers in the nest. */
  private localArray({ local }: Loop): string[] {
    if (!local || !(local.array in this.arrays)) return [];
    const { element, name, cellsInCall } = this.arrays[local.array];
    return [`${element} ${name}[${Math.max(1, ...cellsInCall)}]${local.isCleared ? " = {0}" : ""};`];
  }

  private rotation({ rotated = [] }: Loop): string[] {
    const ring = rotated.filter((array) => array in this.arrays);
    if (ring.length < 2) return [];
    const spare = declareArray(this.arrays[ring[0]], "spare", this.storage.counterType);
    return [`${spare} = ${ring[0]};`, ...ring.map((array, at) => `${array} = ${ring[at + 1] ?? "spare"};`)];
  }

  private blockOperation(loop: Loop): string[] | undefined {
    const [only, ...others] = loop.body;
    if (!this.has("block-operations") || only?.kind !== "assignment" || others.length > 0) return undefined;
    const { target, value } = only;
    if (loop.mostTrips || !this.runsAlongRow(target, loop)) return undefined;
    const { element } = this.arrays[target.array];
    const bytes = `${grouped(printAffine(sum([loop.upper, scale(loop.lower, -1)])))} * sizeof(${element})`;
    const start = this.firstAddress(target, loop);
    if (value.kind === "constant") return ifEntered(loop, [`memset(${start}, 0, ${bytes});`]);
    if (!this.runsAlongRow(value, loop) || this.arrays[value.array].element !== element) return undefined;
    return ifEntered(loop, [`memmove(${start}, ${this.firstAddress(value, loop)}, ${bytes});`]);
  }

  private walkingLoop(loop: Loop): string[] | undefined {
    if (!this.has("walking-pointers") || loop.body.some(({ kind }) => kind !== "assignment")) return undefined;
    const cells = [...new Set(loop.body.flatMap(ownLeaves))].filter((leaf) => this.runsAlongRow(leaf, loop));
    if (cells.length === 0) return undefined;
    const starts = cells.map(
      (cell, at) => `${this.arrays[cell.array].element} *walker${at} = ${this.firstAddress(cell, loop)};`,
    );
    this.walkers = new Map(cells.map((cell, at) => [cell, `(*walker${at})`]));
    const lines = this.loop(
      loop,
      cells.map((_, at) => `walker${at}++`),
    );
    this.walkers = new Map();
    return ifEntered(loop, [...starts, ...lines]);
  }

  /** Whether each iteration's cell lies right after the last one's. */
  private runsAlongRow(leaf: Expression, { counter, step, rotated, local }: Loop): leaf is Cell {
    if (
      leaf.kind !== "cell" ||
      leaf.folds ||
      step !== 1 ||
      rotated ||
      local ||
      this.arrays[leaf.array].layout === "fields"
    )
      return false;
    const factors = leaf.subscripts.map(({ terms }) => terms.find(([name]) => name === counter)?.[1] ?? 0);
    return factors.every((factor, at) => factor === (at === factors.length - 1 ? 1 : 0));
  }

  private firstAddress(cell: Cell, { counter, lower }: Loop): string {
    return `&${this.cell({ ...cell, subscripts: cell.subscripts.map((value) => substitute(value, counter, lower)) })}`;
  }

  private loopHeader({ counter, lower, upper, step, mostTrips }: Loop): string {
    const declaration = `${this.storage.counterType} ${counter}`;
    const isSigned = ["int", "long"].includes(this.storage.counterType);
    const advance =
      Math.abs(step) === 1
        ? `${counter}${step > 0 ? "++" : "--"}`
        : `${counter} ${step > 0 ? "+" : "-"}= ${Math.abs(step)}`;
    if (step > 0) {
      const test = isSigned
        ? `${counter} < ${printAffine(upper)}`
        : printComparison(sum([variable(counter), scale(upper, -1)]), "<");
      const inTile = mostTrips ? `${counter} < ${printAffine(offset(lower, mostTrips))} && ` : "";
      return `${declaration} = ${printAffine(lower)}; ${inTile}${test}; ${advance}`;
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

  private cell(cell: Cell): string {
    return this.walkers.get(cell) ?? printCell(cell, this.arrays[cell.array], this.storage.counterType);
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
        if (this.isFloat && this.has("domain-errors")) return `max_${this.arithmetic}(sqrt${suffix}(${operand}), 0)`;
        if (this.has("library-calls"))
          return this.isFloat ? `exp${suffix}(-fabs${suffix}(${operand}))` : `scrambled_${this.arithmetic}(${operand})`;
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
      case "max": {
        if (!this.isFloat || !this.has("library-calls")) return `${operator}_${this.arithmetic}(${left}, ${right})`;
        // Of two zeros with different signs, the library may give either.
        const suffix = this.arithmetic === "float" ? "f" : "";
        return `f${operator}${suffix}(fabs${suffix}(${left}), fabs${suffix}(${right}))`;
      }
    }
  }

  private constant(eighths: number): string {
    const suffix = { double: "", float: "f", uint32_t: "u", uint64_t: "ull" }[this.arithmetic];
    return `${this.isFloat ? (eighths / 8).toFixed(3).replace(/0{1,2}$/, "") : eighths}${suffix}`;
  }
}

/** The addresses of the first iteration exist only if it runs. */
function ifEntered({ lower, upper }: Loop, lines: readonly string[]): string[] {
  return [`if (${printComparison(sum([lower, scale(upper, -1)]), "<")}) {`, ...indented(lines), "}"];
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `    ${line}`);
}
