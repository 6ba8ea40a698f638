/**
 * Recovers an array's shape from the byte offsets of its references: offset = common + Σ subscript·stride.
 *
 * The coefficient of a counter is a stride. Long division by the strides, largest first, leaves the subscripts:
 * 8·(i·n·m + j·m + k + m) over strides 8nm, 8m and 8 is [i][j + 1][k]. Any such decomposition gives the right
 * addresses. A good one also has inner subscripts that stay within a row, which a run-time test confirms.
 */
import { Affine, abs, atLeast, gcd, lessThan } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import { factorsKey, type Monomial, Polynomial, varies } from "../evolution/polynomial.ts";
import type { Modelling } from "../modelling.ts";
import { Declined } from "../rejection.ts";
import { type Dimension, splitByConstants, withoutRemainders } from "./constant-strides.ts";
import type { Reference } from "./references.ts";

export interface Shape {
  readonly offset: Polynomial;
  readonly dimensions: readonly Dimension[];
  /** Different subscripts provably name cells that do not overlap. */
  readonly isOneToOne: boolean;
}

export interface ShapeOptions {
  /** Accept a shape whose subscripts are unlikely to be one-to-one. */
  readonly lenient?: boolean;
  /** Leave no unused cells between those that are referenced. */
  readonly dense?: boolean;
}

const highestRank = 8;

export function shapeOf(modelling: Modelling, references: readonly Reference[], options: ShapeOptions = {}): Shape {
  const cell = references[0].bytes;
  const irregular = (reference: Reference): Declined => new Declined("irregular-shape", reference.instruction);
  let offset = Polynomial.zero;
  let rests = references.map((reference) => reference.offset);
  const extract = (isWanted: (term: Monomial) => boolean): void => {
    const common = rests[0].filter(
      (term) => !term.factors.some(varies) && isWanted(term) && rests.every((rest) => hasTerm(rest, term)),
    );
    offset = offset.plus(common);
    rests = rests.map((rest) => rest.minus(common));
  };

  const related = relatedParameters(references);
  extract(({ factors }) => factors.some(({ key }) => !related.has(key)));
  const coarse: Dimension[] = [];
  const widest = (): Polynomial | undefined => widestStride(modelling, references, rests);
  for (let stride = widest(); stride; stride = widest()) {
    if (coarse.length === highestRank) throw irregular(references[0]);
    const divisor = stride;
    const divided = rests.map((rest) => rest.dividedBy(divisor));
    coarse.push({ stride, subscripts: divided.map(({ quotient }) => quotient) });
    rests = divided.map(({ remainder }) => remainder);
  }
  const isFixed = rests.every((rest) => !rest.varies && rest.key === rests[0].key);
  extract(
    ({ factors, coefficient }) => isFixed || factors.length > 1 || (factors.length > 0 && coefficient % cell !== 0n),
  );
  if (!isFixed) {
    const bytes = rests.map((rest, k) => modelling.parameters.linearize(rest) ?? raise(irregular(references[k])));
    const spacing = bytes.reduce((g, rest) => gcd(gcd(g, rest.content()), rest.constant - bytes[0].constant), 0n);
    if (spacing < cell && !options.lenient) throw irregular(references[0]);
    const unit = spacing % cell === 0n && !options.dense ? cell : spacing;
    const residue = ((bytes[0].constant % unit) + unit) % unit;
    offset = offset.shifted(residue);
    coarse.push({ stride: Polynomial.constant(unit), subscripts: bytes.map((rest) => rest.floorDiv(unit)) });
  }

  const borrowed = withBorrows(modelling, references, coarse);
  const misfit = options.lenient ? undefined : findMisfit(modelling, references, borrowed);
  if (misfit) throw irregular(misfit);
  const dimensions = borrowed.flatMap((dimension) =>
    splitByConstants(modelling, references, dimension, options.lenient),
  );
  return { offset, dimensions, isOneToOne: staysInRows(modelling, references, dimensions) };
}

function raise(error: Error): never {
  throw error;
}

function hasTerm({ terms }: Polynomial, term: Monomial): boolean {
  return terms.some((other) => other.coefficient === term.coefficient && factorsKey(other) === factorsKey(term));
}

/** The parameters that bound a counter or multiply one. Any other just shifts the array. */
function relatedParameters(references: readonly Reference[]): Set<string> {
  return new Set(
    references.flatMap(({ domain, offset }) => [
      ...domain.variables(),
      ...offset.filter(({ factors }) => factors.some(varies)).variables(),
    ]),
  );
}

/** The coefficient of each counter, or floor of counters, in the offset. */
export function coefficientsOf(offset: Polynomial): Polynomial[] {
  const byAtom = new Map<string, Monomial[]>();
  for (const { coefficient, factors } of offset.terms) {
    const key = factors.find(varies)?.key;
    const term = { coefficient, factors: factors.filter((factor) => !varies(factor)) };
    if (key !== undefined) byAtom.set(key, [...(byAtom.get(key) ?? []), term]);
  }
  return [...byAtom.values()].map(Polynomial.of);
}

/**
 * The parametric stride with the highest leading term. Several may have that term, as with n for A[i][j] and n + 1 for
 * A[i][i]: the best leaves remainders that are bounded on one side, and evenly short.
 */
function widestStride(
  { premises, region }: Modelling,
  references: readonly Reference[],
  offsets: readonly Polynomial[],
): Polynomial | undefined {
  const coefficients = offsets.flatMap(coefficientsOf).filter(({ degree }) => degree > 0);
  if (coefficients.length === 0) return undefined;
  const [leading] = Polynomial.of(coefficients.map(({ terms }) => ({ ...terms[0], coefficient: 1n }))).terms;
  const rivals = coefficients.filter(({ terms }) => factorsKey(terms[0]) === factorsKey(leading));
  const scale = rivals.reduce((g, { content }) => gcd(g, content), 0n);
  const candidates = new Map<string, Polynomial>();
  for (const rival of [...rivals, Polynomial.of([leading])]) {
    const divisor = rival.terms[0].coefficient < 0n ? -rival.content : rival.content;
    const candidate = rival.mapCoefficients((coefficient) => (coefficient / divisor) * scale);
    candidates.set(candidate.key, candidate);
  }
  if (candidates.size === 1) return [...candidates.values()][0];
  const costOf = (remainder: Polynomial, { domain }: Reference): number => {
    const moving = remainder.filter(({ factors }) => factors.some(varies));
    const column = moving.filter(({ factors }) => factors.length === 1).asAffine ?? Affine.zero;
    const isUnbounded = (value: Affine): boolean =>
      domain.pieces.some((piece) => piece.intersect(premises.known).rationalMinimum(value).kind === "unbounded");
    // The parity of a row, i - 2·⌊i/2⌋, moves nothing.
    const idle = region.facts.isBasic ? 0 : column.terms.length - withoutRemainders(column).terms.length;
    return (moving.terms.length - idle) ** 2 + (isUnbounded(column) && isUnbounded(column.negated()) ? 4 : 0);
  };
  // A cell that is loaded and stored counts once.
  const isRepeated = (k: number): boolean =>
    !region.facts.isBasic && offsets.findIndex(({ key }) => key === offsets[k].key) < k;
  const cost = (stride: Polynomial): number =>
    offsets.reduce(
      (total, offset, k) => total + (isRepeated(k) ? 0 : costOf(offset.dividedBy(stride).remainder, references[k])),
      0,
    );
  const ranked = [...candidates.values()].map((stride) => ({ stride, cost: cost(stride) }));
  return ranked.sort((a, b) => a.cost - b.cost)[0].stride;
}

/**
 * Division reads A[i][n - 1] as [i + 1][-1]. A subscript that is always negative borrows a row, and one
 * that always lies beyond its row, as when A[i][j + 1 - n] is read as [i - 1][j + 1], gives one back.
 */
function withBorrows(
  { premises, region }: Modelling,
  references: readonly Reference[],
  dimensions: Dimension[],
): Dimension[] {
  const result = dimensions.map(({ stride, subscripts }) => ({ stride, subscripts: [...subscripts] }));
  for (let d = result.length - 1; d > 0; d--) {
    const [outer, inner] = [result[d - 1], result[d]];
    const extent = outer.stride.affineRatio(inner.stride);
    if (!extent) continue;
    for (const [k, { domain }] of references.entries()) {
      const [row, column] = [outer.subscripts[k], inner.subscripts[k]];
      // The first row of a plane may borrow in its turn, from the plane before.
      const leading = result.slice(region.facts.isBasic ? d - 1 : 0, d).map(({ subscripts }) => subscripts[k]);
      const isFirstRow = leading.every(({ isConstant, constant }) => isConstant && constant <= 0n);
      const borrows = !isFirstRow && premises.proves(domain, lessThan(column, 0));
      if (!borrows && (column.isConstant || !premises.proves(domain, atLeast(column, extent)))) continue;
      inner.subscripts[k] = borrows ? column.plus(extent) : column.minus(extent);
      outer.subscripts[k] = row.plus(borrows ? -1 : 1);
    }
  }
  return result;
}

/** A reference that sees the memory in another shape than the rest: as flat, or with other row lengths. */
function findMisfit(
  { parameters }: Modelling,
  references: readonly Reference[],
  dimensions: readonly Dimension[],
): Reference | undefined {
  const moves = (subscript: Affine): boolean => subscript.variables().some(isCounter);
  for (let d = 1; d < dimensions.length; d++) {
    const [outer, inner] = [dimensions[d - 1], dimensions[d]];
    const areUnrelated =
      inner.stride.degree > 0 &&
      !outer.stride.affineRatio(inner.stride) &&
      !references.some((_, k) => moves(outer.subscripts[k]) && moves(inner.subscripts[k]));
    const runsAcrossRows = ({ domain }: Reference, k: number): boolean =>
      !moves(outer.subscripts[k]) &&
      domain.pieces.some(({ constraints }) =>
        constraints.some(({ expression }) => {
          const names = expression.variables();
          const isBound = names.some((name) => isCounter(name) && inner.subscripts[k].mentions(name));
          return isBound && names.some((name) => parameters.isProduct(name));
        }),
      ) &&
      outer.stride.degree - inner.stride.degree === 1;
    const misfit = references.find((reference, k) =>
      areUnrelated ? moves(inner.subscripts[k]) : runsAcrossRows(reference, k),
    );
    if (misfit) return misfit;
  }
  return undefined;
}

function staysInRows(
  { premises }: Modelling,
  references: readonly Reference[],
  dimensions: readonly Dimension[],
): boolean {
  const innermost = dimensions.at(-1)?.stride.asConstant;
  if (dimensions.length > 0 && (innermost === undefined || abs(innermost) < references[0].bytes)) return false;
  return dimensions.slice(1).every(({ stride, subscripts }, d) => {
    const extent = dimensions[d].stride.affineRatio(stride);
    if (!extent) return false;
    const checked = new Set<string>();
    return references.every(({ domain }, k) => {
      const key = `${subscripts[k].key} ${domain.pieces.map((piece) => piece.key)}`;
      if (checked.has(key)) return true;
      checked.add(key);
      return [atLeast(subscripts[k], Affine.zero), lessThan(subscripts[k], extent)].every((bound) =>
        premises.proves(domain, bound),
      );
    });
  });
}
