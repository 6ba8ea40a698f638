import { type Block, i1, type Value } from "@hedron/ir";
import { Affine, type Polyhedron } from "@hedron/polyhedra";
import type { Expression } from "@hedron/scop";
import type { Frame } from "../emit/frame.ts";
import { no, yes } from "../emit/writer.ts";
import { defined } from "./definedness.ts";
import { extentOf, forEachPoint } from "./extents.ts";
import { boxesOf } from "./footprint.ts";
import { evaluate } from "./on-entry.ts";

/** Whether `test` is true at some point of the domain. It is evaluated at no others. */
export function holdsSomewhere(
  frame: Frame,
  { value: test, domain }: { readonly value: Expression; readonly domain: Polyhedron },
  context: Polyhedron,
  fallback: Block,
): Value {
  const { writer, integers } = frame;
  const counters = domain
    .variables()
    .filter((name) => !integers.variables.has(name))
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const subscripts = counters.map((name) => Affine.variable(name));
  const extent = extentOf(frame, boxesOf([{ domain, counters, subscripts }], context, "loose"), counters.length);
  const found = writer.ir.addBlock("found");
  forEachPoint(frame, extent, counters, () =>
    writer.when(integers.allHold(domain.constraints), () =>
      writer.require(writer.not(defined(frame, evaluate(frame, test), fallback)), found),
    ),
  );
  const [exhausted, after] = [writer.ir.block, writer.ir.addBlock("scanned")];
  writer.ir.br(after);
  writer.ir.positionAtEnd(found).br(after);
  return writer.ir.positionAtEnd(after).phi(i1, [
    [no, exhausted],
    [yes, found],
  ]);
}
