/** The meaning of right-hand sides, with C's conversions. */
import { f32, f64, floatConstant, i1, i32, intrinsicSuffix, type Type } from "@hedron/ir";
import { IntegerSet } from "@hedron/polyhedra";
import type { Access, Expression } from "../expression.ts";
import { type Bindings, jointPieces, partitionOf } from "./affine-terms.ts";
import { type Application, type Reference, subterms, type Term } from "./syntax.ts";
import { ScopSyntaxError } from "./tokens.ts";

/** What a name that is no loop variable or parameter stands for. */
export type Resolver = (reference: Reference) => { readonly kind: "input" | "array"; readonly type: Type };

/** For each operator, its opcode on integers and on floats. */
const opcodes = new Map<string, readonly string[]>(
  Object.entries({
    "+": ["add", "fadd"],
    "-": ["sub", "fsub"],
    "*": ["mul", "fmul"],
    "/": ["sdiv", "fdiv"],
    "%": ["srem", "frem"],
    "&": ["and"],
    "&&": ["and"],
    "|": ["or"],
    "||": ["or"],
    "^": ["xor"],
    "<<": ["shl"],
    ">>": ["ashr"],
  }),
);

const predicates = new Map<string, readonly string[]>(
  Object.entries({
    "<": ["slt", "olt"],
    "<=": ["sle", "ole"],
    ">": ["sgt", "ogt"],
    ">=": ["sge", "oge"],
    "==": ["eq", "oeq"],
    "!=": ["ne", "une"],
  }),
);

const intrinsics = new Map<string, readonly string[]>(
  Object.entries({
    min: ["smin", "minnum"],
    max: ["smax", "maxnum"],
    fabs: ["", "fabs"],
    fma: ["", "fmuladd"],
  }),
);

const errnoFunctions = new Set(["sqrt", "exp", "log", "pow", "sin", "cos"]);

export function isAffineCondition(term: Term, bindings: Bindings): boolean {
  return subterms(term).every((part) => part.kind !== "reference" || bindings.has(part.name));
}

export function valueOfTerm(term: Term, bindings: Bindings, resolve: Resolver): Expression {
  if (term.kind === "number") {
    if (/^\d+$/.test(term.text)) return { kind: "constant", type: i32, text: term.text };
    return floatLiteral(term.text.endsWith("f") ? f32 : f64, Number.parseFloat(term.text));
  }
  if (term.kind === "reference") return valueOfReference(term, bindings, resolve);
  const values = (terms: readonly Term[]): Expression[] =>
    terms.map((operand) => valueOfTerm(operand, bindings, resolve));
  if (term.operator !== "?") return applyOperator(term, unify(values(term.operands)));
  const [condition, ...rest] = term.operands;
  const arms = unify(values(rest));
  const { type } = arms[0];
  if (!isAffineCondition(condition, bindings)) {
    return { kind: "conditional", type, operands: [conditionOfTerm(condition, bindings, resolve), ...arms] };
  }
  const { holds, fails } = partitionOf(condition, bindings);
  const cases = [holds, fails].map((sets, arm) => ({ where: IntegerSet.of(...sets), value: arms[arm] }));
  return { kind: "piecewise", type, cases };
}

export function conditionOfTerm(term: Term, bindings: Bindings, resolve: Resolver): Expression {
  const value = valueOfTerm(term, bindings, resolve);
  if (value.type !== i1) throw new ScopSyntaxError(term.place, "expected a comparison");
  return value;
}

function valueOfReference(term: Reference, bindings: Bindings, resolve: Resolver): Expression {
  const index = bindings.get(term.name);
  if (index !== undefined) return { kind: "index", type: i32, value: index };
  const { kind, type } = resolve(term);
  if (kind === "input") return { kind, type, name: term.name };
  const cases = jointPieces(term.operands, bindings).map(({ where, value: subscripts }) => {
    const access: Access = { array: term.name, subscripts };
    return { where: IntegerSet.of(where), value: { kind: "read", type, access } as const };
  });
  return cases.length === 1 ? cases[0].value : { kind: "piecewise", type, cases };
}

function applyOperator({ operator, place }: Application, operands: readonly Expression[]): Expression {
  const { type } = operands[0];
  const column = type.kind === "float" ? 1 : 0;
  const constant = (text: string): Expression => ({ kind: "constant", type, text });
  if (operator === "neg")
    return column === 1 ? operation("fneg", type, operands) : operation("sub", type, [constant("0"), ...operands]);
  if (operator === "!" && type === i1) return operation("xor", type, [...operands, constant("true")]);
  const predicate = predicates.get(operator)?.[column];
  if (predicate)
    return { kind: "operation", type: i1, opcode: ["icmp", "fcmp"][column], flags: [], predicate, operands };
  const opcode = opcodes.get(operator)?.[column];
  if (opcode) return operation(opcode, type, operands);
  const intrinsic = intrinsics.get(operator)?.[column];
  if (intrinsic)
    return {
      kind: "call",
      type,
      callee: `llvm.${intrinsic}.${intrinsicSuffix(type)}`,
      flags: [],
      effect: "none",
      operands,
    };
  if (!errnoFunctions.has(operator) || column === 0)
    throw new ScopSyntaxError(place, `'${operator}' is not defined on ${type.text}`);
  return { kind: "call", type, callee: type === f32 ? `${operator}f` : operator, flags: [], effect: "errno", operands };
}

function operation(opcode: string, type: Type, operands: readonly Expression[]): Expression {
  return { kind: "operation", type, opcode, flags: ["add", "sub", "mul"].includes(opcode) ? ["nsw"] : [], operands };
}

function floatLiteral(type: Type, value: number): Expression {
  return { kind: "constant", type, text: floatConstant(type, value).text };
}

function bitsOf(type: Type): number {
  return "bits" in type ? type.bits : 0;
}

/** Converts the values to the widest of their types, where any float is wider than any integer. */
function unify(values: readonly Expression[]): Expression[] {
  const width = (type: Type): number => bitsOf(type) + (type.kind === "float" ? 1000 : 0);
  const widest = values.map(({ type }) => type).reduce((a, b) => (width(b) > width(a) ? b : a));
  return values.map((value) => convert(value, widest));
}

export function convert(value: Expression, type: Type): Expression {
  const from = value.type;
  if (from === type) return value;
  if (value.kind === "constant" && from.kind === "integer") {
    return type.kind === "float" ? floatLiteral(type, Number(value.text)) : { ...value, type };
  }
  if (from.kind !== type.kind) return operation(type.kind === "float" ? "sitofp" : "fptosi", type, [value]);
  const [widen, narrow] = type.kind === "float" ? ["fpext", "fptrunc"] : [from === i1 ? "zext" : "sext", "trunc"];
  return operation(bitsOf(type) > bitsOf(from) ? widen : narrow, type, [value]);
}
