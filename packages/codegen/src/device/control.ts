/** The loops and branches of a device's tree. They are the same on the host and in a kernel, but for the loops of a grid. */
import type { Value } from "@hedron/ir";
import type { AstNode, Branch, Loop } from "../ast/nodes.ts";
import { Decline } from "../decline.ts";
import type { Frame } from "../emit/frame.ts";
import { constant } from "../emit/integers.ts";

const counterLimit = 1n << 62n;

export interface Walker {
  /** Emits `body` for the values of the loop that this thread takes. */
  iterate(loop: Loop, first: Value, last: Value, body: (value: Value) => void): void;
  emitOther(node: Exclude<AstNode, Loop | Branch>): void;
}

export function walk(frame: Frame, nodes: readonly AstNode[], walker: Walker): void {
  const { writer, integers } = frame;
  for (const node of nodes) {
    if (node.kind === "branch") {
      const arm = (body: readonly AstNode[]) => (): void => walk(frame, body, walker);
      writer.when(integers.allHold(node.conditions), arm(node.body), node.otherwise[0] && arm(node.otherwise));
    } else if (node.kind === "loop") {
      const { first, last, withValue } = rangeOf(frame, node);
      walker.iterate(node, first, last, (value) => withValue(value, () => walk(frame, node.body, walker)));
    } else walker.emitOther(node);
  }
}

interface Range {
  readonly first: Value;
  readonly last: Value;
  /** Emits `body` with the loop's variable bound. */
  withValue(value: Value, body: () => void): void;
}

export function rangeOf({ integers }: Frame, loop: Loop): Range {
  const [lower, upper] = [loop.lower, loop.upper].map((bound) => integers.formula(bound));
  if ([lower, upper].some(({ low, high }) => low < -counterLimit || high > counterLimit))
    throw new Decline("the bounds of a new loop might not fit in 64 bits");
  if (loop.limit) throw new Decline("a loop has bounds from data");
  const { high } = integers.extremum("max", upper, constant(lower.low));
  return {
    first: lower.value,
    last: upper.value,
    withValue(value, body) {
      integers.variables.set(loop.variable, { value, low: lower.low, high });
      body();
      integers.variables.delete(loop.variable);
    },
  };
}
