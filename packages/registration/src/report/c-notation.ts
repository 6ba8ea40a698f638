/** Statements as a C programmer would write them. The text is for reading: types and conversions are left out. */
import { type Expression, nodesOf, type Operation, printAccess, printExpression, type Statement } from "@hedron/scop";

/** How tightly the operators bind, loosest first. */
const levels = ["?:", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "unary", "atom"];
const strengthOf = (symbol: string): number => levels.findIndex((level) => level.split(" ").includes(symbol));

const symbols: Readonly<Record<string, string>> = {
  ...{ or: "|", xor: "^", and: "&", shl: "<<", ashr: ">>", lshr: ">>", add: "+", fadd: "+", sub: "-", fsub: "-" },
  ...{ mul: "*", fmul: "*", sdiv: "/", udiv: "/", fdiv: "/", srem: "%", urem: "%", frem: "%" },
  ...{ eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" },
};

const functionNames: Readonly<Record<string, string>> = {
  ...{ smax: "max", umax: "max", smin: "min", umin: "min", maxnum: "fmax", minnum: "fmin" },
};

/** The C operator of a binary opcode. */
export function symbolOf(opcode: string): string | undefined {
  return symbols[opcode];
}

/** `llvm.smax.i32` is `max`. */
export function functionName(callee: string): string {
  const plain = callee.replace(/^llvm\.(.*?)(\.[fi]\d+)*$/, "$1").replaceAll(".", "_");
  return functionNames[plain] ?? plain;
}

type Printed = readonly [text: string, outermost: string];

/** A shared subexpression longer than this is printed once, as `($1 = …)`, and later as `$1`. */
const longestRepeat = 60;

export function assignmentText({ predicate, write, value }: Pick<Statement, "predicate" | "write" | "value">): string {
  const uses = new Map<Expression, number>();
  for (const node of nodesOf(predicate, value))
    for (const operand of "operands" in node ? node.operands : []) uses.set(operand, (uses.get(operand) ?? 0) + 1);
  const labels = new Map<Expression, string>();
  const print = (node: Expression): Printed => {
    const label = labels.get(node);
    if (label !== undefined) return [label, "atom"];
    const printed = printNode(node, print);
    if ((uses.get(node) ?? 0) < 2 || printed[0].length <= longestRepeat) return printed;
    labels.set(node, `$${labels.size + 1}`);
    return [`($${labels.size} = ${printed[0]})`, "atom"];
  };
  const target = value.kind === "indirectWrite" ? "" : `${printAccess(write)} = `;
  return `${predicate ? `if (${print(predicate)[0]}) ` : ""}${target}${print(value)[0]};`;
}

function printNode(node: Expression, print: (node: Expression) => Printed): Printed {
  switch (node.kind) {
    case "constant":
      return [/^(undef|poison)$/.test(node.text) ? "/* any */ 0" : printExpression(node), "atom"];
    case "input":
    case "read":
      return [printExpression(node), "atom"];
    case "index":
      return [`${node.value}`, /^[A-Za-z_]\w*$|^\d+$/.test(`${node.value}`) ? "atom" : "+"];
    case "indirectRead":
      return [`${node.array}[byte ${print(node.operands[0])[0]}]`, "atom"];
    case "indirectWrite":
      return [`${node.array}[byte ${print(node.operands[0])[0]}] = ${print(node.operands[1])[0]}`, "?:"];
    case "piecewise":
      return (
        node.cases
          .map(({ where, value }) => ({ test: `${where}`.replaceAll(" = ", " == "), value: print(value) }))
          .reduceRight<Printed | undefined>(
            (otherwise, { test, value }) => (otherwise ? choice([[test, "|"], value, otherwise]) : value),
            undefined,
          ) ?? ["0", "atom"]
      );
    case "conditional":
      return choice(node.operands.map(print));
    case "call": {
      const name = functionName(node.callee);
      // The second operand of these is a promise to LLVM.
      const operands = node.operands.slice(0, /^(abs|ctlz|cttz)$/.test(name) ? 1 : undefined).map(print);
      if (name === "fmuladd") return binary("+", binary("*", operands[0], operands[1]), operands[2]);
      return applied(name, operands);
    }
    case "operation":
      return operation(node, node.operands.map(print));
  }
}

function operation({ opcode, predicate }: Operation, operands: readonly Printed[]): Printed {
  if (opcode === "select") return choice(operands);
  if (opcode === "fneg") return [`-${within("atom", operands[0])}`, "unary"];
  if (operands.length === 1) return operands[0];
  // A predicate's first letter tells signedness, or what a NaN gives.
  const symbol = symbolOf(predicate?.slice(-2) ?? opcode);
  if (symbol) return binary(symbol, operands[0], operands[1]);
  if (predicate === "uno") return applied("isunordered", operands);
  return predicate === "ord" ? [`!${applied("isunordered", operands)[0]}`, "unary"] : applied(opcode, operands);
}

function within(symbol: string, [text, outermost]: Printed, isRightOperand = false): string {
  return strengthOf(outermost) < strengthOf(symbol) + Number(isRightOperand) ? `(${text})` : text;
}

function binary(symbol: string, left: Printed, right: Printed): Printed {
  return [`${within(symbol, left)} ${symbol} ${within(symbol, right, true)}`, symbol];
}

function choice([test, ifTrue, ifFalse]: readonly Printed[]): Printed {
  return [`${within("|", test)} ? ${within("|", ifTrue)} : ${ifFalse[0]}`, "?:"];
}

function applied(name: string, operands: readonly Printed[]): Printed {
  return [`${name}(${operands.map(([text]) => text).join(", ")})`, "atom"];
}
