import { atLeast, type Constraint, constraintText } from "@hedron/polyhedra";
import { printAccess, printExpression, printFormula, printTest } from "@hedron/scop";
import { mapBound } from "../formulas.ts";
import type { Ast, AstNode, Hold, Loop, Run } from "./nodes.ts";

/** The loops in C-like text. Divisions are exact, and `floor` rounds down. */
export function printAst({ body }: Ast): string {
  return linesOf(body).join("\n");
}

function linesOf(nodes: readonly AstNode[]): string[] {
  return nodes.flatMap((node) => {
    switch (node.kind) {
      case "loop":
        return block(loopHeader(node), node.body);
      case "branch": {
        const header = `if (${conjunction(node.conditions)})`;
        if (node.otherwise.length === 0) return block(header, node.body);
        return [`${header} {`, ...indented(node.body), "} else {", ...indented(node.otherwise), "}"];
      }
      case "run": {
        const { name, predicate, write, value } = node.assignment;
        const test = predicate ? `if (${printExpression(predicate)}) ` : "";
        const line = `${name}: ${test}${printAccess(write)} = ${printExpression(value)};`;
        return node.tile.dimensions.length === 0 ? [line] : [`unrolled (${pointsText(node)})`, `  ${line}`];
      }
      case "hold": {
        const points = node.tile.dimensions.length === 0 ? "" : `; ${pointsText(node)}`;
        return block(`in registers (${printAccess(node.assignment.write)}${points})`, node.body);
      }
      default: {
        const { name, extents } = node.buffer;
        return [
          `buffer ${name}${extents.map((extent) => `[${printFormula(extent)}]`).join("")};`,
          ...linesOf(node.body),
        ];
      }
    }
  });
}

function indented(nodes: readonly AstNode[]): string[] {
  return linesOf(nodes).map((line) => `  ${line}`);
}

function block(header: string, body: readonly AstNode[]): string[] {
  const isSingle = body.length === 1 && body[0].kind !== "allocate";
  return isSingle ? [header, ...indented(body)] : [`${header} {`, ...indented(body), "}"];
}

function loopHeader({ variable, lower, upper, step, independent, threads }: Loop): string {
  const inclusive = printFormula(upper);
  const exclusive = printFormula(mapBound(upper, (value) => value.plus(1)));
  const test = exclusive.length <= inclusive.length ? `< ${exclusive}` : `<= ${inclusive}`;
  const increment = step === 1n ? "++" : ` += ${step}`;
  const kind = threads
    ? `threaded (${threads.balance}, if ${printTest(threads.when)}) `
    : independent
      ? "independent "
      : "";
  return `${kind}for (${variable} = ${printFormula(lower)}; ${variable} ${test}; ${variable}${increment})`;
}

function pointsText({ tile, mask }: Run | Hold): string {
  const box = tile.dimensions.map(({ variable, size }) => `${variable} < ${size}`).join(", ");
  const lanes = tile.lanes > 1 ? `; ${tile.lanes} lanes` : "";
  const masked = mask.length > 0 ? `; where ${conjunction(mask.map(({ expression }) => atLeast(expression, 0)))}` : "";
  return box + lanes + masked;
}

function conjunction(constraints: readonly Constraint[]): string {
  return constraints.map((constraint) => constraintText(constraint).replace(" = ", " == ")).join(" && ");
}
