/** The parts of a statement that the guard can evaluate, ahead of the nest. */
import { i1, type Value, zeroOf } from "@hedron/ir";
import {
  arrayNamed,
  arraysReadIn,
  type Evaluation,
  type Expression,
  evaluationsOf,
  nodesOf,
  operandsOf,
  raggedTestOf,
  type Scop,
  scatteredArraysOf,
} from "@hedron/scop";
import { scalarEvaluator } from "../emit/expressions.ts";
import type { Frame } from "../emit/frame.ts";
import { everyLane, type Mask, wanting } from "../emit/masks.ts";
import { Memory } from "../emit/memory.ts";
import { concealed } from "../emit/opaque.ts";
import { truthOf } from "../emit/writer.ts";
import { eagerNodes } from "../evaluation.ts";
import { mayRaise } from "../exceptions.ts";

export const always: Expression = { kind: "constant", type: i1, text: "true" };
const never: Expression = { kind: "constant", type: i1, text: "false" };

/** From memory as it is, at the point to which the counters are bound. */
export function evaluate(frame: Frame, expression: Expression, mask: Mask = everyLane): Value {
  return scalarEvaluator(new Memory(frame, false)).evaluate(expression, mask);
}

/** Zero where the condition fails. No flag is raised there, even if LLVM computes the value ahead of the branch. */
export function evaluateIf(frame: Frame, condition: Value, expression: Expression): Value {
  const { writer } = frame;
  const isExposed = mayRaise(expression) && truthOf(condition) === undefined;
  return writer.choose(
    isExposed ? concealed(writer, condition) : condition,
    () => evaluate(frame, expression, isExposed ? wanting(everyLane, condition) : everyLane),
    () => zeroOf(expression.type),
  );
}

/** Whether the expression has no effect, and reads only arrays that the region leaves alone. */
export function isKnownOnEntry(scop: Scop, expression: Expression): boolean {
  const written = new Set([...evaluationsOf(scop).map(({ write }) => write?.array), ...scatteredArraysOf(scop)]);
  return (
    arraysReadIn(expression).every((name) => !written.has(name) && arrayNamed(scop, name).storage.kind === "memory") &&
    nodesOf(expression).every((node) => node.kind !== "call" || node.effect === "none")
  );
}

/** The `i1` that tells whether an instance evaluates `target`. It evaluates nothing that the instance does not. */
export function conditionFor(
  target: Expression,
  { predicate, value }: Pick<Evaluation, "predicate" | "value">,
): Expression {
  const row = raggedTestOf(predicate);
  // The test for the row's end stays in front, where a search can find it.
  if (row && !nodesOf(...row.entered, row.isInRow).includes(target))
    return [...row.entered, row.isInRow].reduceRight(
      (rest, first) => both(first, rest),
      conditionFor(target, { predicate: row.rest, value }),
    );
  const conditions = new Map<Expression, Expression>();
  const within = (node: Expression): Expression => conditions.get(node) ?? never;
  const either = (first: Expression, second: Expression): Expression =>
    second === never ? first : choice(first, always, second);
  const derive = (node: Expression): Expression => {
    const parts = operandsOf(node).map(within);
    if (node !== target && parts.every((part) => part === never)) return never;
    if (node === target || eagerNodes(node).has(target)) return always;
    if (node.kind === "conditional") return either(parts[0], choice(node.operands[0], parts[1], parts[2]));
    if (node.kind !== "piecewise") return [...new Set(parts)].reduce(either);
    return { kind: "piecewise", type: i1, cases: node.cases.map(({ where }, k) => ({ where, value: parts[k] })) };
  };
  for (const node of nodesOf(predicate, value)) conditions.set(node, derive(node));
  return predicate ? either(within(predicate), both(predicate, within(value))) : within(value);
}

/** `first && second` */
export function both(first: Expression, second: Expression): Expression {
  return choice(first, second, never);
}

/** `test ? ifTrue : ifFalse` */
function choice(test: Expression, ifTrue: Expression, ifFalse: Expression): Expression {
  if (test === always || ifTrue === ifFalse) return ifTrue;
  if (test === never) return ifFalse;
  if (ifTrue === always && ifFalse === never) return test;
  return { kind: "conditional", type: ifTrue.type, operands: [test, ifTrue, ifFalse] };
}
