/** The double description method (Motzkin, Raiffa, Thompson and Thrall, 1953; Fukuda and Prodon, 1996). */
import { spend } from "../budget.ts";
import type { System } from "./encoding.ts";
import { combine, dot, type Int, negate, negated, primitive, type Row, unitRow } from "./row.ts";

/** A cone as all sums of multiples of `lines` and non-negative multiples of `rays`. None of them is redundant. */
export interface Generators {
  readonly lines: readonly Row[];
  readonly rays: readonly Row[];
}

interface Ray {
  readonly vector: Row;
  /** Bit k is set if the k-th inequality is zero on the ray. */
  readonly tight: bigint;
}

/**
 * The generators of the cone of all (λ, λx) with λ ≥ 0 and x in the rational polyhedron, and of its limits.
 * A ray with λ > 0 stands for a vertex. Starting from the whole space, the constraints cut the cone one at a time.
 */
export function generators({ width, equalities, inequalities }: System): Generators {
  let lines: Row[] = Array.from({ length: width }, (_, column) => unitRow(width, column));
  for (const equality of equalities) lines = splitLines(lines, equality)?.inside ?? lines;
  const dimension = lines.length;
  let rays: Ray[] = [];
  let bit = 1n;
  for (const inequality of [unitRow(width, 0), ...inequalities]) {
    const split = splitLines(lines, inequality);
    if (split === undefined) {
      rays = cutRays(rays, inequality, bit, dimension - lines.length);
    } else {
      lines = split.inside;
      rays = rays.map(({ vector, tight }) => ({
        vector: slide(vector, split.crossing, inequality),
        tight: tight | bit,
      }));
      rays.push({ vector: split.crossing, tight: bit - 1n });
    }
    bit <<= 1n;
  }
  return { lines, rays: rays.map(({ vector }) => vector) };
}

/** If a line crosses the hyperplane `form = 0`: its positive half, and the other lines moved into the hyperplane. */
function splitLines(lines: readonly Row[], form: Row): { crossing: Row; inside: Row[] } | undefined {
  const line = lines.find((candidate) => dot(form, candidate) !== 0);
  if (line === undefined) return undefined;
  const crossing = dot(form, line) > 0 ? line : negated(line);
  return { crossing, inside: lines.filter((other) => other !== line).map((other) => slide(other, crossing, form)) };
}

/** Moves a vector into the hyperplane `form = 0` along a direction in which the form grows. */
function slide(vector: Row, along: Row, form: Row): Row {
  const value = dot(form, vector);
  return value === 0 ? vector : primitive(combine(dot(form, along), vector, negate(value), along));
}

/** Keeps the rays that satisfy an inequality, and adds one where its hyperplane meets each two-dimensional face. */
function cutRays(rays: readonly Ray[], inequality: Row, bit: bigint, dimension: number): Ray[] {
  spend(rays.length);
  const values: Int[] = rays.map(({ vector }) => dot(inequality, vector));
  const inside = rays.filter((_, i) => values[i] > 0);
  const result = [
    ...inside,
    ...rays.filter((_, i) => values[i] === 0).map(({ vector, tight }) => ({ vector, tight: tight | bit })),
  ];
  for (const outer of rays.filter((_, i) => values[i] < 0)) {
    spend(inside.length);
    for (const inner of inside) {
      const common = outer.tight & inner.tight;
      // Two rays span a face exactly if no third one is tight wherever both are.
      if (!hasBits(common, dimension - 2)) continue;
      spend(1 + (rays.length >> 3));
      if (rays.some((ray) => (ray.tight & common) === common && ray !== outer && ray !== inner)) continue;
      result.push({ vector: slide(outer.vector, inner.vector, inequality), tight: common | bit });
    }
  }
  return result;
}

function hasBits(bits: bigint, count: number): boolean {
  let rest = bits;
  for (let found = 0; found < count; found++) {
    if (rest === 0n) return false;
    rest &= rest - 1n;
  }
  return true;
}
