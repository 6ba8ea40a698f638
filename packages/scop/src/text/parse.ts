import { f64, i32, poison, ptr, type Type } from "@hedron/ir";
import { Affine, atLeast, Polyhedron } from "@hedron/polyhedra";
import type { Expression } from "../expression.ts";
import { affineFormula, type Formula } from "../formula.ts";
import type { Input, Scop, ScopArray, Statement } from "../model.ts";
import { counter } from "../statement.ts";
import { affineOf, type Bindings, intersections, jointPieces, partitionOf } from "./affine-terms.ts";
import {
  type Assignment,
  type Command,
  type Loop,
  type Program,
  parseProgram,
  type Reference,
  subterms,
  type Term,
} from "./syntax.ts";
import { ScopSyntaxError } from "./tokens.ts";
import { conditionOfTerm, convert, isAffineCondition, valueOfTerm } from "./value-terms.ts";

/** The extent of each dimension of an array that is not declared. */
const defaultExtent = Affine.constant(1000);

/**
 * Reads a model from C-like text:
 *
 *     float A[n][m], s;
 *     for (i = 0; i < n; i++)
 *       S: A[i][0] += alpha * B[i + 1];
 *
 * Declarations are optional, and the default type is `double`. A scalar that is written is a temporary. Any other name
 * in a bound, a subscript or an affine `if` is a parameter, and in a value an input. Statements without a label are
 * S0, S1, …; where a domain is a union, its pieces are S, S_1, …. The variable of a loop with step 1 is the counter
 * itself; any other is start + step·counter. An `if` that depends on data may hold one assignment: its predicate.
 *
 * @throws ScopSyntaxError
 */
export function parseScop(text: string): Scop {
  return new ModelBuilder(parseProgram(text)).build();
}

/** What encloses a command. */
interface Surroundings {
  readonly bindings: Bindings;
  readonly domain: readonly Polyhedron[];
  /** The positions of the enclosing loops. */
  readonly prefix: readonly number[];
  /** The next free position in the innermost of them. */
  readonly cursor: { next: number };
}

class ModelBuilder {
  private readonly written: ReadonlySet<string>;
  private readonly parameters: Bindings;
  private readonly inputs = new Map<string, Input>();
  private readonly arrays = new Map<string, ScopArray>();
  private readonly statements: Statement[] = [];
  private assignments = 0;

  constructor(private readonly program: Program) {
    const commands = allCommands(program.body);
    this.written = new Set(commands.flatMap((command) => (command.kind === "assignment" ? command.target.name : [])));
    this.parameters = new Map(parameterNames(program, this.written).map((name) => [name, Affine.variable(name)]));
  }

  build(): Scop {
    const names = [...this.parameters.keys()];
    for (const name of names) this.addInput(name, this.program.declarations.get(name)?.type ?? i32);
    this.addCommands(this.program.body, {
      bindings: this.parameters,
      domain: [Polyhedron.universe],
      prefix: [],
      cursor: { next: 0 },
    });
    return {
      inputs: [...this.inputs.values()],
      parameters: names.map((name) => ({ name, input: name, signed: true })),
      context: Polyhedron.universe,
      assumptions: [],
      arrays: [...this.arrays.values()],
      statements: this.statements,
    };
  }

  private addCommands(commands: readonly Command[], around: Surroundings): void {
    for (const command of commands) {
      if (command.kind === "assignment") this.addAssignment(command, around);
      else if (command.kind === "loop") this.addCommands(command.body, enterLoop(command, around));
      else this.addBranch(command.condition, command.arms, around);
    }
  }

  private addBranch(condition: Term, arms: readonly (readonly Command[])[], around: Surroundings): void {
    if (isAffineCondition(condition, around.bindings)) {
      const { holds, fails } = partitionOf(condition, around.bindings);
      this.addCommands(arms[0], { ...around, domain: intersections(around.domain, holds) });
      this.addCommands(arms[1], { ...around, domain: intersections(around.domain, fails) });
      return;
    }
    const [only, ...others] = arms[0];
    if (only?.kind !== "assignment" || others.length + arms[1].length > 0) {
      throw new ScopSyntaxError(condition.place, "an 'if' that depends on data must hold one assignment and no 'else'");
    }
    this.addAssignment(only, around, conditionOfTerm(condition, around.bindings, this.resolve));
  }

  private addAssignment(assignment: Assignment, around: Surroundings, predicate?: Expression): void {
    const { label = `S${this.assignments}`, target } = assignment;
    const { bindings, domain, prefix, cursor } = around;
    this.assignments++;
    if (bindings.has(target.name))
      throw new ScopSyntaxError(target.place, `the loop variable '${target.name}' is assigned`);
    if (this.statements.some(({ name }) => name === label))
      throw new ScopSyntaxError(target.place, `two statements are named '${label}'`);
    const { type } = this.resolve(target);
    const value = convert(valueOfTerm(assignment.value, bindings, this.resolve), type);
    const position = [...prefix, cursor.next++];
    const pieces = jointPieces(target.operands, bindings).flatMap(({ where, value: subscripts }) =>
      domain.map((piece) => ({ domain: piece.intersect(where), write: { array: target.name, subscripts } })),
    );
    for (const [index, piece] of pieces.entries()) {
      this.statements.push({
        name: index === 0 ? label : `${label}_${index}`,
        position,
        ...piece,
        value,
        ...(predicate && { predicate }),
      });
    }
  }

  private readonly resolve = ({ name, operands, place }: Reference): { kind: "input" | "array"; type: Type } => {
    const declaration = this.program.declarations.get(name);
    const type = declaration?.type ?? f64;
    const rank =
      declaration?.extents.length ?? this.arrays.get(name)?.rank ?? (this.inputs.has(name) ? 0 : operands.length);
    if (rank !== operands.length)
      throw new ScopSyntaxError(place, `'${name}' has rank ${rank}, but ${operands.length} subscripts`);
    if (rank === 0 && !this.written.has(name)) {
      this.addInput(name, type);
      return { kind: "input", type };
    }
    const extents = declaration?.extents.map((extent) => affineOf(extent, this.parameters));
    this.arrays.set(name, arrayOf(name, type, extents ?? operands.map(() => defaultExtent)));
    if (rank > 0) this.addInput(name, ptr);
    return { kind: "array", type };
  };

  private addInput(name: string, type: Type): void {
    this.inputs.set(name, { name, type, source: { kind: "host", value: poison(type) } });
  }
}

function enterLoop({ name, start, condition, step }: Loop, around: Surroundings): Surroundings {
  const count = Affine.variable(counter(around.prefix.length));
  const value = step === 1n ? count : affineOf(start, around.bindings).plus(count.times(step));
  const bindings = new Map([...around.bindings, [name, value]]);
  const { place } = start;
  const variable: Term = { kind: "reference", name, operands: [], place };
  const started =
    step === 1n
      ? partitionOf({ kind: "application", operator: ">=", operands: [variable, start], place }, bindings).holds
      : [Polyhedron.of([atLeast(count, 0)])];
  const domain = intersections(around.domain, intersections(started, partitionOf(condition, bindings).holds));
  return { bindings, domain, prefix: [...around.prefix, around.cursor.next++], cursor: { next: 0 } };
}

function arrayOf(name: string, type: Type, extents: readonly Affine[]): ScopArray {
  const cellBytes = "bits" in type ? type.bits / 8 : 8;
  if (extents.length === 0) return { name, rank: 0, cellBytes, storage: { kind: "temporary", type } };
  const strides = extents.map((_, dimension): Formula => {
    const inner = extents.slice(dimension + 1);
    const fixed = inner.reduce(
      (bytes, extent) => (extent.isConstant ? bytes * extent.constant : bytes),
      BigInt(cellBytes),
    );
    const [first = Affine.constant(1), ...rest] = inner.filter((extent) => !extent.isConstant);
    const operands = [first.times(fixed), ...rest].map(affineFormula);
    return rest.length === 0 ? operands[0] : { kind: "product", operands };
  });
  const offset = affineFormula(Affine.zero);
  const storage = { kind: "memory", base: { kind: "input", name }, offset, strides, alignment: cellBytes } as const;
  return { name, rank: extents.length, cellBytes, storage };
}

function allCommands(commands: readonly Command[]): Command[] {
  return commands.flatMap((command) => {
    if (command.kind === "assignment") return [command];
    return [command, ...allCommands(command.kind === "loop" ? command.body : command.arms.flat())];
  });
}

function parameterNames({ declarations, body }: Program, written: ReadonlySet<string>): string[] {
  const commands = allCommands(body);
  const referencesIn = (term: Term): Reference[] => subterms(term).filter((part) => part.kind === "reference");
  const subscriptsIn = (term: Term): Term[] => referencesIn(term).flatMap(({ operands }) => operands);
  const isInvariantInteger = ({ name, operands }: Reference): boolean =>
    operands.length === 0 && !written.has(name) && declarations.get(name)?.type.kind !== "float";
  const affineTerms = commands.flatMap((command) => {
    if (command.kind === "loop") return [command.start, command.condition];
    if (command.kind === "assignment") return [command.target, command.value].flatMap(subscriptsIn);
    return referencesIn(command.condition).every(isInvariantInteger)
      ? [command.condition]
      : subscriptsIn(command.condition);
  });
  const loopVariables = new Set(commands.flatMap((command) => (command.kind === "loop" ? command.name : [])));
  const found = [...[...declarations.values()].flatMap(({ extents }) => extents), ...affineTerms]
    .flatMap(referencesIn)
    .filter((reference) => isInvariantInteger(reference) && !loopVariables.has(reference.name));
  const reserved = found.find(({ name }) => /^[ia]\d+$/.test(name));
  if (reserved) throw new ScopSyntaxError(reserved.place, `'${reserved.name}' is reserved and cannot name a parameter`);
  return [...new Set(found.map(({ name }) => name))];
}
