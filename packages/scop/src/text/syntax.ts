/** The syntax tree of the C-like notation, and its parser. */
import { f32, f64, i8, i16, i32, i64, type Type } from "@hedron/ir";
import { type Place, Tokens } from "./tokens.ts";

export interface Reference {
  readonly kind: "reference";
  readonly name: string;
  /** The subscripts; in a declaration, the extents. */
  readonly operands: readonly Term[];
  readonly place: Place;
}

/** An operator or a function with its operands. Unary minus is `neg`, and `c ? a : b` is `?`. */
export interface Application {
  readonly kind: "application";
  readonly operator: string;
  readonly operands: readonly Term[];
  readonly place: Place;
}

export type Term = Reference | Application | { readonly kind: "number"; readonly text: string; readonly place: Place };

export interface Assignment {
  readonly kind: "assignment";
  readonly label?: string;
  readonly target: Reference;
  readonly value: Term;
}

export interface Loop {
  readonly kind: "loop";
  readonly name: string;
  readonly start: Term;
  readonly condition: Term;
  readonly step: bigint;
  readonly body: readonly Command[];
}

export type Command =
  Assignment | Loop | { readonly kind: "if"; readonly condition: Term; readonly arms: readonly (readonly Command[])[] };

export interface Declaration {
  readonly type: Type;
  readonly extents: readonly Term[];
}

export interface Program {
  readonly declarations: ReadonlyMap<string, Declaration>;
  readonly body: readonly Command[];
}

const types = new Map<string, Type>(
  Object.entries({ double: f64, float: f32, char: i8, short: i16, int: i32, long: i64 }),
);

/** Binary operators, loosest first. */
const precedence = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"].map((level) =>
  level.split(" "),
);

export function parseProgram(text: string): Program {
  const tokens = new Tokens(text);
  const declarations = new Map<string, Declaration>();
  for (let type = types.get(tokens.peek().text); type !== undefined; type = types.get(tokens.peek().text)) {
    tokens.take();
    do {
      const { name, operands } = parseReference(tokens);
      declarations.set(name, { type, extents: operands });
    } while (tokens.accept(","));
    tokens.expect(";");
  }
  const body: Command[] = [];
  while (tokens.peek().kind !== "end") body.push(...parseCommands(tokens));
  return { declarations, body };
}

function parseCommands(tokens: Tokens): Command[] {
  if (tokens.accept("{")) {
    const commands: Command[] = [];
    while (!tokens.accept("}")) commands.push(...parseCommands(tokens));
    return commands;
  }
  if (tokens.accept("for")) return [parseLoop(tokens)];
  if (!tokens.accept("if")) return [parseAssignment(tokens)];
  tokens.expect("(");
  const condition = parseTerm(tokens);
  tokens.expect(")");
  return [{ kind: "if", condition, arms: [parseCommands(tokens), tokens.accept("else") ? parseCommands(tokens) : []] }];
}

function parseLoop(tokens: Tokens): Loop {
  tokens.expect("(");
  if (types.has(tokens.peek().text)) tokens.take();
  const name = tokens.takeName();
  tokens.expect("=");
  const start = parseTerm(tokens);
  tokens.expect(";");
  const condition = parseTerm(tokens);
  tokens.expect(";");
  const step = parseStep(tokens, name);
  tokens.expect(")");
  return { kind: "loop", name, start, condition, step, body: parseCommands(tokens) };
}

function parseStep(tokens: Tokens, name: string): bigint {
  tokens.expect(name);
  if (tokens.accept("++")) return 1n;
  if (tokens.accept("--")) return -1n;
  const sign = tokens.accept("+=") ? 1n : tokens.accept("-=") ? -1n : tokens.fail("'++', '--', '+=' or '-='");
  return /^[1-9]\d*$/.test(tokens.peek().text) ? sign * BigInt(tokens.take().text) : tokens.fail("a positive integer");
}

function parseAssignment(tokens: Tokens): Assignment {
  const label = tokens.peek(1).text === ":" ? tokens.takeName() : undefined;
  if (label !== undefined) tokens.take();
  const target = parseReference(tokens);
  if (!/^[-+*/&|^]?=$/.test(tokens.peek().text)) tokens.fail("an assignment");
  const { text, place } = tokens.take();
  const right = parseTerm(tokens);
  tokens.expect(";");
  const value: Term =
    text === "=" ? right : { kind: "application", operator: text[0], operands: [target, right], place };
  return { kind: "assignment", label, target, value };
}

function parseReference(tokens: Tokens): Reference {
  const { place } = tokens.peek();
  const name = tokens.takeName();
  const operands: Term[] = [];
  while (tokens.accept("[")) {
    operands.push(parseTerm(tokens));
    tokens.expect("]");
  }
  return { kind: "reference", name, operands, place };
}

function parseTerm(tokens: Tokens): Term {
  const condition = parseBinary(tokens, 0);
  const { place } = tokens.peek();
  if (!tokens.accept("?")) return condition;
  const ifTrue = parseTerm(tokens);
  tokens.expect(":");
  return { kind: "application", operator: "?", operands: [condition, ifTrue, parseTerm(tokens)], place };
}

function parseBinary(tokens: Tokens, level: number): Term {
  if (level === precedence.length) return parseUnary(tokens);
  let left = parseBinary(tokens, level + 1);
  while (precedence[level].includes(tokens.peek().text)) {
    const { text, place } = tokens.take();
    left = { kind: "application", operator: text, operands: [left, parseBinary(tokens, level + 1)], place };
  }
  return left;
}

function parseUnary(tokens: Tokens): Term {
  const { kind, place } = tokens.peek();
  if (kind === "number") return { kind, text: tokens.take().text, place };
  if (tokens.accept("-")) return { kind: "application", operator: "neg", operands: [parseUnary(tokens)], place };
  if (tokens.accept("!")) return { kind: "application", operator: "!", operands: [parseUnary(tokens)], place };
  if (tokens.accept("(")) {
    const inner = parseTerm(tokens);
    tokens.expect(")");
    return inner;
  }
  if (kind !== "name") return tokens.fail("an expression");
  if (tokens.peek(1).text !== "(") return parseReference(tokens);
  const operator = tokens.takeName();
  tokens.take();
  const operands = [parseTerm(tokens)];
  while (tokens.accept(",")) operands.push(parseTerm(tokens));
  tokens.expect(")");
  return { kind: "application", operator, operands, place };
}

/** The term and all the terms within it. */
export function subterms(term: Term): Term[] {
  return term.kind === "number" ? [term] : [term, ...term.operands.flatMap(subterms)];
}
