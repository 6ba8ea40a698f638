/** The tests of the assumptions `oneToOne` and `disjoint`. */
import type { Block, Value } from "@hedron/ir";
import type { Polyhedron } from "@hedron/polyhedra";
import { type Assumption, arrayNamed, scatteredArraysOf } from "@hedron/scop";
import { Decline } from "../decline.ts";
import { layoutOf } from "../emit/addresses.ts";
import type { Frame } from "../emit/frame.ts";
import { no, yes } from "../emit/writer.ts";
import { areApart, byteRange, type Extent, extentOf, isOneToOne, type Span, spanOf } from "./extents.ts";
import { boxesOf, usesOf } from "./footprint.ts";
import { areDifferentFields, areSideBySide } from "./interleaving.ts";
import { lookUpsOf, Reach, tablesInOrder } from "./look-ups.ts";
import { type Claim, holdsForAllRows, type RowSetting, requireRowsApart } from "./rows.ts";
import type { Fallback } from "./trace.ts";

export class OverlapTests {
  private readonly flat: FlatArrays;
  private readonly claims: readonly { readonly claim: Claim; readonly assumption: Assumption }[];
  /** Of the arrays behind row pointers that have been surveyed. */
  private hulls: ReadonlyMap<string, Span> = new Map();
  /** What the accesses to each scattered array may reach, once that has been found. */
  private readonly scatters = new Map<string, readonly Span[]>();

  constructor(
    private readonly frame: Frame,
    private readonly context: Polyhedron,
    private readonly exit: Fallback,
  ) {
    this.flat = new FlatArrays(frame, context, exit("no array is longer than memory"));
    this.claims = frame.kernel.scop.assumptions.flatMap((assumption) => {
      if (assumption.kind === "holds") return [];
      return { assumption, claim: assumption.kind === "disjoint" ? assumption.arrays : ([assumption.array] as const) };
    });
  }

  /** These tests read no memory. */
  requireFlatArraysApart(): void {
    const { frame, flat } = this;
    const { writer } = frame;
    // Tests that have the same exit make one branch.
    const byExit = new Map<Block, { plainly: Value; otherwise?: () => Value }[]>();
    for (const { claim, assumption } of this.claims) {
      if (claim.some((array) => this.hasRows(array))) continue;
      const [first, second] = claim;
      const plainly =
        second === undefined ? flat.isOneToOne(first) : areApart(frame, flat.span(first), flat.span(second));
      const mayInterleave = second !== undefined && assumption.kind === "disjoint" && assumption.tagsDiffer;
      const otherwise = mayInterleave ? () => flat.areInterleaved(first, second) : undefined;
      const block = this.exit(assumption);
      byExit.set(block, [...(byExit.get(block) ?? []), { plainly, otherwise }]);
    }
    for (const [block, tests] of byExit) {
      writer.require(writer.all(tests.flatMap(({ plainly, otherwise }) => (otherwise ? [] : plainly))), block);
      const open = tests.flatMap(({ plainly, otherwise }) => (otherwise ? { plainly, otherwise } : []));
      writer.when(writer.not(writer.all(open.map(({ plainly }) => plainly))), () =>
        writer.require(writer.all(open.map(({ plainly, otherwise }) => writer.any([plainly, otherwise()]))), block),
      );
    }
  }

  /** These read row pointers and subscripts. */
  requireRowsAndLookUpsApart(): void {
    const { frame } = this;
    const amongRows = this.claims
      .map(({ claim }) => claim)
      .filter((claim) => claim.every((array) => this.hasRows(array)));
    if (amongRows.length > 0) this.hulls = requireRowsApart(frame, amongRows, this.rowSetting());
    for (const { name } of frame.kernel.scop.arrays) {
      const partners = this.partnersOf(name);
      const flat = partners.filter(({ other }) => !this.hasRows(other)).map(({ other }) => other);
      if (flat.length > 0 && this.hasRows(name))
        frame.writer.require(
          this.isClearOf(
            name,
            flat.map((array) => this.flat.span(array)),
          ),
          this.rowSetting().fallback,
        );
    }
    for (const array of scatteredArraysOf(frame.kernel.scop)) this.requireScattersApart(array);
    for (const table of tablesInOrder(frame.kernel.scop)) this.requireLookUpsApart(table);
  }

  /**
   * From the arrays with affine subscripts, and from the scatters before it. A range that the model states is not
   * narrowed by a search, which might read under conditions that the scatter changes.
   */
  private requireScattersApart(array: string): void {
    const { frame } = this;
    const partners = this.partnersOf(array);
    if (partners.length === 0) return;
    const [byTypes, byValues] = (["types", "values"] as const).map(
      (source) => new Reach(frame, source, this.context, this.exit("the data are initialized")),
    );
    const spans = lookUpsOf(frame.kernel.scop, array).map((lookUp) =>
      (lookUp.root.reach ? byTypes : byValues).span(lookUp, this.flat.base(array)),
    );
    if (byValues.isUnbounded)
      throw new Decline(`${array} is written at addresses without bounds, so it cannot be tested for overlap`);
    for (const { other, assumption } of partners)
      frame.writer.require(this.isClearOf(other, spans), this.exit(assumption));
    this.scatters.set(array, spans);
  }

  /** First as far as the subscripts' types can reach, and only if that is too far, by their values. */
  private requireLookUpsApart(table: string): void {
    const { frame } = this;
    const { writer, kernel } = frame;
    const partners = this.partnersOf(table);
    const lookUps = partners.length > 0 ? lookUpsOf(kernel.scop, table) : [];
    if (lookUps.length === 0) return;
    const reachBy = (source: "types" | "values"): { spans: Span[]; reach: Reach } => {
      const reach = new Reach(frame, source, this.context, this.exit("the data are initialized"));
      return { reach, spans: lookUps.map((lookUp) => reach.span(lookUp, this.flat.base(table))) };
    };
    const widest = reachBy("types");
    const plainly = widest.reach.isUnbounded ? [no] : partners.map(({ other }) => this.isClearOf(other, widest.spans));
    writer.when(writer.not(writer.all(plainly)), () => {
      const { reach, spans } = reachBy("values");
      if (reach.isUnbounded)
        throw new Decline(`${table} is read at addresses without bounds, so it cannot be tested for overlap`);
      for (const { other, assumption } of partners) writer.require(this.isClearOf(other, spans), this.exit(assumption));
    });
  }

  private isClearOf(array: string, spans: readonly Span[]): Value {
    const { frame } = this;
    const clears = (own: Span): Value => frame.writer.all(spans.map((span) => areApart(frame, own, span)));
    if (!this.hasRows(array))
      return frame.writer.all((this.scatters.get(array) ?? [this.flat.span(array)]).map(clears));
    const hull = this.hulls.get(array);
    const rowByRow = (): Value => holdsForAllRows(frame, array, clears, this.rowSetting());
    return frame.writer.choose(hull ? clears(hull) : no, () => yes, rowByRow);
  }

  private partnersOf(array: string): { readonly other: string; readonly assumption: Assumption }[] {
    return this.claims.flatMap(({ claim: [first, second], assumption }) =>
      second !== undefined && [first, second].includes(array)
        ? { other: first === array ? second : first, assumption }
        : [],
    );
  }

  private hasRows(array: string): boolean {
    return layoutOf(this.frame.kernel, array).base.kind === "rows";
  }

  private rowSetting(): RowSetting {
    const fallback = this.exit("the rows reached through pointers overlap neither each other nor another array");
    return { context: this.context, fallback };
  }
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

  /** Whether they are apart although their spans meet. */
  areInterleaved(first: string, second: string): Value {
    const [a, b] = [first, second].map((array) => ({ array, extent: this.extent(array), span: this.span(array) }));
    return (this.base(first) === this.base(second) ? areDifferentFields : areSideBySide)(this.frame, a, b);
  }

  /** Of the accesses with affine subscripts. */
  span(array: string): Span {
    const { frame } = this;
    const known = this.spans.get(array);
    if (known) return known;
    const { offset, strides } = layoutOf(frame.kernel, array);
    const extent = this.extent(array);
    const range = byteRange(frame, extent, offset, strides, arrayNamed(frame.kernel.scop, array).cellBytes);
    const span = spanOf(frame, extent.touched, this.base(array), range, this.fallback);
    this.spans.set(array, span);
    return span;
  }

  base(array: string): Value {
    const { base } = layoutOf(this.frame.kernel, array);
    if (base.kind !== "input") throw new Error(`an assumption names ${array}, which is not in the program's memory`);
    return this.frame.valueFor(`input ${base.name}`);
  }

  private extent(array: string): Extent {
    const { scop } = this.frame.kernel;
    const extent =
      this.extents.get(array) ??
      extentOf(this.frame, boxesOf(usesOf(scop, array), this.context, "loose"), arrayNamed(scop, array).rank);
    this.extents.set(array, extent);
    return extent;
  }
}
