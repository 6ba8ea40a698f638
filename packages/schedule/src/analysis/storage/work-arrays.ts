/**
 * A work array as large as the grid, of which each step of a time loop fills a row and then uses it up, as the
 * coefficients of line solves are. Each pass over it gets a temporary, which shrinks to the rows in flight and is laid
 * out for the lanes. The array itself gets only the values that outlive their pass.
 */
import type { Affine } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  counter,
  depthOf,
  readsOf,
  rewriteAccesses,
  type Scop,
  type ScopArray,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { typeAsTemporary } from "../accesses.ts";
import { agreeOn } from "../case-splits.ts";
import { Dataflow, type Source } from "../dependences/dataflow.ts";
import { byPosition, nameSupply, renumbered, stepsPerQuestion, touches, unlessCostly } from "../normalize/edits.ts";
import { readOf } from "../normalize/expressions.ts";
import { counterValue, freeDirections } from "../rows.ts";
import { stripMined } from "../strip-mining.ts";
import { type Use, usesOf } from "./layout.ts";

/** The depth of a statement in the loops over steps, lines and the cells of a line. */
const inLine = 3;

/** Enough chains to keep the divider busy, and few enough rows for the prefetchers and the second cache. */
const linesInBlock = 16;

/** Returns the same model if it has no such array. */
export function withWorkArraysByLine(scop: Scop): Scop {
  const spelt = scop.arrays
    .filter((array) => isCandidate(scop, array))
    .reduce((model, array) => unlessCostly(() => byLine(model, array), model), scop);
  const fillers = spelt.statements.filter(({ write }) => !scop.arrays.some(({ name }) => name === write.array));
  const passes = new Map(fillers.map(({ position }) => [`${position.slice(0, 2)}`, position.slice(0, 2)]));
  return [...passes.values()].reduce((model, pass) => stripMined(model, pass, linesInBlock, true), spelt);
}

/** Each line is filled by a recurrence. Without one, the passes run in lanes as they are. */
function isCandidate({ statements }: Scop, { name, storage, rank }: ScopArray): boolean {
  const uses = usesOf(statements, name);
  const isByLine = ({ statement, access }: Use): boolean => {
    const first = uses.find((other) => passOf(other.statement) === passOf(statement))?.access;
    const [line, ...others] = access.subscripts.filter(followsLine);
    return (
      sharedDepth(statement, uses[0].statement) > 0 &&
      others.length === 0 &&
      line?.minus(counterValue(1)).isConstant &&
      first?.subscripts[access.subscripts.indexOf(line)].equals(line) === true &&
      !access.subscripts.some((value) => value.mentions(counter(0)))
    );
  };
  return (
    storage.kind === "memory" &&
    rank > 1 &&
    uses.every(isByLine) &&
    uses.some(
      ({ statement, access }) =>
        depthOf(statement) >= inLine &&
        statement.write.array === name &&
        accessKey(access) !== accessKey(statement.write),
    )
  );
}

function followsLine(subscript: Affine): boolean {
  return subscript.mentions(counter(1));
}

/** A read whose value, for some instances, comes from another pass, step or line. */
interface Import extends Source {
  readonly reader: Statement;
  readonly read: Access;
}

function byLine(scop: Scop, array: ScopArray): Scop {
  const type = typeAsTemporary(scop, array.name);
  if (type === undefined) return scop;
  const flow = Dataflow.of(scop, stepsPerQuestion);
  const users = scop.statements.filter((statement) => touches(statement, array.name)).sort(byPosition);
  const imports = users.flatMap((reader) =>
    readsOf(reader)
      .filter(({ access }) => access.array === array.name)
      .flatMap(({ access }) =>
        flow.sources(reader, access).map((source): Import => ({ ...source, reader, read: access })),
      )
      .filter((source) => !isInOwnLine(source)),
  );
  if (!imports.every(isAtEndOfLine)) return scop;

  const [arrayName, statementName] = [nameSupply(scop.arrays), nameSupply(scop.statements)];
  const names = new Map([...new Set(users.map(passOf))].map((pass) => [pass, arrayName(array.name)]));
  const inCopy = (user: Statement, access: Access): Access =>
    access.array === array.name
      ? {
          array: names.get(passOf(user)) ?? "",
          subscripts: [counterValue(0), counterValue(1), ...access.subscripts.filter((value) => !followsLine(value))],
        }
      : access;
  const cellType = { kind: "constant", type, text: "poison" } as const;
  const keyOf = ({ reader, read, where }: Import): string =>
    `${reader.position.slice(0, -1)} ${accessKey(read)} ${where.key}`;
  const firsts = imports.filter((each, at) => imports.findIndex((other) => keyOf(other) === keyOf(each)) === at);
  const loads = firsts.map(
    ({ reader, read, where }, at): Statement => ({
      name: statementName(reader.name),
      position: reader.position.with(2, reader.position[2] - 0.5 / (at + 1)),
      domain: reader.domain.intersect(where.gist(flow.known)).withExplicitEqualities(),
      write: inCopy(reader, read),
      value: readOf(read, cellType),
    }),
  );
  // In loops of their own, at the end of the line.
  const stores = users
    .filter(({ write }) => write.array === array.name)
    .flatMap((writer) => {
      const lasting = imports.some((each) => each.writer === writer)
        ? [writer.domain]
        : flow.fates(writer, "writes").flatMap(({ kind, where }) => (kind === "final" ? where.gist(flow.known) : []));
      return lasting.map(
        (where, at, all): Statement => ({
          name: statementName(writer.name),
          position: writer.position.with(2, scop.statements.length + users.indexOf(writer) + at / all.length),
          domain: writer.domain.intersect(where).withExplicitEqualities(),
          write: writer.write,
          value: readOf(inCopy(writer, writer.write), cellType),
        }),
      );
    });
  const temporary = { ...array, rank: array.rank + 1, storage: { kind: "temporary", type } } as const;
  const rewritten = scop.statements.map((statement) =>
    users.includes(statement) ? rewriteAccesses(statement, (access) => inCopy(statement, access)) : statement,
  );
  return {
    ...scop,
    arrays: [...scop.arrays, ...[...names.values()].map((name) => ({ ...temporary, name }))],
    statements: renumbered([...rewritten, ...loads, ...stores]),
  };
}

function passOf({ position }: Statement): number {
  return position[1];
}

function isInOwnLine({ reader, writer, where, instance }: Import): boolean {
  return (
    writer !== undefined &&
    sharedDepth(reader, writer) > 1 &&
    agreeOn(where, instance.slice(0, 2), [0, 1].map(counterValue))
  );
}

/** One cell of a line, which the region itself has written, is cheap to pass through the array. */
function isAtEndOfLine({ reader, writer, where }: Import): boolean {
  const loops = (statement: Statement): number => freeDirections(statement, []).length;
  return (
    writer !== undefined &&
    loops(writer) < inLine &&
    loops({ ...reader, domain: where.withExplicitEqualities() }) < inLine
  );
}
