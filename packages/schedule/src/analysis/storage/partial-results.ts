/**
 * A reduction into one cell ties all the iterations of its outermost loop together. With a partial result for each
 * iteration they are independent, and a short loop afterwards combines the results in order. The grouping is that
 * of the loops, so the bits do not depend on the number of threads.
 */
import { atLeast, lessThan } from "@hedron/polyhedra";
import {
  accessKey,
  arrayNamed,
  type Call,
  counter,
  countersOf,
  depthOf,
  type Expression,
  isCounter,
  nodesOf,
  operandsOf,
  rewriteAccesses,
  type Scop,
  type Statement,
  substituteStatement,
} from "@hedron/scop";
import { accessesOf, mayReassociate } from "../accesses.ts";
import { isTemporary, nameSupply, renumbered, touches } from "../normalize/edits.ts";
import { readOf } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";

/** Returns the same model if it has no such reduction. */
export function withPartialResults(scop: Scop, hasThreads: boolean): Scop {
  const updates = scop.statements.filter((statement) => isSoleUpdate(scop, statement) && combinerOf(statement));
  if (updates.length === 0) return scop;
  const names = updates.map(({ name }) => name);
  const singleLoops = updates
    .map(({ position }) => position[0])
    .filter((place) => scop.statements.every((other) => other.position[0] !== place || depthOf(other) === 1));
  const statements = scop.statements.map((each) => (singleLoops.includes(each.position[0]) ? inBlocks(each) : each));
  const split = statements
    .filter(({ name }) => names.includes(name))
    .reduce<Scop>(
      (model, update) => splitUpdate(model, update, isExtremum(update.value) && !hasThreads ? laneLoopOf(update) : 0),
      { ...scop, statements },
    );
  return { ...split, statements: renumbered(split.statements) };
}

/** The statement updates one cell throughout its loops, and nothing else in them uses that array. */
export function isSoleUpdate({ statements }: Scop, update: Statement): boolean {
  const { write, position } = update;
  return (
    depthOf(update) > 0 &&
    !write.subscripts.some((value) => value.variables().some(isCounter)) &&
    accessesOf(update).every((access) => access.array !== write.array || accessKey(access) === accessKey(write)) &&
    statements.every((other) => other === update || other.position[0] !== position[0] || !touches(other, write.array))
  );
}

/** Of reals. In another order only the sign of a zero may differ, which `fmin` and `fmax` leave open. */
function isExtremum(node: Expression): node is Call {
  return node.kind === "call" && /^llvm\.m(in|ax)(num|imum|imumnum)\.f(32|64)$/.test(node.callee);
}

/** The loop along which most reads are adjacent. With a result for each of its iterations, it can run in lanes. */
function laneLoopOf(update: Statement): number {
  const adjacent = countersOf(update).map(
    (name) =>
      accessesOf(update).filter(({ subscripts }) => subscripts.length > 1 && subscripts.at(-1)?.mentions(name)).length,
  );
  return adjacent.lastIndexOf(Math.max(...adjacent));
}

const blockLength = 4096;

/** The statement of a single loop, in a loop over blocks and a loop within one. */
function inBlocks(statement: Statement): Statement {
  const [block, offset] = [counterValue(0), counterValue(1)];
  const moved = substituteStatement(statement, new Map([[counter(0), block.times(blockLength).plus(offset)]]));
  const domain = moved.domain.and(atLeast(offset, 0), lessThan(offset, blockLength));
  return { ...moved, domain, position: statement.position.toSpliced(1, 0, 0) };
}

interface Combiner {
  /** What a partial result starts from. */
  readonly start: Expression;
  combine(a: Expression, b: Expression): Expression;
}

const identities: Readonly<Record<string, string>> = { add: "0", xor: "0", mul: "1" };

function combinerOf(update: Statement): Combiner | undefined {
  const { value, write, reduction, predicate } = update;
  const { type } = value;
  if (value.kind !== "operation" && value.kind !== "call") return undefined;
  if (reduction !== undefined) {
    // The other operators are idempotent, so the cell's own value may enter any number of times.
    const text = identities[reduction];
    const start: Expression = text ? { kind: "constant", type, text } : readOf(write, value);
    return { start, combine: (a, b) => ({ ...value, flags: [], operands: [a, b] }) };
  }
  const usesCell = (root: Expression | undefined): boolean =>
    nodesOf(root).some((node) => node.kind === "read" && node.access.array === write.array);
  const isLink = (node: Expression): boolean =>
    node.kind === "read" ||
    (isExtremum(node) &&
      isExtremum(value) &&
      node.callee === value.callee &&
      node.operands.filter(usesCell).length === 1 &&
      node.operands.filter(usesCell).every(isLink));
  if (isExtremum(value) && !usesCell(predicate) && isLink(value))
    return { start: readOf(write, value), combine: (a, b) => ({ ...value, operands: [a, b] }) };
  const isIeee = type.kind === "float" && (type.bits === 32 || type.bits === 64);
  if (!isIeee || usesCell(predicate) || !addsToCell(value, usesCell)) return undefined;
  return {
    start: { kind: "constant", type, text: "-0.0" },
    combine: (a, b) => ({ kind: "operation", type, opcode: "fadd", flags: value.flags, operands: [a, b] }),
  };
}

/** Whether the value is the cell plus terms without it, by additions that may be reassociated. */
function addsToCell(node: Expression, usesCell: (root: Expression) => boolean): boolean {
  if (node.kind === "read") return usesCell(node);
  if (node.kind !== "operation" && node.kind !== "call") return false;
  const isFused = node.kind === "call" && node.callee.startsWith("llvm.fmuladd.");
  const operator = node.kind === "operation" ? node.opcode : "";
  const addends = isFused ? [2] : operator === "fadd" ? [0, 1] : operator === "fsub" ? [0] : [];
  const users = operandsOf(node).flatMap((operand, index) => (usesCell(operand) ? [index] : []));
  return (
    mayReassociate(node) &&
    users.length === 1 &&
    addends.includes(users[0]) &&
    addsToCell(node.operands[users[0]], usesCell)
  );
}

function splitUpdate(scop: Scop, update: Statement, loop: number): Scop {
  const { write, value, domain, predicate } = update;
  const combiner = combinerOf(update);
  const inner = countersOf(update).toSpliced(loop, 1);
  // The program's own cell may be stored to only if the source does so.
  const exact = isTemporary(scop, write.array) ? [domain.shadow(inner)] : domain.project(inner).coalesce().pieces;
  if (combiner === undefined || exact.length !== 1 || (predicate && !isTemporary(scop, write.array))) return scop;

  const partial = { array: nameSupply(scop.arrays)(write.array), subscripts: [counterValue(0)] };
  const inNest = { ...partial, subscripts: [counterValue(loop)] };
  const { cellBytes } = arrayNamed(scop, write.array);
  const freshName = nameSupply(scop.statements);
  const adjacent = (side: number, target: Statement["write"], result: Expression): Statement => ({
    name: freshName(update.name),
    position: [update.position[0] + side, scop.statements.length],
    domain: exact[0].substitute(new Map([[counter(loop), counterValue(0)]])),
    write: target,
    value: result,
    origin: update.origin,
  });
  const total = combiner.combine(readOf(write, value), readOf(partial, value));
  const own = rewriteAccesses(update, (access) => (access.array === write.array ? inNest : access));
  return {
    ...scop,
    arrays: [
      ...scop.arrays,
      { name: partial.array, rank: 1, cellBytes, storage: { kind: "temporary", type: value.type } },
    ],
    statements: [
      ...scop.statements.map((statement) => (statement === update ? own : statement)),
      adjacent(-0.25, partial, combiner.start),
      adjacent(0.25, write, total),
    ],
  };
}
