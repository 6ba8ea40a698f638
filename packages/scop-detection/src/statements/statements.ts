/** One statement for each store and each value that needs a temporary, in the original order. */
import { floatConstant, type Instruction, integerType, type Type } from "@hedron/ir";
import type { IntegerSet } from "@hedron/polyhedra";
import type { Access, Expression, ScopArray, Site, Statement } from "@hedron/scop";
import type { Arrays } from "../memory/arrays.ts";
import type { Reference } from "../memory/references.ts";
import type { Modelling } from "../modelling.ts";
import { integerLiteral, operation } from "../operations.ts";
import { errnoOf } from "../regions/effects.ts";
import { Declined } from "../rejection.ts";
import { Body, type BodySources } from "./body.ts";
import { Copies, isVariable, type Place } from "./copies.ts";
import type { DataFlow } from "./data-flow.ts";
import { Placement } from "./placement.ts";
import { type Variable, Variables } from "./variables.ts";

export interface Statements {
  readonly statements: readonly Statement[];
  readonly temporaries: readonly ScopArray[];
  readonly liveOuts: Site["liveOuts"];
}

/** An assignment before its domain is cut into polyhedra. */
interface Assignment {
  readonly place: Place;
  readonly origin: Instruction;
  readonly domain: IntegerSet;
  /** Beyond those of the place. */
  readonly loops?: number;
  readonly write: Access;
  readonly reference?: Reference;
  value(body: Body): Expression;
}

/** Normalization takes time in the square of this, much of it outside the solver that the budget counts. */
const mostAssignments = 200;

export function limitAssignments(count: number): void {
  if (count > mostAssignments)
    throw new Declined("too-many-assignments", undefined, `at least ${count}, and the limit is ${mostAssignments}`);
}

export function buildStatements(modelling: Modelling, flow: DataFlow, arrays: Arrays): Statements {
  const { region, premises } = modelling;
  const variables = new Variables(modelling, flow);
  const copies = new Copies(modelling, flow, variables);
  const placement = new Placement(modelling, flow, variables, copies);
  const names = new Map<Variable, string>();
  const nameOf = (variable: Variable): string => {
    const name = names.get(variable) ?? modelling.names.fresh(variable.stem);
    names.set(variable, name);
    return name;
  };
  const sources: BodySources = { modelling, flow, placement, arrays, nameOf };
  const assignments = [
    ...[...placement.statements]
      .reverse()
      .flatMap(([instruction, place]) => assignmentsOf(sources, instruction, place)),
    ...copies.all.map(
      ({ place, origin, target, source }): Assignment => ({
        place,
        origin,
        domain: place.domain,
        write: { array: nameOf(target), subscripts: [] },
        value: (body) => (isVariable(source) ? body.read(source) : body.operand(source)),
      }),
    ),
  ].sort((a, b) => a.place.order - b.place.order);
  limitAssignments(assignments.length);

  const errors = new Set([...flow.effects].flatMap(errnoOf));
  const keepsOrder = (origin: Instruction): boolean =>
    origin.opcode === "store" ? flow.indirect.has(origin) : errors.size > 1 && errnoOf(origin).length > 0;
  const positions = new Positions();
  const statements: Statement[] = [];
  for (const { place, origin, domain, loops = 0, write, reference, value } of assignments) {
    const position = [...positions.of([...region.loopsAround(place.loop), place]), ...Array<number>(loops).fill(0)];
    for (const piece of premises.simplify(domain).disjointPieces()) {
      limitAssignments(statements.length + 1);
      const body = new Body(sources, place, piece);
      const predicate = body.predicate(reference);
      statements.push({
        name: `S${statements.length}`,
        position,
        domain: piece,
        write,
        value: value(body),
        ...(predicate && { predicate }),
        ...(keepsOrder(origin) && { ordered: true }),
        origin,
      });
    }
  }
  const liveOuts = [...copies.liveOuts].map(([instruction, variable]) => ({ instruction, array: nameOf(variable) }));
  const temporaries = [...names].map(
    ([{ type }, name]): ScopArray => ({
      name,
      rank: 0,
      cellBytes: region.facts.layout.sizeOf(type),
      storage: { kind: "temporary", type },
    }),
  );
  return { statements, temporaries, liveOuts };
}

/** Numbers the children of each loop in the order in which they are first met. */
class Positions {
  private readonly children = new Map<object | undefined, object[]>();

  of(path: readonly object[]): number[] {
    return path.map((node, depth) => {
      const siblings = this.children.get(path[depth - 1]) ?? [];
      this.children.set(path[depth - 1], siblings);
      if (siblings.at(-1) !== node) siblings.push(node);
      return siblings.length - 1;
    });
  }
}

function assignmentsOf(
  { flow, placement, arrays, nameOf }: BodySources,
  origin: Instruction,
  place: Place,
): Assignment[] {
  const block = flow.blockOperations.get(origin);
  if (block) {
    const { target, source, loops } = block;
    const value = (body: Body): Expression =>
      source ? body.loaded(source) : repeated(body.operand(origin.operands[1]), target.type, Number(target.bytes));
    return [{ place, origin, domain: target.domain, loops, write: arrays.accessOf(target), value }];
  }
  const home = placement.homeOf(origin);
  if (home) {
    const write = { array: nameOf(home), subscripts: [] };
    return [{ place, origin, domain: place.domain, write, value: (body) => body.computed(origin) }];
  }
  return (flow.references.get(origin) ?? []).map((reference) => ({
    // Only statements with disjoint domains share a position.
    place: reference.choices ? { ...place } : place,
    reference,
    origin,
    domain: reference.domain,
    write: arrays.accessOf(reference),
    value: (body) => body.operand(origin.operands[0]),
  }));
}

/** The value of the type all of whose bytes are the given one. */
function repeated(byte: Expression, type: Type, bytes: number): Expression {
  const word = integerType(8 * bytes);
  const ones = BigInt(`0x${"01".repeat(bytes)}`);
  const fixed =
    byte.kind === "constant" && /^-?\d+$/.test(byte.text) ? BigInt.asUintN(8, BigInt(byte.text)) : undefined;
  if (fixed === 0n && (type.text === "float" || type.text === "double")) {
    return { kind: "constant", type, text: floatConstant(type, 0).text };
  }
  const spread = (): Expression =>
    bytes === 1 ? byte : operation("mul", word, operation("zext", word, byte), integerLiteral(word, ones));
  const bits = fixed === undefined ? spread() : integerLiteral(word, BigInt.asIntN(word.bits, fixed * ones));
  return type.kind === "integer" ? bits : operation(type.kind === "pointer" ? "inttoptr" : "bitcast", type, bits);
}
