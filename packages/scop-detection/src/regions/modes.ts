/**
 * Tells a function's modes from its sizes. A size is an argument, a cell or a call's result from which the end of some
 * loop is computed; any other such value is a mode, like `transpose`, `beta` or a stride. The model needs to know how
 * sizes compare, but of a mode only which way its test goes. A wrong guess costs speed, never correctness.
 */
import { type DataLayout, type Instruction, type LoopInfo, terminatorOf, type Value } from "@hedron/ir";
import { addressStep } from "../memory/pointers.ts";
import { classifyCall, isPure } from "./effects.ts";

export class Modes {
  private readonly sizes: ReadonlySet<string>;
  private readonly numbers = new Map<Value, number>();

  constructor(
    loops: LoopInfo,
    private readonly layout: DataLayout,
  ) {
    const exitTests = loops.all.flatMap((loop) => loop.exitEdges().map(({ from }) => terminatorOf(from)));
    const lengths = loops.topLevel
      .flatMap(({ blocks }) => blocks.flatMap(({ instructions }) => instructions))
      .flatMap((each) => (each.opcode === "call" && classifyCall(each).kind === "block" ? each.operands[2] : []));
    this.sizes = this.sourcesOf([...exitTests.flatMap(testOf), ...lengths]);
  }

  /** Whether the value is computed from some mode. */
  involves(value: Value): boolean {
    return [...this.sourcesOf([value])].some((source) => !this.sizes.has(source));
  }

  /** Whether the value is computed from no size. */
  decideAlone(value: Value): boolean {
    return [...this.sourcesOf([value])].every((source) => !this.sizes.has(source));
  }

  /** The test in `transpose ? m : n` does not count, since it only picks a size. */
  private sourcesOf(values: readonly Value[]): Set<string> {
    const sources = new Set<string>();
    const reached = new Set(values);
    for (const value of reached) {
      if (value.kind === "instruction" && (value.opcode === "phi" || isPure(value))) {
        const picksSize = value.opcode === "select" && value.type !== value.operands[0].type;
        for (const operand of value.operands.slice(picksSize ? 1 : 0)) reached.add(operand);
      } else if (value.kind === "instruction" || value.kind === "argument") sources.add(this.nameOf(value));
    }
    return sources;
  }

  /** Loads of one cell share a name, because a loop's guard and its exit test may each load the size. */
  private nameOf(value: Value): string {
    const step = addressStep(value, this.layout);
    if (step) return step.bytes === 0n ? this.nameOf(step.pointer) : `${this.nameOf(step.pointer)}+${step.bytes}`;
    if (value.kind === "instruction" && value.opcode === "load") return `[${this.nameOf(value.operands[0])}]`;
    if (value.kind === "instruction" && ["phi", "select"].includes(value.opcode)) return "some pointer";
    if (!this.numbers.has(value)) this.numbers.set(value, this.numbers.size);
    return `#${this.numbers.get(value)}`;
  }
}

/** What a terminator decides by, if anything. */
export function testOf({ opcode, operands }: Instruction): Value[] {
  return opcode === "br" || opcode === "switch" ? operands.slice(0, 1) : [];
}
