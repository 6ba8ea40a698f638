/** Builds the expression graphs of one statement. */
import {
  type Block,
  type Instruction,
  i1,
  i64,
  isTerminator,
  type Load,
  type Phi,
  type Store,
  type Type,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { Affine, IntegerSet, type Polyhedron, spend } from "@hedron/polyhedra";
import type { Expression } from "@hedron/scop";
import type { Edge } from "../control/edges.ts";
import type { Polynomial } from "../evolution/polynomial.ts";
import type { Choice } from "../evolution/symbolic.ts";
import type { AddressSum } from "../memory/address-sums.ts";
import type { Arrays } from "../memory/arrays.ts";
import type { Reference } from "../memory/references.ts";
import type { Modelling } from "../modelling.ts";
import { comparison, displaced, integerLiteral, operation, operationOf, resized, scaledSum } from "../operations.ts";
import type { Place } from "./copies.ts";
import type { DataFlow } from "./data-flow.ts";
import type { Placement } from "./placement.ts";
import type { Variable } from "./variables.ts";

/** What the bodies of a region's statements are built from. */
export interface BodySources {
  readonly modelling: Modelling;
  readonly flow: DataFlow;
  readonly placement: Pick<Placement, "homeOf">;
  readonly arrays: Arrays;
  nameOf(variable: Variable): string;
}

const truth = integerLiteral(i1, 1n);
const falsehood = integerLiteral(i1, 0n);

export class Body {
  private readonly built = new Map<Value | Variable, Expression>();
  private readonly predicates = new Map<Block | undefined, Map<Block, Expression>>();

  constructor(
    private readonly sources: BodySources,
    private readonly place: Place,
    private readonly domain: Polyhedron,
  ) {}

  /** The value as a user sees it. */
  operand(operand: Value): Expression {
    const { flow, placement } = this.sources;
    const value = flow.resolve(operand);
    const instruction = flow.computation(value);
    const home = instruction && placement.homeOf(instruction);
    if (home) return this.read(home);
    return this.shared(value, () => (instruction ? this.computed(instruction) : this.leaf(value)));
  }

  read(variable: Variable): Expression {
    const access = { array: this.sources.nameOf(variable), subscripts: [] };
    return this.shared(variable, () => ({ kind: "read", type: variable.type, access }));
  }

  loaded(reference: Reference): Expression {
    return {
      kind: "read",
      type: reference.type,
      access: this.sources.arrays.accessOf(reference),
      origin: reference.instruction,
    };
  }

  /** The instruction's own computation; for a branch, its condition. */
  computed(instruction: Instruction): Expression {
    if (instruction.opcode === "load") return this.load(instruction);
    if (instruction.opcode === "store") return this.scatter(instruction);
    if (instruction.opcode === "phi") return this.choice(instruction);
    if (isTerminator(instruction)) return this.operand(instruction.operands[0]);
    const gap = this.sources.flow.gaps.get(instruction);
    // No object straddles the middle or the end of the address space.
    if (gap && instruction.opcode === "icmp")
      return comparison(instruction.predicate.replace(/^u/, "s"), this.bytesOf(gap), integerLiteral(i64, 0n));
    const { layout } = this.sources.modelling.region.facts;
    return operationOf(instruction, [...instruction.flags], layout, (operand) => this.operand(operand));
  }

  /** The condition on data under which the statement runs. */
  predicate(written?: Reference): Expression | undefined {
    const { edge, guarded } = this.place;
    const runs = edge ? this.isTaken(edge, undefined) : this.isReached(guarded, undefined);
    const predicate = written ? conditional(runs, this.isChosen(written), falsehood) : runs;
    return predicate === truth ? undefined : predicate;
  }

  private isChosen({ choices = [] }: Reference): Expression {
    return choices
      .map((choice) => this.goesThatWay(choice))
      .reduceRight((rest, first) => conditional(first, rest, falsehood), truth);
  }

  private goesThatWay({ chooser, operand }: Choice): Expression {
    const edge = this.sources.modelling.control.edge(chooser.blocks[operand], chooser.parent);
    if (edge) return this.isTakenHere(edge, undefined);
    const condition = this.operand(chooser.operands[0]);
    return operand === 1 ? condition : not(condition);
  }

  private shared(key: Value | Variable, build: () => Expression): Expression {
    spend(1);
    const expression = this.built.get(key) ?? build();
    this.built.set(key, expression);
    return expression;
  }

  private leaf(value: Value): Expression {
    const { region, invariants, evolution } = this.sources.modelling;
    const isCounter = region.definition(value)?.opcode === "phi";
    const invariant = isCounter ? undefined : invariants.of(value);
    if (invariant) return invariants.expressionOf(invariant);
    const closed = evolution.at(value, this.place.loop);
    if (!closed) throw new Error("an induction variable has lost its closed form");
    const cases = closed.pieces.map(({ where, value: polynomial, base }) => ({
      where: IntegerSet.of(where),
      build: () =>
        base?.kind === "fixed"
          ? offsetFrom(invariants.expressionOf(base.pointer), polynomial)
          : polynomialValue(polynomial, value.type),
    }));
    return this.piecewise(value.type, cases);
  }

  private load(load: Load): Expression {
    const { flow, arrays } = this.sources;
    const indirect = flow.indirect.get(load);
    if (!indirect) {
      const references = flow.references.get(load) ?? [];
      const byCase = (choices: Reference["choices"]): Expression =>
        this.piecewise(
          load.type,
          references
            .filter((reference) => reference.choices === choices)
            .map((reference) => ({ where: IntegerSet.of(reference.where), build: () => this.loaded(reference) })),
        );
      const [last, ...others] = [...new Map(references.map((each) => [each.choices, each])).values()].reverse();
      return others.reduce(
        (rest, other) => conditional(this.isChosen(other), byCase(other.choices), rest),
        byCase(last?.choices),
      );
    }
    const operands = [this.bytesOf(indirect.sum)];
    return { kind: "indirectRead", type: load.type, ...arrays.indirectOf(indirect), operands, origin: load };
  }

  private scatter(store: Store): Expression {
    const { flow, arrays } = this.sources;
    const indirect = flow.indirect.get(store);
    if (!indirect) throw new Error("an affine store has no value of its own");
    const [value] = store.operands;
    const operands = [this.bytesOf(indirect.sum), this.operand(value)];
    return { kind: "indirectWrite", type: value.type, ...arrays.indirectOf(indirect), operands, origin: store };
  }

  private bytesOf({ affine, terms }: AddressSum): Expression {
    const products = terms.map(({ index, scale }) =>
      scale.asConstant === undefined
        ? { index: operation("mul", i64, resized(this.operand(index), i64), polynomialValue(scale, i64)), scale: 1n }
        : { index: this.operand(index), scale: scale.asConstant },
    );
    const fixed = affine.asConstant;
    if (fixed === undefined) products.push({ index: polynomialValue(affine, i64), scale: 1n });
    return scaledSum(fixed ?? 0n, products);
  }

  private choice(phi: Phi): Expression {
    const { control } = this.sources.modelling;
    const incoming = this.sources.flow.incomingOf(phi);
    if (control.areDisjoint(incoming.map(({ edge }) => edge))) {
      const byValue = new Map<Value, IntegerSet>();
      for (const { edge, value } of incoming)
        byValue.set(value, edge.domain.union(byValue.get(value) ?? IntegerSet.empty));
      return this.piecewise(
        phi.type,
        [...byValue].map(([value, where]) => ({ where, build: () => this.operand(value) })),
      );
    }
    const given = control.reachOf(phi.parent).guarded;
    const last = this.operand(incoming[incoming.length - 1].value);
    return incoming
      .slice(0, -1)
      .reduceRight(
        (rest, { edge, value }) => conditional(this.isTakenHere(edge, given), this.operand(value), rest),
        last,
      );
  }

  /** The first case whose set holds. Where none does, the value is in an arm that is not chosen, and the last will do. */
  private piecewise(type: Type, cases: readonly { where: IntegerSet; build: () => Expression }[]): Expression {
    if (cases.length === 1) return cases[0].build();
    const context = this.domain.intersect(this.sources.modelling.premises.known);
    const live = cases.filter(({ where }) => !where.intersect(context).isEmpty());
    const parts: { where: IntegerSet; value: Expression }[] = [];
    let rest = IntegerSet.of(context);
    for (const [index, { where, build }] of live.entries()) {
      const own = index === live.length - 1 ? rest : rest.intersect(where);
      if (own.pieces.length > 0) parts.push({ where: own.gist(context), value: build() });
      if (own !== rest) rest = rest.subtract(where);
    }
    if (parts.length <= 1) return parts[0]?.value ?? { kind: "constant", type, text: "poison" };
    return { kind: "piecewise", type, cases: parts };
  }

  /** Whether a guarded block runs, once `given` is known to. */
  private isReached(guarded: Block | undefined, given: Block | undefined): Expression {
    if (!guarded || guarded === given) return truth;
    const known = this.predicates.get(given) ?? new Map<Block, Expression>();
    this.predicates.set(given, known);
    const predicate =
      known.get(guarded) ??
      this.sources.modelling.control
        .edgesInto(guarded)
        .map((edge) => this.isTakenHere(edge, given))
        .reduceRight((rest, taken) => conditional(taken, truth, rest));
    known.set(guarded, predicate);
    return predicate;
  }

  /** Like `isTaken`, for instances that may lie outside the edge's domain. */
  private isTakenHere(edge: Edge, given: Block | undefined): Expression {
    return this.piecewise(i1, [
      { where: edge.domain, build: () => this.isTaken(edge, given) },
      { where: IntegerSet.universe, build: () => falsehood },
    ]);
  }

  private isTaken({ from, to, guarded, isDataDependent }: Edge, given: Block | undefined): Expression {
    const reached = this.isReached(guarded, given);
    if (!isDataDependent) return reached;
    const branch = terminatorOf(from);
    const home = this.sources.placement.homeOf(branch);
    const selector = home ? this.read(home) : this.computed(branch);
    const isFirst = branch.blocks[0] === to;
    if (branch.opcode === "br") return conditional(reached, isFirst ? selector : not(selector), falsehood);
    const labels = branch.operands.filter((_, k) => k > 0 && (branch.blocks[k] === to) !== isFirst);
    const matches = labels
      .map((label) => comparison("eq", selector, this.operand(label)))
      .reduce((any, match) => operation("or", i1, any, match));
    return conditional(reached, isFirst ? not(matches) : matches, falsehood);
  }
}

function not(condition: Expression): Expression {
  return operation("xor", i1, condition, truth);
}

export function conditional(test: Expression, ifTrue: Expression, ifFalse: Expression): Expression {
  if (test === truth || test === falsehood) return test === truth ? ifTrue : ifFalse;
  if (ifTrue === truth && ifFalse === falsehood) return test;
  return { kind: "conditional", type: ifTrue.type, operands: [test, ifTrue, ifFalse] };
}

function offsetFrom(pointer: Expression, bytes: Polynomial): Expression {
  return bytes.terms.length === 0 ? pointer : displaced(pointer, polynomialValue(bytes, i64));
}

function polynomialValue(polynomial: Polynomial, type: Type): Expression {
  const index = (value: Affine): Expression => ({ kind: "index", type, value });
  const linear = polynomial.filter(({ factors }) => factors.length <= 1).asAffine ?? Affine.zero;
  return polynomial.terms
    .filter(({ factors }) => factors.length > 1)
    .map(({ coefficient, factors }) =>
      factors
        .map((atom, k) => index(Affine.ofAtom(atom).times(k === 0 ? coefficient : 1n)))
        .reduce((a, b) => operation("mul", type, a, b)),
    )
    .reduce((total, term) => operation("add", type, total, term), index(linear));
}
