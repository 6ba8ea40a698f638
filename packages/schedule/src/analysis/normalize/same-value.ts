/**
 * Proves that two expressions have the same bits. A read stands for the expression that its source stored, so both
 * sides are unfolded along the dataflow until they meet in the same write or the same untouched cell.
 *
 * If a proposed read is proved equal to an expression that the original evaluates, it cannot fault: its cell has
 * been written before, or the original reads that very cell.
 */
import { type Affine, IntegerSet, type Polyhedron, spend } from "@hedron/polyhedra";
import { type Expression, operandsOf, type Read, type Statement, substituteAccess } from "@hedron/scop";
import { agreeOn, atInstance } from "../case-splits.ts";
import type { Dataflow, Source } from "../dependences/dataflow.ts";
import { timeOf } from "../dependences/nearest-touch.ts";
import { isTemporary, unlessCostly } from "./edits.ts";
import { alwaysStores, integerValue, operatorKey, ownInstance, sameCell } from "./expressions.ts";
import { isWrittenBetween } from "./interference.ts";

/** The value of `node` if it is evaluated just before that instance of the statement writes. */
export interface Evaluation<Node = Expression> {
  readonly node: Node;
  readonly statement: Statement;
  readonly instance: readonly Affine[];
}

export function evaluatedIn(statement: Statement, node: Expression): Evaluation {
  return { node, statement, instance: ownInstance(statement) };
}

/** A proof gives up after this many comparisons. */
const mostComparisons = 600;
/** How far a proof unfolds. A copy counts 1 and a computation more, since a recurrence would unfold without end. */
const deepestUnfolding = 20;
const computationDepth = 5;

/** Whether the two agree throughout `where`, which is not empty. False also if no proof is found. */
export function sameValue(flow: Dataflow, a: Evaluation, b: Evaluation, where: Polyhedron): boolean {
  return unlessCostly(() => new Prover(flow).same(a, b, where, 0), false);
}

/** The sources of a read, over the variables of its instance and within `where`. */
export function sourcesAt(
  flow: Dataflow,
  { statement, instance }: Evaluation,
  read: Read,
  where: Polyhedron,
): Source[] {
  const values = atInstance(instance);
  const sources = flow.sources(statement, read.access).map((source) => ({
    where: source.where,
    writer: source.writer,
    instance: source.instance.map((value) => value.substitute(values)),
  }));
  if (sources.length === 1) return [{ ...sources[0], where }];
  const present = sources
    .map((source) => ({ ...source, where: where.intersect(source.where.substitute(values)) }))
    .filter((source) => !source.where.isEmpty());
  return present.length === 1 ? [{ ...present[0], where }] : present;
}

class Prover {
  private comparisons = 0;
  /** Shared nodes are compared once. */
  private readonly proved = new Map<Expression, { a: Evaluation; b: Evaluation; where: Polyhedron }>();

  constructor(private readonly flow: Dataflow) {}

  same(a: Evaluation, b: Evaluation, where: Polyhedron, depth: number): boolean {
    spend(4);
    if (a.node.type.text !== b.node.type.text || depth > deepestUnfolding || ++this.comparisons > mostComparisons)
      return false;
    if (a.node === b.node && a.statement === b.statement && agreeOn(where, a.instance, b.instance)) return true;
    const known = this.proved.get(a.node);
    if (
      known?.where === where &&
      known.b.node === b.node &&
      known.a.instance === a.instance &&
      known.b.instance === b.instance
    )
      return true;
    const same = this.compare(a, b, where, depth);
    if (same) this.proved.set(a.node, { a, b, where });
    return same;
  }

  private compare(a: Evaluation, b: Evaluation, where: Polyhedron, depth: number): boolean {
    const [left, right] = [a.node, b.node];
    if (left.kind === "piecewise") {
      const values = atInstance(a.instance);
      const parts = left.cases.flatMap(({ where: set, value }) =>
        set.pieces.map((piece) => ({ value, part: where.intersect(piece.substitute(values)) })),
      );
      // Cases cover the instances that they were written for. A guess moves them to others, where they may leave gaps.
      return (
        parts.every(({ value, part }) => part.isEmpty() || this.same({ ...a, node: value }, b, part, depth)) &&
        IntegerSet.of(where).isSubsetOf(IntegerSet.of(...parts.map(({ part }) => part)))
      );
    }
    if (right.kind === "piecewise" || (right.kind === "read" && left.kind !== "read"))
      return this.compare(b, a, where, depth);
    if (left.kind === "read" && right.kind === "read") {
      const [first, second] = [
        { ...a, node: left },
        { ...b, node: right },
      ];
      const isScalar = ({ access }: Read): boolean => isTemporary(this.flow.scop, access.array);
      return isScalar(right) && !isScalar(left)
        ? this.sameReads(second, first, where, depth)
        : this.sameReads(first, second, where, depth);
    }
    if (left.kind === "read") {
      return sourcesAt(this.flow, a, left, where).every((source) => this.sameAsStored(source, b, source.where, depth));
    }
    if (left.kind === "index" || right.kind === "index") {
      const [first, second] = [a, b].map(({ node, instance }) => integerValue(node)?.substitute(atInstance(instance)));
      return first !== undefined && second !== undefined && agreeOn(where, [first], [second]);
    }
    const [own, others] = [operandsOf(left), operandsOf(right)];
    return (
      operatorKey(left) === operatorKey(right) &&
      own.length === others.length &&
      own.every((node, index) => this.same({ ...a, node }, { ...b, node: others[index] }, where, depth))
    );
  }

  private sameReads(a: Evaluation<Read>, b: Evaluation<Read>, where: Polyhedron, depth: number): boolean {
    const { flow } = this;
    const [cell, otherCell] = [a, b].map(({ node, instance }) => substituteAccess(node.access, atInstance(instance)));
    const isOneArray = cell.array === otherCell.array;
    if (isOneArray) {
      if (!sameCell(cell, otherCell, where)) return false;
      const [first, second] = [a, b].map(({ statement, instance }) => timeOf(statement.position, instance));
      if (!isWrittenBetween(flow, cell, first, second, where)) return true;
    }
    return sourcesAt(flow, a, a.node, where).every((source) => {
      if (!isOneArray && isCopy(source) && isTemporary(flow.scop, cell.array))
        return this.sameAsStored(source, b, source.where, depth);
      return sourcesAt(flow, b, b.node, source.where).every((other) => {
        if (source.writer === undefined && other.writer === undefined) return isOneArray;
        if (source.writer === other.writer) return agreeOn(other.where, source.instance, other.instance);
        // A copy leads to an earlier write, which the other side may see too. So copies are unfolded first.
        const unfoldsOther = source.writer === undefined || (isCopy(other) && !isCopy(source));
        if (!unfoldsOther && this.sameAsStored(source, b, other.where, depth)) return true;
        return (unfoldsOther || isCopy(other)) && this.sameAsStored(other, a, other.where, depth);
      });
    });
  }

  private sameAsStored(source: Source, other: Evaluation, where: Polyhedron, depth: number): boolean {
    const { writer, instance } = source;
    if (writer === undefined || !alwaysStores(writer, other.node)) return false;
    const stored = { node: writer.value, statement: writer, instance };
    return this.same(stored, other, where, depth + (isCopy(source) ? 1 : computationDepth));
  }
}

function isCopy({ writer }: Source): boolean {
  return writer?.value.kind === "read" || writer?.value.kind === "piecewise";
}
