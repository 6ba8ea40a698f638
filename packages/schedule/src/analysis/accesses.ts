import {
  type Access,
  accessKey,
  type Expression,
  nodesOf,
  operandsOf,
  raggedTestOf,
  readsOf,
  type Scop,
  type Statement,
} from "@hedron/scop";
import { memo } from "../memo.ts";

const distinctAccesses = new WeakMap<Statement, readonly Access[]>();

/** The write, then each different read that is not of the written cell. */
export function accessesOf(statement: Statement): readonly Access[] {
  let accesses = distinctAccesses.get(statement);
  if (accesses === undefined) {
    const all = [statement.write, ...readsOf(statement).map(({ access }) => access)];
    accesses = [...new Map(all.map((access) => [accessKey(access), access])).values()];
    distinctAccesses.set(statement, accesses);
  }
  return accesses;
}

/** The predicate, but for a test that stands for the end of a loop. */
export function conditionOf({ predicate }: Statement): Expression | undefined {
  const test = raggedTestOf(predicate);
  return test ? test.rest : predicate;
}

const counted = new WeakMap<Statement, Statement>();

/** The statement as it runs in a loop that ends at its bounds from data. */
export function withinItsRow(statement: Statement): Statement {
  const predicate = conditionOf(statement);
  return predicate === statement.predicate ? statement : memo(counted, statement, () => ({ ...statement, predicate }));
}

/** The nodes that every instance evaluates, whatever its data. */
export function certainNodes(statement: Statement): ReadonlySet<Expression> {
  return memo(certainties, statement, () => findCertain(statement));
}

const certainties = new WeakMap<Statement, ReadonlySet<Expression>>();
const earlyReads = new WeakMap<Statement, ReadonlySet<string>>();

function findCertain(statement: Statement): Set<Expression> {
  const certain = new Set<Expression>([statement.predicate ?? statement.value]);
  for (const node of certain) {
    if (node.kind === "piecewise") continue;
    for (const operand of node.kind === "conditional" ? node.operands.slice(0, 1) : operandsOf(node))
      certain.add(operand);
  }
  return certain;
}

/** The keys of the reads among them: those that may be made early. */
export function certainReads(statement: Statement): ReadonlySet<string> {
  const keyOf = (node: Expression): string[] => (node.kind === "read" ? [accessKey(node.access)] : []);
  return memo(earlyReads, statement, () => new Set([...certainNodes(statement)].flatMap(keyOf)));
}

export function mayReassociate(node: Expression): boolean {
  return "flags" in node && node.flags.some((flag) => flag === "reassoc" || flag === "fast");
}

const bodies = new WeakMap<Statement, readonly Expression[]>();

export function bodyOf(statement: Statement): readonly Expression[] {
  return bodies.get(statement) ?? memo(bodies, statement, () => nodesOf(statement.predicate, statement.value));
}

/** Whether data choose between two reads. LLVM makes that one load from a chosen address, which keeps a loop scalar. */
export function choosesAddress(statement: Statement): boolean {
  return bodyOf(statement).some(
    (node) => node.kind === "conditional" && node.operands.slice(1).every(({ kind }) => kind === "read"),
  );
}

export function statementNamed(scop: Scop, name: string): Statement {
  const statement = scop.statements.find((candidate) => candidate.name === name);
  if (statement === undefined) throw new Error(`the model has no statement ${name}`);
  return statement;
}

/** The one type of the array's cells, if a temporary can stand for it: it is written, and never under a predicate. */
export function typeAsTemporary({ statements }: Scop, array: string): Expression["type"] | undefined {
  const writers = statements.filter(({ write }) => write.array === array);
  if (writers.length === 0 || writers.some(({ predicate }) => predicate)) return undefined;
  const reads = statements.flatMap(bodyOf).filter((node) => node.kind === "read" && node.access.array === array);
  const [{ type }, ...others] = [...writers.map(({ value }) => value), ...reads];
  return others.every((other) => other.type.text === type.text) ? type : undefined;
}

/** A division of reals, or a root. Lanes do several in the time of one. */
export function isSlowOperation(node: Expression): boolean {
  return (node.kind === "operation" && node.opcode === "fdiv") || (node.kind === "call" && /sqrt/.test(node.callee));
}
