/** The second part of the guard: the assumptions `oneToOne` and `disjoint`. */
import type { Block, Value } from "@hedron/ir";
import type { Polyhedron } from "@hedron/polyhedra";
import { arrayNamed, type IndirectRead, nodesOf, type Scop } from "@hedron/scop";
import { Decline } from "../decline.ts";
import { layoutOf } from "../emit/addresses.ts";
import type { Frame } from "../emit/frame.ts";
import { constant } from "../emit/integers.ts";
import { yes } from "../emit/writer.ts";
import { areApart, byteRange, type Extent, extentOf, isOneToOne, type Span, spanOf } from "./extents.ts";
import { boxesOf, usesOf } from "./footprint.ts";
import { type Claim, requireRowsApart } from "./rows.ts";
import type { Fallback } from "./trace.ts";

export function requireNoOverlap(frame: Frame, context: Polyhedron, exit: Fallback): void {
  const { writer, kernel } = frame;
  const flat = new FlatArrays(frame, context, exit("no array is longer than memory"));
  const hasRows = (array: string): boolean => layoutOf(kernel, array).base.kind === "rows";
  const onRows: Claim[] = [];
  // Tests that have the same exit make one branch.
  const tests = new Map<Block, Value[]>();
  for (const assumption of kernel.scop.assumptions) {
    if (assumption.kind === "holds") continue;
    const claim: Claim = assumption.kind === "disjoint" ? assumption.arrays : [assumption.array];
    if (claim.some(hasRows)) {
      onRows.push(claim);
      continue;
    }
    const [first, second] = claim;
    const test = second === undefined ? flat.isOneToOne(first) : areApart(frame, flat.span(first), flat.span(second));
    const block = exit(assumption);
    tests.set(block, [...(tests.get(block) ?? []), test]);
  }
  for (const [block, values] of tests) writer.require(writer.all(values), block);
  if (onRows.length === 0) return;
  const fallback = exit("the rows reached through pointers overlap neither each other nor another array");
  requireRowsApart(frame, onRows, { context, fallback, flatSpan: (array) => flat.span(array) });
}

/** Arrays with one base address. The range of each is computed once. */
class FlatArrays {
  private readonly extents = new Map<string, Extent>();
  private readonly spans = new Map<string, Span>();

  constructor(
    private readonly frame: Frame,
    private readonly context: Polyhedron,
    private readonly fallback: Block,
  ) {}

  isOneToOne(array: string): Value {
    const { kernel } = this.frame;
    return isOneToOne(
      this.frame,
      this.extent(array),
      layoutOf(kernel, array).strides,
      arrayNamed(kernel.scop, array).cellBytes,
    );
  }

  span(array: string): Span {
    const span = this.spans.get(array) ?? this.computeSpan(array);
    this.spans.set(array, span);
    return span;
  }

  private extent(array: string): Extent {
    const { scop } = this.frame.kernel;
    const extent =
      this.extents.get(array) ??
      extentOf(this.frame, boxesOf(usesOf(scop, array), this.context, "loose"), arrayNamed(scop, array).rank);
    this.extents.set(array, extent);
    return extent;
  }

  private computeSpan(array: string): Span {
    const { frame } = this;
    const { kernel, integers } = frame;
    const { base, offset, strides } = layoutOf(kernel, array);
    if (base.kind !== "input") throw new Error(`an assumption names ${array}, which is not in the program's memory`);
    const extent = this.extent(array);
    let { touched } = extent;
    let [low, high] = byteRange(frame, extent, offset, strides, arrayNamed(kernel.scop, array).cellBytes);
    for (const { reach, type } of indirectReadsOf(kernel.scop, array)) {
      if (reach === undefined)
        throw new Decline(`${array} is read at addresses without bounds, so it cannot be tested for overlap`);
      const least = integers.affine(reach.least);
      const end = integers.add(integers.affine(reach.greatest), constant(kernel.module.dataLayout.sizeOf(type)));
      low = integers.select(touched, integers.extremum("min", low, least), least);
      high = integers.select(touched, integers.extremum("max", high, end), end);
      touched = yes;
    }
    return spanOf(frame, touched, frame.valueFor(`input ${base.name}`), [low, high], this.fallback);
  }
}

function indirectReadsOf({ statements, inputs }: Scop, array: string): IndirectRead[] {
  const roots = [
    ...statements.flatMap(({ predicate, value }) => [predicate, value]),
    ...inputs.map(({ source }) => (source.kind === "computed" ? source.value : undefined)),
  ];
  return nodesOf(...roots).flatMap((node) => (node.kind === "indirectRead" && node.array === array ? [node] : []));
}
