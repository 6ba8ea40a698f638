/**
 * Strides that the code leaves to run time, although they are nearly always one cell. A model in which they are has
 * adjacent lanes, and knows which dimension is the innermost. A wrong guess costs only code.
 */
import { i64, type Load, type Value } from "@hedron/ir";
import { type Atom, abs, type Variable } from "@hedron/polyhedra";
import { counter } from "@hedron/scop";
import type { Invariant } from "../evolution/invariants.ts";
import { Polynomial } from "../evolution/polynomial.ts";
import type { Modelling } from "../modelling.ts";
import { cellAt } from "./pointers.ts";
import type { Reference } from "./references.ts";

export interface UsualStrides {
  readonly values: ReadonlyMap<Value, bigint>;
  /** So few calls differ that, if this case gains nothing, the others need not be planned. */
  readonly isTheRule: boolean;
}

/** The cases that deserve models of their own, the likeliest first. */
export function usualStridesOf(modelling: Modelling, references: readonly Reference[]): UsualStrides[] {
  const bounds = new Set(references.flatMap(({ domain }) => domain.variables()));
  const guess = (isTheRule: boolean, strides: readonly (readonly [Variable, bigint])[]): UsualStrides[] => {
    const values = strides.flatMap(([name, usual]) => {
      const value = bounds.has(name) ? undefined : valueBehind(modelling.invariants.named(name));
      return value ? [[value, usual] as const] : [];
    });
    return values.length > 0 ? [{ values: new Map(values), isTheRule }] : [];
  };
  const ones = (pick: (walk: Walk) => Variable[]): (readonly [Variable, bigint])[] =>
    references.flatMap((reference) => pick(walkOf(modelling, reference))).map((name) => [name, 1n]);
  const rules = [
    guess(
      true,
      references.flatMap((reference) => firstStrideOf(modelling, reference, references)),
    ),
    guess(
      false,
      ones((walk) => [...windowStepsOf(walk), ...outerStepsOf(walk)]),
    ),
    [-1, 0].flatMap((end) =>
      guess(
        false,
        ones((walk) => viewStridesOf(walk).at(end) ?? []),
      ),
    ),
  ];
  return rules.find((cases) => cases.length > 0) ?? [];
}

function valueBehind({ source }: Invariant): Value | undefined {
  return source.kind === "host" ? source.value : source.kind === "cell" ? source.instruction : undefined;
}

/** In a Fortran descriptor, from the address of the data to the byte stride of the first dimension. */
export const firstStrideOffset = 40;

/** The first dimension of an assumed-shape or pointer array is contiguous, unless it is a section with a step. */
function firstStrideOf(
  { invariants, region }: Modelling,
  { base, offset, instruction }: Reference,
  references: readonly Reference[],
): (readonly [Variable, bigint])[] {
  const cellOf = (invariant: Invariant): ReturnType<typeof cellAt> | undefined => {
    const load = valueBehind(invariant);
    return isLoad(load) ? cellAt(load.operands[0], region.facts.layout) : undefined;
  };
  const data = base.kind === "fixed" ? cellOf(base.pointer) : undefined;
  if (data === undefined) return [];
  const isFirstStride = (name: Variable): boolean => {
    const cell = invariants.named(name).type === i64 ? cellOf(invariants.named(name)) : undefined;
    return cell?.pointer === data.pointer && cell.bytes === data.bytes + BigInt(firstStrideOffset);
  };
  // Both parts of a complex number belong to one element.
  const ends = references.flatMap((other) =>
    other.base.key === base.key ? other.offset.constantTerm + other.bytes : [],
  );
  const element = BigInt(Math.max(...ends.map(Number)));
  const strides = stridesOf(offset, region.depthOf(region.loopOf(instruction.parent))).filter(
    ({ terms }) => terms.length === 1 && abs(terms[0].coefficient) === 1n,
  );
  const name = strides
    .flatMap((stride) => (stride.degree === 1 ? stride.terms[0].factors.filter(isVariable) : []))
    .map(({ key }) => key)
    .find(isFirstStride);
  return name !== undefined && element > 0n && element <= 16n ? [[name, element]] : [];
}

function isVariable({ kind }: Atom): boolean {
  return kind === "variable";
}

function isLoad(value: Value | undefined): value is Load {
  return value?.kind === "instruction" && value.opcode === "load";
}

/** How the loops around a reference move it, in cells. */
interface Walk {
  /** For each loop, outermost first: the parameters whose product is the stride, if it is such a product. */
  readonly factors: readonly (readonly Variable[] | undefined)[];
  /** Some loop steps by a constant. */
  readonly hasFixedStride: boolean;
  /** A parameter selects a column, so there is a dimension of adjacent cells that no loop walks. */
  readonly hasFixedColumn: boolean;
}

function walkOf({ region }: Modelling, { instruction, offset, bytes }: Reference): Walk {
  const loop = region.loopOf(instruction.parent);
  const strides = stridesOf(offset, region.depthOf(loop));
  const isProduct = ({ terms }: Polynomial): boolean =>
    terms.length === 1 && terms[0].coefficient === bytes && terms[0].factors.every(isVariable);
  return {
    factors: strides.map((stride) => (isProduct(stride) ? stride.terms[0].factors.map(({ key }) => key) : undefined)),
    hasFixedStride: strides.some(({ terms, degree }) => terms.length > 0 && degree === 0),
    hasFixedColumn: offset.terms.some((term) => term.factors.length === 1 && !Polynomial.of([term]).varies),
  };
}

function stridesOf(offset: Polynomial, depth: number): Polynomial[] {
  return Array.from({ length: depth }, (_, d) =>
    Polynomial.of(
      offset.terms.flatMap(({ coefficient, factors }) => {
        const others = factors.filter(({ key }) => key !== counter(d));
        return others.length < factors.length ? { coefficient, factors: others } : [];
      }),
    ),
  );
}

function loneStridesOf({ factors }: Walk): Variable[] {
  return factors.flatMap((each) => (each?.length === 1 ? each : []));
}

/** The step or dilation s of a window over a picture of width w: two adjacent loops have the strides s·w and s. */
function windowStepsOf(walk: Walk): Variable[] {
  const { factors, hasFixedStride, hasFixedColumn } = walk;
  // With one such pair and adjacent cells besides, it is a dense array of rank 3.
  if (loneStridesOf(walk).length < 2 && (hasFixedStride || hasFixedColumn)) return [];
  return factors.flatMap((own, d) => {
    const outer = factors[d - 1];
    return own?.length === 1 && outer?.length === 2 && outer.includes(own[0]) && outer[0] !== outer[1] ? own : [];
  });
}

/** The steps s and t of a window whatever the layout: two loops have the strides s·u and t·v, and two inside both u and v. */
function outerStepsOf({ factors }: Walk): Variable[] {
  const twins = factors.flatMap((own = [], outer) =>
    [...new Set(own)].flatMap((step) => {
      const rest = `${own.toSpliced(own.indexOf(step), 1)}`;
      const inner = factors.findIndex((other, d) => d > outer && other !== undefined && `${other}` === rest);
      const isPitch = factors.slice(inner).some((other) => other?.includes(step));
      return inner < 0 || isPitch ? [] : { step, outer, inner };
    }),
  );
  type Twin = (typeof twins)[number];
  const isWindow = (a: Twin, b: Twin): boolean =>
    a.outer !== b.outer && a.inner !== b.inner && Math.max(a.outer, b.outer) < Math.min(a.inner, b.inner);
  return twins.filter((a) => twins.some((b) => isWindow(a, b))).map(({ step }) => step);
}

/** A view has a stride of its own for each dimension, and either the first or the last is likely to be 1. */
function viewStridesOf(walk: Walk): Variable[][] {
  const strides = [...new Set(loneStridesOf(walk))];
  return strides.length < 2 || walk.hasFixedStride ? [] : strides.map((name) => [name]);
}
