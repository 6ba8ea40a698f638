/** Writes the body of a nest as Fortran. */
import { type Affine, coefficientOf, offset, printAffine, printComparison, scale, sum } from "../affine.ts";
import {
  type Assignment,
  collapsedWith,
  type Expression,
  isRegular,
  type Loop,
  lengthOf,
  ownLeaves,
  roles,
  type Statement,
} from "../syntax.ts";
import { indented } from "../text.ts";
import { cellsOf, counterKind, declarePointer, nameOf, typeOf } from "./arrays.ts";
import { ExpressionPrinter } from "./expressions.ts";

export class StatementPrinter extends ExpressionPrinter {
  /** The lines of a block, indented once. */
  block(body: readonly Statement[]): string[] {
    return indented(body.flatMap((statement) => this.statement(statement)));
  }

  /** The pointers that the rotations need. */
  spares(loops: readonly Loop[]): string[] {
    return loops
      .flatMap((loop) => this.ringOf(loop).slice(0, 1))
      .map((first) => declarePointer(this.arrays[first], "spare"));
  }

  private statement(statement: Statement): string[] {
    switch (statement.kind) {
      case "loop":
        return this.collapsed(statement) ?? this.arrayAssignment([statement]) ?? this.loop(statement);
      case "branch": {
        if (statement.isCheck)
          return [`if (.not. (${this.condition(statement.condition)})) error stop`, ...this.block(statement.body)];
        const otherwise = statement.otherwise.length > 0 ? ["else", ...this.block(statement.otherwise)] : [];
        return [
          `if (${this.condition(statement.condition)}) then`,
          ...this.block(statement.body),
          ...otherwise,
          "end if",
        ];
      }
      case "assignment":
        return [this.assignment(statement)];
    }
  }

  private assignment({ target, value }: Assignment): string {
    return `${target.kind === "cell" ? this.cell(target) : nameOf(target.name)} = ${this.expression(value)}`;
  }

  private loop(loop: Loop): string[] {
    const { body } = loop;
    const isOuter = this.nest.body.includes(loop) && body.some(({ kind }) => kind === "loop");
    const ending = [
      ...this.rotation(loop),
      ...(loop.lagsBy ? [`lag = lag + ${this.lowBits(loop.lagsBy, 1)}`] : []),
      ...(isOuter && this.has("convergence-test") ? ["if (has_converged() /= 0) exit"] : []),
    ];
    const last = body.at(-1);
    const skips =
      this.has("continue") &&
      ending.length === 0 &&
      last?.kind === "branch" &&
      last.otherwise.length === 0 &&
      !last.isCheck;
    const lines = skips
      ? [
          ...this.block(body.slice(0, -1)),
          `    if (.not. (${this.condition(last.condition)})) cycle`,
          ...this.block(last.body),
        ]
      : this.block(body);
    return [
      ...(loop.lagsBy ? ["lag = 0"] : []),
      `do ${this.loopControl(loop)}`,
      ...this.withLocalArray(loop, lines),
      ...indented(ending),
      "end do",
    ];
  }

  private collapsed(outer: Loop): string[] | undefined {
    const inner = collapsedWith(outer);
    if (!inner) return undefined;
    const kind = counterKind(this.storage.counterType);
    const [rows, columns] = [outer, inner].map((loop) => `int(${printAffine(lengthOf(loop))}, ${kind})`);
    const [three, four] = [3, 4].map((value) => this.counterConstant(value));
    const counters = [`flat / ${columns}`, `mod(flat, ${columns})`].map(
      (digit, at) => `${[outer, inner][at].counter} = ${digit} + (${printAffine([outer, inner][at].lower)})`,
    );
    const loop = [
      `do flat = mod(${rows}, ${four}), ${rows} * ${columns} - mod(${columns}, ${three}) - 1`,
      ...indented(counters),
      ...this.block(inner.body),
      "end do",
    ];
    return [`if (${rows} > 0 .and. ${columns} > 0) then`, ...indented(loop), "end if"];
  }

  private loopControl({ counter, lower, upper, step, mostTrips, limit, ragged }: Loop): string {
    const [first, last] = [lower, offset(upper, -1)].map(printAffine);
    if (ragged)
      return `${counter} = ${first}${ragged.start ? ` + ${this.lowBits(ragged.start)}` : ""}, ${last} - ${this.lowBits(ragged.end)}`;
    if (step < 0) return `${counter} = ${last}, ${first}, ${step}`;
    const kind = counterKind(this.storage.counterType);
    const others = [
      ...(mostTrips ? [printAffine(offset(lower, mostTrips - 1))] : []),
      ...(limit ? [this.masked(this.cell(limit), kind)] : []),
    ];
    const end = others.length > 0 ? `min(int(${last}, ${kind}), ${others.join(", ")})` : last;
    return `${counter} = ${first}, ${end}${step === 1 ? "" : `, ${step}`}`;
  }

  /** It hides the argument of that name. */
  private withLocalArray({ local }: Loop, lines: readonly string[]): readonly string[] {
    if (!local || !(local.array in this.arrays)) return lines;
    const { element, name, cellsInCall } = this.arrays[local.array];
    const spare = this.has("automatic-arrays") || this.has("heap-buffers") ? " + merge(1, 0, n > 0)" : "";
    const declaration = `${typeOf(element)} :: ${nameOf(name)}(0:${Math.max(1, ...cellsInCall) - 1}${spare})`;
    return indented([
      "block",
      ...indented([declaration, ...(local.isCleared ? [`${nameOf(name)} = 0`] : [])]),
      ...lines,
      "end block",
    ]);
  }

  private ringOf({ rotated = [] }: Loop): string[] {
    const ring = rotated.filter((array) => array in this.arrays);
    return ring.length < 2 ? [] : ring;
  }

  private rotation(loop: Loop): string[] {
    const ring = this.ringOf(loop).map((array) => cellsOf(this.arrays[array]));
    return ring.length === 0 ? [] : ["spare", ...ring].map((pointer, at) => `${pointer} => ${ring[at] ?? "spare"}`);
  }

  /**
   * Loops around one assignment, as an assignment of sections. It touches the same cells, though it reads all of them
   * before it writes any.
   */
  private arrayAssignment(loops: readonly Loop[]): string[] | undefined {
    const { body, rotated, local, mostTrips, lower, upper } = loops[loops.length - 1];
    if (!loops.every(isRegular)) return undefined;
    const [only, ...others] = body;
    const slides = loops.some(({ counter }) => [lower, upper].some((bound) => coefficientOf(bound, counter) !== 0));
    if (!this.has("block-operations") || !only || others.length > 0 || rotated || local || mostTrips || slides)
      return undefined;
    if (only.kind === "loop") return this.arrayAssignment([...loops, only]);
    if (only.kind !== "assignment") return undefined;
    const [target, ...operands] = ownLeaves(only).map((leaf) => this.sectionOf(leaf, loops));
    if (target?.length !== loops.length || operands.some((own) => !own || (own.length > 0 && `${own}` !== `${target}`)))
      return undefined;
    this.sections = loops;
    const assignment = this.assignment(only);
    this.sections = [];
    // The operands that are no sections exist only if the loops are entered.
    const entered = loops.map((loop) => printComparison(sum([loop.lower, scale(loop.upper, -1)]), "<"));
    return [`if (${entered.join(" .and. ")}) ${assignment}`];
  }

  /** The counters along the dimensions of a section, none for a scalar, and undefined for what is neither. */
  private sectionOf(leaf: Expression, loops: readonly Loop[]): string[] | undefined {
    const countersIn = (value: Affine): string[] =>
      loops.map(({ counter }) => counter).filter((counter) => coefficientOf(value, counter) !== 0);
    if (leaf.kind === "index") return countersIn(leaf.value).length > 0 ? undefined : [];
    if (leaf.kind !== "cell") return [];
    const counters = leaf.subscripts.map(countersIn);
    const isFlattened = this.arrays[leaf.array].layout === "flat" && counters.length > 1;
    if (leaf.folds?.some((fold) => fold && ("by" in fold || fold.kind === "lagging"))) return undefined;
    const isIrregular = counters.some((own, at) => own.length > (isFlattened || leaf.folds?.[at] ? 0 : 1));
    const isRepeated = new Set(counters.flat()).size < counters.flat().length;
    return isIrregular || isRepeated || leaf.array === roles.keys ? undefined : counters.flat();
  }
}
