/** Writes the body of a nest as C or C++. */
import { offset, printAffine, printComparison, scale, substitute, sum, variable } from "../affine.ts";
import { signedType } from "../storage.ts";
import {
  type Cell,
  collapsedWith,
  type Expression,
  isRegular,
  type Loop,
  lengthOf,
  ownLeaves,
  type Statement,
} from "../syntax.ts";
import { grouped, indented } from "../text.ts";
import { classOf, declareArray } from "./cells.ts";
import { ExpressionPrinter } from "./expressions.ts";

export class StatementPrinter extends ExpressionPrinter {
  /** The lines of a block, indented once. */
  block(body: readonly Statement[]): string[] {
    return indented(body.flatMap((statement) => this.statement(statement)));
  }

  private statement(statement: Statement): string[] {
    switch (statement.kind) {
      case "loop":
        return (
          this.collapsed(statement) ??
          this.blockOperation(statement) ??
          this.walkingLoop(statement) ??
          this.loop(statement)
        );
      case "branch": {
        if (statement.isCheck)
          return [
            `if (!(${this.condition(statement.condition)})) __builtin_abort();`,
            "{",
            ...this.block(statement.body),
            "}",
          ];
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
      ...(loop.lagsBy ? [`lag += ${this.lowBits(loop.lagsBy, 1)};`] : []),
      ...(this.placeOfLocal(loop) === "heap" ? [`__builtin_free(${loop.local?.array});`] : []),
      ...(isOuter && this.has("convergence-test") ? ["if (has_converged()) break;"] : []),
    ];
    const last = body.at(-1);
    const isPlain = loop.step === 1 && isRegular(loop) && !loop.mostTrips && advances.length + ending.length === 0;
    const isLambda = this.nest.language === "c++" && this.has("lambdas") && isPlain;
    const skips =
      this.has("continue") &&
      ending.length === 0 &&
      last?.kind === "branch" &&
      last.otherwise.length === 0 &&
      !last.isCheck;
    const lines = skips
      ? [
          ...this.block(body.slice(0, -1)),
          `    if (!(${this.condition(last.condition)})) ${isLambda ? "return" : "continue"};`,
          ...this.block(last.body),
        ]
      : this.block(body);
    const opening = isLambda
      ? `for_range(${printAffine(loop.lower)}, ${printAffine(upper)}, [&](${this.storage.counterType} ${counter}) {`
      : `for (${[this.loopHeader(loop), ...advances].join(", ")}) {`;
    const isBelow = printComparison(sum([variable(counter), scale(upper, -1)]), "<");
    const hints = this.has("hints") ? [`__builtin_assume(${isBelow});`] : [];
    return [
      ...(loop.lagsBy ? ["lag = 0;"] : []),
      opening.replace(/\b[nmp]\b/g, this.has("sizes-in-memory") ? "sizes->$&" : "$&"),
      ...indented([...hints, ...this.localArray(loop)]),
      ...lines,
      ...indented(ending),
      isLambda ? "});" : "}",
    ];
  }

  private collapsed(outer: Loop): string[] | undefined {
    const inner = collapsedWith(outer);
    if (!inner) return undefined;
    const type = signedType[this.storage.counterType];
    const [rows, columns] = [outer, inner].map((loop) => `(${type})${grouped(printAffine(lengthOf(loop)))}`);
    const counters = [outer, inner].map(
      ({ counter, lower }, at) => `${counter} = flat ${"/%"[at]} ${columns} + ${grouped(printAffine(lower))}`,
    );
    return [
      `if (${rows} > 0 && ${columns} > 0)`,
      `for (${type} flat = ${rows} % 4; flat < ${rows} * ${columns} - ${columns} % 3; flat++) {`,
      ...indented([`${this.storage.counterType} ${counters.join(", ")};`]),
      ...this.block(inner.body),
      "}",
    ];
  }

  /** It hides the parameter of that name, and makes clang put lifetime markers in the nest. */
  private localArray(loop: Loop): string[] {
    const [{ local }, place] = [loop, this.placeOfLocal(loop)];
    if (!local || !place) return [];
    const { element, name, cellsInCall } = this.arrays[local.array];
    const cells = Math.max(1, ...cellsInCall);
    if (place === "fixed") return [`${element} ${name}[${cells}]${local.isCleared ? " = {0}" : ""};`];
    const [count, bytes] = [`${cells} + (n > 0)`, `(${cells} + (n > 0)) * sizeof(${element})`];
    return [
      place === "heap"
        ? `${element} *${name} = (${element} *)__builtin_malloc(${bytes});`
        : `${element} ${name}[${count}];`,
      ...(local.isCleared ? [`memset((void *)${name}, 0, ${bytes});`] : []),
    ];
  }

  private placeOfLocal({ local }: Loop): "fixed" | "heap" | "variable-length" | undefined {
    if (!local || !(local.array in this.arrays)) return undefined;
    if (this.has("heap-buffers")) return "heap";
    return this.has("automatic-arrays") && this.nest.language === "c" ? "variable-length" : "fixed";
  }

  private rotation({ rotated = [] }: Loop): string[] {
    const ring = rotated.filter((array) => array in this.arrays);
    if (ring.length < 2) return [];
    if (classOf(this.arrays[ring[0]], this.storage.counterType))
      return ring.slice(1).map((array, at) => `std::swap(${ring[at]}, ${array});`);
    const spare = declareArray(this.arrays[ring[0]], "spare", this.storage.counterType);
    return [`${spare} = ${ring[0]};`, ...ring.map((array, at) => `${array} = ${ring[at + 1] ?? "spare"};`)];
  }

  private blockOperation(loop: Loop): string[] | undefined {
    const [only, ...others] = loop.body;
    if (!this.has("block-operations") || only?.kind !== "assignment" || others.length > 0) return undefined;
    const { target, value } = only;
    if (loop.mostTrips || !isRegular(loop) || !this.runsAlongRow(target, loop)) return undefined;
    const { element } = this.arrays[target.array];
    const bytes = `${grouped(printAffine(sum([loop.upper, scale(loop.lower, -1)])))} * sizeof(${element})`;
    const start = this.firstAddress(target, loop);
    if (value.kind === "constant" && Number.isInteger(value.eighths))
      return ifEntered(loop, [`memset(${start}, 0, ${bytes});`]);
    if (!this.runsAlongRow(value, loop) || this.arrays[value.array].element !== element) return undefined;
    return ifEntered(loop, [`memmove(${start}, ${this.firstAddress(value, loop)}, ${bytes});`]);
  }

  private walkingLoop(loop: Loop): string[] | undefined {
    if (!this.has("walking-pointers") || loop.ragged?.start || loop.body.some(({ kind }) => kind !== "assignment"))
      return undefined;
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

  private loopHeader({ counter, lower, upper, step, mostTrips, limit, ragged }: Loop): string {
    const declaration = `${this.storage.counterType} ${counter}`;
    const isSigned = ["int", "long"].includes(this.storage.counterType);
    const advance =
      Math.abs(step) === 1
        ? `${counter}${step > 0 ? "++" : "--"}`
        : `${counter} ${step > 0 ? "+" : "-"}= ${Math.abs(step)}`;
    if (ragged) {
      const signed = `(${signedType[this.storage.counterType]})`;
      const start = `${printAffine(lower)}${ragged.start ? ` + ${this.lowBits(ragged.start)}` : ""}`;
      const end = `${signed}${grouped(printAffine(upper))} - ${signed}${this.lowBits(ragged.end)}`;
      return `${declaration} = ${start}; ${signed}${counter} < ${end}; ${advance}`;
    }
    if (step > 0) {
      const test = isSigned
        ? `${counter} < ${printAffine(upper)}`
        : printComparison(sum([variable(counter), scale(upper, -1)]), "<");
      const inTile = mostTrips ? `${counter} < ${printAffine(offset(lower, mostTrips))} && ` : "";
      return `${declaration} = ${printAffine(lower)}; ${inTile}${test}${limit ? ` && ${counter} < ${this.cell(limit)}` : ""}; ${advance}`;
    }
    if (!isSigned) return `${declaration} = ${printAffine(upper)}; ${counter}-- > ${printAffine(lower)};`;
    return `${declaration} = ${printAffine(offset(upper, -1))}; ${counter} >= ${printAffine(lower)}; ${advance}`;
  }
}

/** The addresses of the first iteration exist only if it runs. */
function ifEntered({ lower, upper }: Loop, lines: readonly string[]): string[] {
  return [`if (${printComparison(sum([lower, scale(upper, -1)]), "<")}) {`, ...indented(lines), "}"];
}
