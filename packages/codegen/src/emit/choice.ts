/** Chooses the version for a call: by the planner's decision, which the runtime's `choice.c` may overrule. */
import { addGlobal, arrayType, i8, i32, i64, type Module, type Value, voidType, zeroOf } from "@hedron/ir";
import type { Affine, Atom, Variable } from "@hedron/polyhedra";
import {
  type Decision,
  type Forecast,
  type Formula,
  mostVersions,
  type Selection,
  threadedLoopsOf,
  type Version,
} from "@hedron/scop";
import { addText } from "../guard/messages.ts";
import { callRuntime } from "./runtime.ts";
import { int64, type Writer } from "./writer.ts";

/** These are `choice.h`'s. */
const [siteBytes, lengthCount, costBits, stepsPerOctave, costOfOneCycle] = [128, 3, 12, 32, 512];
const restingWorkOffset = 12;
const ticketBits = { version: 3, exploring: 4, timed: 8 };

/** Evaluates formulas modulo 2⁶⁴, without the tests that exact arithmetic needs. A wrong size costs only time. */
export class RoughSizes {
  constructor(
    private readonly writer: Writer,
    /** Gives an `i64`. */
    private readonly parameter: (name: Variable) => Value,
  ) {}

  formula(formula: Formula): Value {
    if (formula.kind === "affine") return this.affine(formula.value);
    const { kind } = formula;
    const operands = formula.operands.map((operand) => this.formula(operand));
    if (kind === "min" || kind === "max")
      return operands.reduce((a, b) => this.writer.intrinsic(`llvm.s${kind}`, [a, b]));
    const [opcode, start] = kind === "sum" ? (["add", 0] as const) : (["mul", 1] as const);
    return operands.reduce((a, b) => this.writer.binary(opcode, a, b), int64(start));
  }

  isAtLeast(size: Formula, least: number): Value {
    return this.writer.compare("sge", this.formula(size), int64(least));
  }

  private affine({ terms, constant }: Affine): Value {
    const { writer } = this;
    return terms
      .map(({ atom, coefficient }) => writer.binary("mul", this.atom(atom), wrapped(coefficient)))
      .reduce((a, b) => writer.binary("add", b, a), wrapped(constant));
  }

  private atom(atom: Atom): Value {
    if (atom.kind !== "floor") return this.parameter(atom.name);
    const divisor = atom.denominator < 1n << 62n ? atom.denominator : 1n << 62n;
    return this.writer.binary("sdiv", this.affine(atom.numerator), int64(divisor));
  }
}

function wrapped(value: bigint): Value {
  return int64(BigInt.asIntN(64, value));
}

/** The value that the call's forecast gives. Branches that all lead to one value are left out. */
function decided(writer: Writer, sizes: RoughSizes, decision: Decision, wordFor: (of: Forecast) => bigint): Value {
  if (decision.kind === "forecast") return int64(wordFor(decision));
  const [from, below] = [decision.from, decision.below].map((side) => decided(writer, sizes, side, wordFor));
  if (from.kind === "integer" && below.kind === "integer" && from.value === below.value) return from;
  return writer.select(sizes.isAtLeast(decision.size, decision.least), from, below);
}

/** The number of the version that the model prefers. */
export function favouriteFor(writer: Writer, sizes: RoughSizes, { decision }: Selection): Value {
  return decided(writer, sizes, decision, ({ favourite }) => BigInt(favourite));
}

function packed({ favourite, cyclesPerWork }: Forecast, threaded: number): bigint {
  return cyclesPerWork.reduce(
    (word, cycles, version) => {
      const cost = Math.round(Math.log2(cycles) * stepsPerOctave) + costOfOneCycle;
      return word | (BigInt(Math.min(2 ** costBits - 1, Math.max(1, cost))) << BigInt(version * costBits));
    },
    BigInt(favourite + 4 * threaded) << BigInt((mostVersions + 1) * costBits),
  );
}

/** The measured choice of one call site. */
export class MeasuredChoice {
  private readonly site: Value;
  /** Under a trace: the latest sizes of each class. */
  private readonly log: Value | undefined;
  /** A bit for each version that has threads. */
  private readonly threaded: number;

  constructor(
    module: Module,
    private readonly selection: Selection,
    versions: readonly Version[],
    isTraced: boolean,
  ) {
    this.threaded = versions.reduce((bits, { tree }, at) => bits | (threadedLoopsOf(tree).length > 0 ? 2 << at : 0), 0);
    this.site = addChoiceSite(module, "hedron.choice");
    this.log = isTraced ? addChoiceSite(module, "hedron.sizes") : undefined;
  }

  /** The ticket must reach `end` after the loops, whichever have run. */
  begin(writer: Writer, sizes: RoughSizes): { ticket: Value; version: Value; isExploring: () => Value } {
    const { decision } = this.selection;
    const shape = classesOf(sizes, this.selection);
    const forecast = decided(writer, sizes, decision, (each) => packed(each, this.threaded));
    const ticket = callRuntime({ writer }, "choice_begin", i64, [this.site, forecast, ...shape]);
    if (this.log) callRuntime({ writer }, "sizes_note", voidType, [this.site, this.log, ...shape]);
    return {
      ticket,
      version: versionIn(writer, ticket),
      isExploring: () => hasBit(writer, ticket, ticketBits.exploring),
    };
  }

  /** Whether calls with this work have settled on the original loops. */
  isResting(writer: Writer, sizes: RoughSizes): Value {
    const { ir } = writer;
    const resting = Object.assign(ir.load(i32, ir.offset(this.site, restingWorkOffset)), { atomic: "monotonic" });
    return writer.compare("eq", writer.cast("zext", resting, i64), sizes.formula(this.selection.work));
  }

  end(writer: Writer, ticket: Value): void {
    endTimedCall(writer, this.site, ticket);
  }

  report(writer: Writer, lengthText: (length: Formula) => string, versions: readonly string[]): void {
    if (this.log === undefined) return;
    const lists = [this.selection.lengths.slice(0, lengthCount).map(lengthText), versions];
    const texts = lists.map((list) => addText(writer.ir, list.map((text) => `${text}\0`).join("")));
    callRuntime({ writer }, "sizes_report", voidType, [this.site, this.log, ...texts]);
  }
}

/** On lines of its own, the state does not slow the threads that write the program's variables. */
export function addChoiceSite(module: Module, name: string): Value {
  const room = arrayType(i8, siteBytes);
  return addGlobal(module, name, room, { initializer: zeroOf(room), alignment: 64 });
}

/** The work, and the lengths that tell classes of calls apart. */
export function classesOf(sizes: RoughSizes, { work, lengths }: Pick<Selection, "work" | "lengths">): Value[] {
  const classes = Array.from({ length: lengthCount }, (_, at) => (lengths[at] ? sizes.formula(lengths[at]) : int64(1)));
  return [sizes.formula(work), ...classes];
}

export function versionIn(writer: Writer, ticket: Value): Value {
  return writer.binary("and", ticket, int64(ticketBits.version));
}

export function endTimedCall(writer: Writer, site: Value, ticket: Value): void {
  writer.when(hasBit(writer, ticket, ticketBits.timed), () => {
    callRuntime({ writer }, "choice_end", voidType, [site, ticket]);
  });
}

function hasBit(writer: Writer, word: Value, bit: number): Value {
  return writer.compare("ne", writer.binary("and", word, int64(bit)), int64(0));
}
