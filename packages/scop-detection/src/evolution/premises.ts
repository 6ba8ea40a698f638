/** What is known of the parameters, and what must be assumed of them and tested at run time. */
import {
  Affine,
  abs,
  atLeast,
  atMost,
  type Constraint,
  equal,
  IntegerSet,
  negations,
  Polyhedron,
  type Variable,
} from "@hedron/polyhedra";
import { type Assumption, isCounter, type Test } from "@hedron/scop";
import { Declined } from "../rejection.ts";
import { Polynomial } from "./polynomial.ts";
import { extremesOf } from "./polynomial-bounds.ts";
import { type Base, type Need, type Piece, pieceKey, type Symbolic } from "./symbolic.ts";

const noWrap = "no integer arithmetic wraps around";

/** Constants beyond this come from the range of a type. They would only slow down the solver. */
const typeLimit = 2n ** 30n;

/** A bound on 64-bit parameters that every real size meets, and that leaves room for sums and small multiples. */
const moderate = 2n ** 48n;

export class Premises {
  /** Holds on entry. */
  context = Polyhedron.universe;
  /** The context, and the assumed constraints that are not about the range of a type. */
  known = Polyhedron.universe;
  private readonly constraints = new Map<string, Polyhedron>();
  private readonly tests = new Map<string, { reason: string; test: Test }>();
  private readonly ranges = new Map<Variable, readonly [least: bigint, greatest: bigint]>();
  private readonly settled = new Set<string>();
  /** The assignments of a block share one domain. */
  private readonly simplified = new Map<IntegerSet, { known: Polyhedron; result: IntegerSet }>();

  declareRange(name: Variable, least: bigint, greatest: bigint): void {
    this.ranges.set(name, [least, greatest]);
  }

  learn(facts: Polyhedron): void {
    const small = facts.constraints.filter(({ expression }) => abs(expression.constant) < typeLimit);
    this.context = this.context.and(...small);
    this.known = this.known.and(...small);
  }

  /** Records what follows from the premises so far. Once those include assumptions, it is not part of the context. */
  deduce(facts: readonly Constraint[]): void {
    if (this.constraints.size === 0) this.learn(Polyhedron.of(facts));
    else this.known = this.known.and(...facts);
  }

  assume(constraint: Constraint, reason: string): void {
    if (this.known.implies(constraint)) return;
    if (this.known.and(constraint).isEmpty())
      throw new Declined("false-assumption", undefined, `it needs that ${reason}`);
    this.constraints.set(reason, (this.constraints.get(reason) ?? Polyhedron.universe).and(constraint));
    if (abs(constraint.expression.constant) < typeLimit) this.known = this.known.and(constraint);
  }

  /** Assumes values of the parameters for which the set has no point. */
  exclude(set: IntegerSet, reason: string): void {
    for (const piece of set.pieces) {
      const possible = piece.intersect(this.known);
      if (possible.isEmpty()) continue;
      for (const bad of possible.project(possible.variables().filter(isCounter)).pieces)
        this.excludeValues(bad, reason);
    }
  }

  private excludeValues(values: Polyhedron, reason: string): void {
    const bad = values.gist(this.known);
    const alternatives = bad.constraints.flatMap(negations);
    if (alternatives.length === 0) throw new Declined("false-assumption", undefined, `it needs that ${reason}`);
    // Staying within the range of a type is the one way out that ordinary sizes take.
    const inRange = alternatives.find(({ expression }) => expression.constant >= typeLimit);
    if (inRange || alternatives.length === 1) this.assume(inRange ?? alternatives[0], reason);
    else this.tests.set(bad.key, { reason, test: { kind: "within", set: IntegerSet.of(bad).complement() } });
  }

  isEmpty(set: IntegerSet | Polyhedron): boolean {
    return IntegerSet.from(set).pieces.every((piece) => piece.intersect(this.known).isEmpty());
  }

  proves(domain: IntegerSet | Polyhedron, constraint: Constraint): boolean {
    return IntegerSet.from(domain).pieces.every((piece) => piece.intersect(this.known).implies(constraint));
  }

  /** A plain set that agrees with the given one wherever the premises hold. */
  simplify(set: IntegerSet): IntegerSet {
    const { known } = this;
    const earlier = this.simplified.get(set);
    if (earlier?.known === known) return earlier.result;
    const result = (set.pieces.length > 1 ? set.intersect(known).coalesce() : set).gist(known);
    this.simplified.set(set, { known, result });
    return result;
  }

  /** Drops the pieces that the domain misses, and keeps a single one if its value serves everywhere. */
  prune(operand: Symbolic, domain: IntegerSet): Symbolic {
    if (operand.pieces.length === 1 && operand.pieces[0].where.constraints.length === 0) return operand;
    const pieces = operand.pieces.filter(({ where }) => !this.isEmpty(domain.intersect(where)));
    const agree = (general: Piece, special: Piece): boolean => {
      if (pieceKey(general) === pieceKey(special)) return true;
      const gaps = [general.value.minus(special.value), ...(rowGaps(general.base, special.base) ?? [undefined])];
      const vanishes = (gap: Affine | undefined): boolean =>
        gap !== undefined &&
        (gap.isConstant ? gap.constant === 0n : this.proves(domain.intersect(special.where), equal(gap, 0)));
      return gaps.every((gap) => vanishes(gap?.asAffine));
    };
    const candidates = pieces.length > 0 ? pieces : operand.pieces;
    const general = candidates.find((candidate) => pieces.every((piece) => agree(candidate, piece)));
    return { ...operand, pieces: general ? [{ ...general, where: Polyhedron.universe }] : pieces };
  }

  /** Proves or assumes that the needs are met throughout the domain. */
  require(needs: readonly Need[], domain: IntegerSet): void {
    for (const need of needs) {
      for (const piece of domain.pieces) {
        const where = piece.intersect(need.where);
        const key = `${need.least} ${need.greatest} ${need.value.key} ${where.key}`;
        if (this.settled.has(key)) continue;
        const value = need.value.asAffine;
        if (value) for (const bound of boundsOf(value, need)) this.requireAffine(bound, where, need.reason);
        else this.requirePolynomial(need, where.intersect(this.known));
        this.settled.add(key);
      }
    }
  }

  /** Whether the need is met without a new assumption. */
  meets(need: Need, domain: IntegerSet): boolean {
    const value = need.value.asAffine;
    if (!value) return false;
    return boundsOf(value, need).every((bound) =>
      domain.pieces.every((piece) => this.withinRanges(this.violation(bound, piece.intersect(need.where))).isEmpty()),
    );
  }

  private violation(bound: Constraint, where: Polyhedron): Polyhedron {
    return where.intersect(this.known).and(...negations(bound));
  }

  private withinRanges(set: Polyhedron): Polyhedron {
    return set.and(
      ...set.variables().flatMap((name) => {
        const range = this.ranges.get(name);
        return range ? [atLeast(Affine.variable(name), range[0]), atMost(Affine.variable(name), range[1])] : [];
      }),
    );
  }

  private requireAffine(bound: Constraint, where: Polyhedron, reason = noWrap): void {
    const bad = this.violation(bound, where);
    if (abs(bound.expression.constant) < typeLimit && bad.isEmpty()) return;
    if (this.withinRanges(bad).isRationallyEmpty()) return;
    const isFixed = !bound.expression.variables().some(isCounter) && !this.known.and(bound).isEmpty();
    const values = isFixed
      ? Polyhedron.of(negations(bound))
      : bad.shadow(bad.variables().filter(isCounter)).gist(this.known);
    const wide = values.variables().filter((name) => (this.ranges.get(name)?.[1] ?? 0n) > moderate);
    const limits = wide.flatMap((name) => boundsOf(Affine.variable(name), { least: -moderate, greatest: moderate }));
    if (abs(bound.expression.constant) > moderate && this.withinRanges(bad.and(...limits)).isRationallyEmpty()) {
      for (const limit of limits) this.assume(limit, noWrap);
    } else this.excludeValues(values, reason);
  }

  private requirePolynomial({ value, least, greatest, reason }: Need, where: Polyhedron): void {
    if (where.isEmpty()) return;
    const extremes = extremesOf(value, where);
    if (!extremes) throw new Declined("non-affine-access");
    const add = (left: Polynomial, right: Polynomial): void => {
      const gap = right.minus(left);
      const isPlain = gap.terms.every(({ coefficient }) => coefficient > 0n) && this.areNonNegative(gap, where);
      if (isPlain) return;
      if (gap.asAffine) this.requireAffine(atLeast(gap.asAffine, 0), where, reason);
      else this.assumeAtMost(left, right, reason);
    };
    if (least !== undefined) for (const low of extremes.lows) add(Polynomial.constant(least), low);
    if (greatest !== undefined) for (const high of extremes.highs) add(high, Polynomial.constant(greatest));
  }

  private areNonNegative({ terms }: Polynomial, where: Polyhedron): boolean {
    return terms.every(({ factors }) => factors.every((atom) => where.implies(atLeast(Affine.ofAtom(atom), 0))));
  }

  assumeAtMost(left: Polynomial, right: Polynomial, reason = noWrap): void {
    const test: Test = { kind: "atMost", left: left.toFormula(), right: right.toFormula() };
    this.tests.set(right.minus(left).key, { reason, test });
  }

  assumptions(): Assumption[] {
    const convex = [...this.constraints].map(([reason, all]) => {
      const needed = all.withoutRedundancy("rational").gist(this.context);
      return { reason, test: { kind: "within", set: IntegerSet.of(needed) } as const };
    });
    const open = convex.filter(({ test }) => test.set.pieces.every(({ constraints }) => constraints.length > 0));
    return [...open, ...this.tests.values()].map(({ reason, test }) => ({ kind: "holds", reason, test }));
  }
}

/** How far apart the entries are from which two bases are loaded, table by table. Nothing if the tables differ. */
function rowGaps(a: Base | undefined, b: Base | undefined): Polynomial[] | undefined {
  // In a copy of the first iteration, LLVM has put a constant in place of the counter.
  const cell = a?.kind === "row" && b?.kind === "fixed" ? b.pointer.source : undefined;
  if (a?.kind === "row" && a.table.kind === "fixed" && cell?.kind === "cell" && cell.pointer === a.table.pointer)
    return [a.offset.shifted(-cell.bytes)];
  if (a?.key !== b?.key) return undefined;
  if (a?.kind !== "row" || b?.kind !== "row") return [];
  const outer = rowGaps(a.table, b.table);
  return outer && [...outer, a.offset.minus(b.offset)];
}

function boundsOf(value: Affine, { least, greatest }: Pick<Need, "least" | "greatest">): Constraint[] {
  return [
    ...(least === undefined ? [] : [atLeast(value, least)]),
    ...(greatest === undefined ? [] : [atMost(value, greatest)]),
  ];
}
