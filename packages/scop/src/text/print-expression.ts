import { floatValue, type Type, textConstant } from "@hedron/ir";
import { type Access, type Expression, nodesOf, operandsOf } from "../expression.ts";
import type { Formula, Test } from "../formula.ts";

/** The C operator of an opcode, and how tightly it binds. */
const operators = new Map<string, readonly [string, number]>(
  Object.entries({
    or: ["|", 1],
    xor: ["^", 2],
    and: ["&", 3],
    shl: ["<<", 5],
    ashr: [">>", 5],
    add: ["+", 6],
    fadd: ["+", 6],
    sub: ["-", 6],
    fsub: ["-", 6],
    mul: ["*", 7],
    fmul: ["*", 7],
    sdiv: ["/", 7],
    fdiv: ["/", 7],
    srem: ["%", 7],
    frem: ["%", 7],
  } as const),
);
const loosest = 0;
const tightest = 8;

export function printAccess({ array, subscripts }: Access): string {
  return array + subscripts.map((subscript) => `[${subscript}]`).join("");
}

/** In C's notation where C has one, without types and flags. A shared operation is `(#1 := …)`, and later `#1`. */
export function printExpression(root: Expression): string {
  const uses = new Map<Expression, number>();
  for (const operand of nodesOf(root).flatMap(operandsOf)) uses.set(operand, (uses.get(operand) ?? 0) + 1);
  const labels = new Map<Expression, string>();
  const print = (node: Expression, binding: number): string => {
    const known = labels.get(node);
    if (known !== undefined) return known;
    const [text, strength] = printNode(node, print);
    if (operandsOf(node).length === 0 || (uses.get(node) ?? 0) < 2) return strength < binding ? `(${text})` : text;
    labels.set(node, `#${labels.size + 1}`);
    return `(#${labels.size} := ${text})`;
  };
  return print(root, loosest);
}

function printNode(node: Expression, print: (node: Expression, binding: number) => string): [string, number] {
  const applied = (name: string): [string, number] => [
    `${name}(${operandsOf(node)
      .map((operand) => print(operand, loosest))
      .join(", ")})`,
    tightest,
  ];
  switch (node.kind) {
    case "constant":
      return [printConstant(node.type, node.text), tightest];
    case "input":
      return [node.name, tightest];
    case "index":
      return [`${node.value}`, /^\w+$/.test(`${node.value}`) ? tightest : loosest];
    case "read":
      return [printAccess(node.access), tightest];
    case "indirectRead":
      return [`${node.array}[byte ${print(node.operands[0], loosest)}]`, tightest];
    case "indirectWrite": {
      const [bytes, value] = node.operands.map((operand) => print(operand, loosest));
      return [`${node.array}[byte ${bytes}] = ${value}`, loosest];
    }
    case "call":
      return applied(node.callee.replace(/^llvm\.(.*?)(\.[fi]\d+)*$/, "$1"));
    case "piecewise":
      return [
        `{ ${node.cases.map(({ where, value }) => `${print(value, loosest)} if ${where}`).join("; ")} }`,
        tightest,
      ];
    case "conditional": {
      const [condition, ifTrue, ifFalse] = node.operands.map((operand) => print(operand, loosest + 1));
      return [`${condition} ? ${ifTrue} : ${ifFalse}`, loosest];
    }
    case "operation": {
      if (node.opcode === "fneg") return [`-${print(node.operands[0], tightest)}`, tightest - 1];
      const operator = operators.get(node.opcode);
      if (operator === undefined) return applied(node.predicate ? `${node.opcode}.${node.predicate}` : node.opcode);
      const [symbol, strength] = operator;
      return [`${print(node.operands[0], strength)} ${symbol} ${print(node.operands[1], strength + 1)}`, strength];
    }
  }
}

function printConstant(type: Type, text: string): string {
  const value = type.kind === "float" ? floatValue(textConstant(type, text)) : undefined;
  if (value === undefined || !Number.isFinite(value)) return text;
  if (Object.is(value, -0)) return "-0.0";
  return Number.isInteger(value) ? value.toFixed(1) : `${value}`;
}

export function printFormula(formula: Formula): string {
  if (formula.kind === "affine") return `${formula.value}`;
  const operands = formula.operands.map(printFormula);
  if (operands.length === 0) return formula.kind === "sum" ? "0" : "1";
  if (formula.kind === "sum") return operands.join(" + ");
  if (formula.kind === "product") return operands.map((text) => (text.includes(" ") ? `(${text})` : text)).join(" * ");
  return `${formula.kind}(${operands.join(", ")})`;
}

export function printTest(test: Test): string {
  if (test.kind === "within") return `${test.set}`;
  if (test.kind === "atMost") return `${printFormula(test.left)} <= ${printFormula(test.right)}`;
  if (test.operands.length === 0) return `${test.kind === "all"}`;
  return test.operands.map((operand) => `(${printTest(operand)})`).join(test.kind === "all" ? " and " : " or ");
}
