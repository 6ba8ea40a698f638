/** The guard's passes over data. Each evaluates its expression at the points of a domain, and at no others. */
import { type Block, i1, i64, ptr, type Value, zeroOf } from "@hedron/ir";
import { Affine, type Polyhedron } from "@hedron/polyhedra";
import { type Expression, nodesOf } from "@hedron/scop";
import { Decline } from "../decline.ts";
import type { Frame } from "../emit/frame.ts";
import { int64, no, yes } from "../emit/writer.ts";
import { defined } from "./definedness.ts";
import { type Extent, extentOf, forEachPoint } from "./extents.ts";
import { boxesOf } from "./footprint.ts";
import { evaluate } from "./on-entry.ts";
import { allocateUntilReturn } from "./scratch.ts";

interface Pass {
  readonly value: Expression;
  readonly domain: Polyhedron;
}

function boxAround(frame: Frame, domain: Polyhedron, context: Polyhedron): { counters: string[]; extent: Extent } {
  const counters = domain
    .variables()
    .filter((name) => !frame.integers.variables.has(name))
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const subscripts = counters.map((name) => Affine.variable(name));
  const extent = extentOf(frame, boxesOf([{ domain, counters, subscripts }], context, "loose"), counters.length);
  return { counters, extent };
}

function forEachValue(frame: Frame, { value, domain }: Pass, context: Polyhedron, visit: (value: Value) => void): void {
  const { counters, extent } = boxAround(frame, domain, context);
  forEachPoint(frame, extent, counters, () =>
    frame.writer.when(frame.integers.allHold(domain.constraints), () => visit(evaluate(frame, value))),
  );
}

export function looksUp(value: Expression): boolean {
  return nodesOf(value).some(({ kind }) => kind === "indirectRead");
}

/** Whether the `i1` is true at some point. */
export function holdsSomewhere(frame: Frame, pass: Pass, context: Polyhedron, fallback: Block): Value {
  const { writer } = frame;
  const found = writer.ir.addBlock("found");
  forEachValue(frame, pass, context, (test) => writer.require(writer.not(defined(frame, test, fallback)), found));
  const [exhausted, after] = [writer.ir.block, writer.ir.addBlock("scanned")];
  writer.ir.br(after);
  writer.ir.positionAtEnd(found).br(after);
  return writer.ir.positionAtEnd(after).phi(i1, [
    [no, exhausted],
    [yes, found],
  ]);
}

/** At least 1. */
export function greatestValue(frame: Frame, pass: Pass, context: Polyhedron, fallback: Block): Value {
  const { writer } = frame;
  const greatest = writer.cell(int64(1));
  forEachValue(frame, pass, context, (value) =>
    greatest.set(writer.intrinsic("llvm.smax", [greatest.get(), defined(frame, value, fallback)])),
  );
  return greatest.get();
}

const longestTable = 1 << 26;

/** The table, in scratch memory that the frame gives back when it returns. */
export function runningSums(frame: Frame, pass: Pass, context: Polyhedron, fallback: Block): Value {
  const { writer, integers, kernel } = frame;
  if (!kernel.target.hasScratchMemory)
    throw new Decline("the sums of a table of steps need scratch memory, which only hosted code on Linux gets");
  const { touched, sides } = boxAround(frame, pass.domain, context).extent;
  const span = writer.binary("sub", integers.wrapped(sides[0].last), integers.wrapped(sides[0].first));
  const entries = writer.select(touched, writer.binary("add", span, int64(2)), int64(1));
  writer.require(writer.compare("ule", entries, int64(longestTable)), fallback);
  const table = allocateUntilReturn(frame, writer.binary("mul", entries, int64(8)));
  writer.require(writer.compare("ne", table, zeroOf(ptr)), fallback);
  const [sum, count] = [int64(0), int64(0)].map((initial) => writer.cell(initial));
  const record = (): void => void writer.ir.store(sum.get(), writer.ir.gep(i64, table, [count.get()]));
  record();
  forEachValue(frame, pass, context, (step) => {
    sum.set(writer.binary("add", sum.get(), step));
    count.set(writer.binary("add", count.get(), int64(1)));
    record();
  });
  return table;
}
