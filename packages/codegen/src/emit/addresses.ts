/** Where cells lie. Addresses are computed modulo 2^64, as the machine does. */
import { ptr, type Value } from "@hedron/ir";
import type { Atom } from "@hedron/polyhedra";
import { type Access, accessKey, arrayNamed, constantOf, type Memory } from "@hedron/scop";
import type { Buffer } from "../ast/nodes.ts";
import { constantFormula, product } from "../formulas.ts";
import type { Frame, Kernel } from "./frame.ts";
import { constant } from "./integers.ts";

export interface Layout extends Omit<Memory, "kind" | "base"> {
  readonly base: Memory["base"] | { readonly kind: "buffer" };
}

const bufferLayouts = new WeakMap<Buffer, Layout>();

export function layoutOf({ scop, buffers }: Kernel, array: string): Layout {
  const buffer = buffers.find(({ name }) => name === array);
  if (buffer === undefined) {
    const { storage } = arrayNamed(scop, array);
    if (storage.kind === "temporary") throw new Error(`the schedule gives the temporary ${array} no storage`);
    return storage;
  }
  const layout = bufferLayouts.get(buffer) ?? denseLayout(buffer);
  bufferLayouts.set(buffer, layout);
  return layout;
}

function denseLayout({ extents, cellBytes }: Buffer): Layout {
  const strides = extents.map((_, dimension) => product([...extents.slice(dimension + 1), constantFormula(cellBytes)]));
  return {
    base: { kind: "buffer" },
    offset: constantFormula(0),
    strides,
    alignment: Math.min(16, Math.max(1, cellBytes & -cellBytes)),
  };
}

/** Loads the pointer in a cell of a table of rows. */
export type RowLoader = (cell: Access) => Value;

export function plainRowLoader(frame: Frame): RowLoader {
  const load: RowLoader = (cell) =>
    frame.writer.ir.load(ptr, addressOf(frame, cell, load), {
      alignment: layoutOf(frame.kernel, cell.array).alignment,
    });
  return load;
}

export function baseOf(frame: Frame, { array, subscripts }: Access, loadRow: RowLoader): Value {
  const { base } = layoutOf(frame.kernel, array);
  if (base.kind === "buffer") return frame.valueFor(`buffer ${array}`);
  if (base.kind === "input") return frame.valueFor(`input ${base.name}`);
  return loadRow({
    array: base.table,
    subscripts: subscripts.slice(0, arrayNamed(frame.kernel.scop, base.table).rank),
  });
}

/**
 * Adds the terms from the outermost loop inward and the constant last, so that LLVM can hoist a prefix of the
 * chain, and the points of a tile share all but its end.
 */
export function addressOf(frame: Frame, access: Access, loadRow: RowLoader): Value {
  const { writer, integers } = frame;
  const { array, subscripts } = access;
  const { strides } = layoutOf(frame.kernel, array);
  const fixed = subscripts.map(({ constant }, d) => (constantOf(strides[d]) === undefined ? 0n : constant));
  const anchor = { array, subscripts: subscripts.map((subscript, d) => subscript.minus(fixed[d])) };
  const base = baseOf(frame, access, loadRow);
  const counters = subscripts.flatMap((subscript) =>
    subscript.variables().map((name) => integers.variable(name).value),
  );
  const start = writer.pure(`address ${accessKey(anchor)}`, [base, ...counters], () => chainFrom(base, frame, anchor));
  return writer.offset(start, distance(frame, array, fixed));
}

function chainFrom(base: Value, frame: Frame, access: Access): Value {
  const { writer, integers } = frame;
  const { offset } = layoutOf(frame.kernel, access.array);
  const atoms = access.subscripts.flatMap(({ terms }) => terms.map(({ atom }) => atom));
  const ordered = [...new Map(atoms.map((atom) => [atom.key, atom])).values()].sort(
    (a, b) => integers.depthOf(a) - integers.depthOf(b),
  );
  const term = (atom: Atom): Value => {
    const bytes = distance(
      frame,
      access.array,
      access.subscripts.map((subscript) => subscript.coefficient(atom.key)),
    );
    return writer.binary("mul", integers.wrapped(integers.atom(atom)), bytes);
  };
  const terms = [
    integers.wrapped(integers.formula(offset)),
    ...ordered.slice(0, -1).map(term),
    distance(
      frame,
      access.array,
      access.subscripts.map(({ constant }) => constant),
    ),
    ...ordered.slice(-1).map(term),
  ];
  return terms.reduce((address, bytes) => writer.offset(address, bytes), base);
}

/** The bytes between cells whose subscripts differ by `steps`. */
export function distance(frame: Frame, array: string, steps: readonly bigint[]): Value {
  return frame.writer.pure(`distance ${array} ${steps}`, [], () => computeDistance(frame, array, steps));
}

function computeDistance({ kernel, integers }: Frame, array: string, steps: readonly bigint[]): Value {
  const { strides } = layoutOf(kernel, array);
  const parts = steps.flatMap((step, d) =>
    step === 0n ? [] : integers.multiply(integers.formula(strides[d]), constant(step)),
  );
  return integers.wrapped(parts.reduce((a, b) => integers.add(a, b), constant(0)));
}

/** The same, if it is a constant and the cells have the same base. */
export function fixedDistance(kernel: Kernel, array: string, steps: readonly bigint[]): bigint | undefined {
  const { base, strides } = layoutOf(kernel, array);
  const leading = base.kind === "rows" ? arrayNamed(kernel.scop, base.table).rank : 0;
  let bytes = 0n;
  for (const [dimension, step] of steps.entries()) {
    if (step === 0n) continue;
    const stride = dimension < leading ? undefined : constantOf(strides[dimension]);
    if (stride === undefined) return undefined;
    bytes += step * stride;
  }
  return bytes;
}
