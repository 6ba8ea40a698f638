/**
 * An idle lane computes too, and must raise no floating-point flag or trap. Arithmetic on a quiet NaN raises none and
 * gives one again, so it is enough that one operand is NaN there and none is a signalling NaN. Comparisons and
 * conversions to or from integers do raise on NaN, and get zeros.
 *
 * Scalar code under a condition is treated as one lane, since LLVM may compute it ahead of the branch or vectorize it.
 */
import { type FloatPredicate, integerConstant, scalarType, type Value, zeroOf } from "@hedron/ir";
import type { Affine } from "@hedron/polyhedra";
import type { Frame } from "./frame.ts";
import { upTo } from "./lanes.ts";
import { anyLane, both, ensures, everyLane, type Mask, type MaskUnion, maskValue, wanting } from "./masks.ts";
import { bitsTypeOf, concealed, opaqueZero } from "./opaque.ts";
import { truthOf } from "./writer.ts";
import { quietComparison } from "./x86.ts";

export interface Operand {
  readonly value: Value;
  /** The lanes in which the original computes with it too, if those are more than the operation's. */
  readonly usedIn?: MaskUnion;
  /** It is a constant or a result of arithmetic, and so no signalling NaN. */
  readonly isQuiet: boolean;
  /** For an addend whose NaN silences the product: conditions each of which makes it a quiet NaN wherever it fails. */
  readonly silencesUnless?: readonly Affine[];
}

/** One of the conditions of a mask: the key of an affine one, or a value. */
type Condition = string | Value;

type Computation = (operands: readonly Value[]) => Value;

export class IdleLanes {
  /** For a value, conditions each of which makes it a quiet NaN wherever it fails. */
  private readonly nanUnless = new Map<Value, ReadonlySet<Condition>>();

  constructor(
    private readonly frame: Frame,
    private readonly lanes: number,
  ) {}

  /** The result of arithmetic whose operands all have one shape. */
  onNaNs(operands: readonly Operand[], mask: Mask, operation: Computation, isOneInstruction: boolean): Value {
    const given = operands.map(({ value }) => value);
    const compute: Computation = isOneInstruction ? (values) => this.inFullRegister(values, operation) : operation;
    if (conditionsOf(mask).length === 0) return compute(given);
    const [shape] = given;
    const required = this.conditionsFor(shape, [mask]);
    const safe = operands.map(({ value, usedIn = [mask], isQuiet }) =>
      isQuiet || scalarType(value.type).kind !== "float" ? value : this.withNaNs(value, usedIn),
    );
    // The NaN of a multiply-add must otherwise be a factor, since the product may raise a flag by itself.
    const covered = new Set([
      ...safe.slice(0, 2).flatMap((value) => [...(this.nanUnless.get(value) ?? [])]),
      ...operands.flatMap(({ silencesUnless = [] }) => silencesUnless.map(({ key }) => key)),
    ]);
    const first = safe.findIndex(({ type }) => scalarType(type).kind === "float");
    if (!required.every((condition) => covered.has(condition))) safe[first] = this.withNaNs(safe[first], [mask]);
    const result = compute(safe);
    // A call gives zero in the lanes in which it is not made.
    if (isOneInstruction) this.nanUnless.set(result, new Set([...covered, ...required]));
    return result;
  }

  /** The value, with a quiet NaN outside the union. */
  withNaNs(value: Value, union: MaskUnion): Value {
    if (union.some((mask) => conditionsOf(mask).length === 0)) return value;
    const result = this.filled("or", value, union);
    this.nanUnless.set(result, new Set([...(this.nanUnless.get(value) ?? []), ...this.conditionsFor(value, union)]));
    return result;
  }

  withZeros(value: Value, mask: Mask): Value {
    return conditionsOf(mask).length === 0 ? value : this.filled("and", value, [mask]);
  }

  /** Without an instruction for it, the comparison sees zeros where an operand is NaN. */
  compareQuietly(predicate: FloatPredicate, operands: readonly Value[]): Value {
    const direct = quietComparison(this.frame, predicate, operands);
    if (direct) return direct;
    const { writer } = this.frame;
    const compare = (test: FloatPredicate, [left, right]: readonly Value[]): Value =>
      writer.pure(`fcmp ${test}`, [left, right], () => writer.ir.fcmp(test, left, right));
    // NEON tests for order with two comparisons that signal. LLVM would make that of `x == x` too, if it saw it.
    const isNumber = (value: Value): Value => compare("oeq", [value, concealed(writer, value)]);
    const ordered =
      this.frame.kernel.target.architecture === "x86" ? compare("ord", operands) : writer.all(operands.map(isNumber));
    const outcome = compare(
      predicate,
      operands.map((value) => this.withZeros(value, wanting(everyLane, ordered))),
    );
    return predicate.startsWith("o") ? writer.all([outcome, ordered]) : writer.any([outcome, writer.not(ordered)]);
  }

  /** Those that all masks of the union have. A scalar among lanes has the one condition that some lane is active. */
  private conditionsFor(value: Value, union: MaskUnion): Condition[] {
    if (this.lanes > 1 && value.type.kind !== "vector") return [this.activity(value, union)];
    const [first, ...others] = union;
    const common = first.nonNegative.filter((condition) => others.every((mask) => ensures(mask, condition)));
    return others.length === 0 ? conditionsOf(first) : conditionsOf({ nonNegative: common });
  }

  private activity(value: Value, union: MaskUnion): Value {
    const { writer } = this.frame;
    const masks = union.map((mask) =>
      (mask.wanted ?? []).reduce(
        (all, next) => both(writer, writer.shapedLike(next, all), next),
        maskValue(this.frame, [mask], this.lanes),
      ),
    );
    const shaped = masks.map((active) =>
      value.type.kind === "vector" ? writer.shapedLike(value, active) : anyLane(writer, active),
    );
    return writer.any(shaped);
  }

  /**
   * All bits set are a quiet NaN. LLVM would drop the filling wherever it sees that the idle lanes go unused, so the
   * bits are opaque, and a vector, whose mask may be constant, is fenced.
   */
  private filled(operator: "or" | "and", value: Value, union: MaskUnion): Value {
    const { writer } = this.frame;
    const active = this.activity(value, union);
    if (truthOf(active)) return value;
    const type = bitsTypeOf(writer, value);
    const element = scalarType(type);
    if (element.kind !== "integer") throw new Error(`${type.text} is no type of bits`);
    const ones = writer.binary(
      "xor",
      opaqueZero(writer, value),
      writer.shapedLike(value, integerConstant(element, -1)),
    );
    const filling =
      operator === "or" ? writer.select(active, zeroOf(type), ones) : writer.select(active, ones, zeroOf(type));
    if (scalarType(value.type).kind === "integer") return writer.binary(operator, value, filling);
    const result = writer.cast(
      "bitcast",
      writer.binary(operator, writer.cast("bitcast", value, type), filling),
      value.type,
    );
    return value.type.kind === "vector" ? this.fenced(result) : result;
  }

  /** x86 has no narrower registers than 128 bits, and computes on whatever their upper lanes hold. */
  private inFullRegister(operands: readonly Value[], compute: Computation): Value {
    const { writer, kernel } = this.frame;
    const isNarrow = kernel.target.architecture === "x86" && operands.every(({ type }) => type.text === "<2 x float>");
    if (!isNarrow) return compute(operands);
    const repeated = operands.map((value) => this.fenced(writer.shuffle(value, undefined, [0, 1, 0, 1])));
    return writer.shuffle(this.fenced(compute(repeated)), undefined, upTo(2));
  }

  private fenced(value: Value): Value {
    return this.frame.writer.intrinsic("llvm.arithmetic.fence", [value]);
  }
}

function conditionsOf({ nonNegative, data, wanted = [] }: Mask): Condition[] {
  return [...nonNegative.map(({ key }) => key), ...(data ? [data] : []), ...wanted];
}
