/**
 * A nest's run-time tests for a reader: together they say the same as the guard's, but none repeats what follows from
 * the others. A product, minimum or maximum counts as a variable named by its text, which makes every test affine.
 */
import {
  Affine,
  atLeast,
  atMost,
  BudgetExceeded,
  type Constraint,
  IntegerSet,
  Polyhedron,
  withBudget,
} from "@hedron/polyhedra";
import type { Formula, Test } from "@hedron/scop";

const steps = 200_000;

/** One set for each test, over the parameters and such variables. It is the universe if the test adds nothing. */
export function withoutRepetition(tests: readonly Test[], context: Polyhedron): IntegerSet[] {
  const terms = new Terms();
  const sets = tests.map((test) => terms.setOf(test));
  try {
    withBudget(steps, () => {
      // Of two tests that say the same, the earlier stays.
      for (const at of [...sets.keys()].reverse()) {
        const known = sets.toSpliced(at, 1).reduce((all, other) => all.intersect(other.hull()), context);
        sets[at] = terms.simplified(sets[at], known);
      }
    });
  } catch (error) {
    if (!(error instanceof BudgetExceeded)) throw error;
  }
  return sets;
}

class Terms {
  /** The factors of each variable that stands for a product. */
  private readonly products = new Map<string, readonly Affine[]>();

  setOf(test: Test): IntegerSet {
    if (test.kind === "within") return test.set;
    if (test.kind === "atMost") return IntegerSet.of(Polyhedron.of([atMost(this.of(test.left), this.of(test.right))]));
    const parts = test.operands.map((operand) => this.setOf(operand));
    if (test.kind === "any") return parts.reduce((all, part) => all.union(part), IntegerSet.empty);
    return parts.reduce((all, part) => all.intersect(part), IntegerSet.universe);
  }

  /** A set that agrees with this one where `known` holds. */
  simplified(set: IntegerSet, known: Polyhedron): IntegerSet {
    let pieces = set.pieces.map((piece) => this.lean(piece, known));
    for (const piece of [...pieces]) {
      const facts = this.withLeastProducts(known.intersect(piece));
      const others = pieces.toSpliced(pieces.indexOf(piece), 1);
      if (others.some((other) => facts.isSubsetOf(other))) pieces = others;
    }
    return IntegerSet.of(...pieces);
  }

  private of(formula: Formula): Affine {
    if (formula.kind === "affine") return formula.value;
    const operands = formula.operands.map((operand) => this.of(operand));
    if (formula.kind === "sum") return Affine.sum(operands);
    if (formula.kind === "product") return this.productOf(operands);
    const texts = [...new Set(operands.map(String))];
    return texts.length === 1 ? operands[0] : Affine.variable(`${formula.kind}(${texts.join(", ")})`);
  }

  private productOf(operands: readonly Affine[]): Affine {
    const isSum = ({ terms, constant }: Affine): boolean => terms.length + Number(constant !== 0n) > 1;
    const scaleOf = (each: Affine): bigint => (isSum(each) ? 1n : (each.terms.at(0)?.coefficient ?? each.constant));
    const scale = operands.reduce((all, each) => all * scaleOf(each), 1n);
    const factors = operands
      .filter((each) => !each.isConstant)
      .map((each) => (isSum(each) ? each : Affine.ofAtom(each.terms[0].atom)));
    if (factors.length < 2) return (factors.at(0) ?? Affine.constant(1)).times(scale);
    const texts = factors.map((factor) => (isSum(factor) ? `(${factor})` : `${factor}`));
    const name = texts.sort().join(" * ");
    this.products.set(name, factors);
    return Affine.variable(name).times(scale);
  }

  private lean(piece: Polyhedron, known: Polyhedron): Polyhedron {
    const given = known.intersect(piece);
    let kept = piece.constraints.map((constraint) => this.asRoot(constraint, given) ?? constraint);
    for (const constraint of [...kept]) {
      const others = kept.filter((other) => other !== constraint);
      if (this.withLeastProducts(known.and(...others)).implies(constraint)) kept = others;
    }
    return Polyhedron.of(kept);
  }

  /** For f ≥ 0 and c > 0, fᵏ ≥ c is f ≥ ⌈ᵏ√c⌉: `n * n * n >= 4096` becomes `n >= 16`. */
  private asRoot({ kind, expression }: Constraint, given: Polyhedron): Constraint | undefined {
    const [name] = expression.variables();
    const factors = this.products.get(name);
    const least = -expression.constant;
    if (!factors || kind === "zero" || least <= 0n || !expression.plus(least).equals(Affine.variable(name)))
      return undefined;
    const [factor] = factors;
    if (!factors.every((other) => other.equals(factor)) || !given.implies(atLeast(factor, 0))) return undefined;
    let root = BigInt(Math.floor(Number(least) ** (1 / factors.length)));
    while (root ** BigInt(factors.length) < least) root++;
    return atLeast(factor, root);
  }

  /** Where no factor is negative, a product is at least that of their least values. */
  private withLeastProducts(set: Polyhedron): Polyhedron {
    const bounds = [...this.products].flatMap(([name, factors]) => {
      const minima = factors.map((factor) => set.minimum(factor));
      const values = minima.flatMap((least) => (least.kind === "bounded" && least.value >= 0n ? [least.value] : []));
      const least = values.reduce((all, value) => all * value, 1n);
      return values.length === factors.length ? [atLeast(Affine.variable(name), least)] : [];
    });
    return set.and(...bounds);
  }
}
