import { Affine, atLeast, type Constraint, constraintText } from "@hedron/polyhedra";
import { axisNames, printAccess, printExpression, printFormula, printTest } from "@hedron/scop";
import { mapBound } from "../formulas.ts";
import type { Assignment, Ast, AstNode, Hold, Loop, Run } from "./nodes.ts";

type StatementText = (assignment: Assignment) => string;

function labelled({ name, predicate, write, value }: Assignment): string {
  const test = predicate ? `if (${printExpression(predicate)}) ` : "";
  return `${name}: ${test}${printAccess(write)} = ${printExpression(value)};`;
}

/** The loops in C-like text. Divisions are exact, and `floor` rounds down. */
export function printAst({ body }: Ast, statementText: StatementText = labelled): string {
  return linesOf(body, statementText).join("\n");
}

function linesOf(nodes: readonly AstNode[], statementText: StatementText): string[] {
  const indented = (body: readonly AstNode[]): string[] => linesOf(body, statementText).map((line) => `  ${line}`);
  const block = (header: string, body: readonly AstNode[]): string[] => {
    const isSingle = body.length === 1 && body[0].kind !== "allocate" && body[0].kind !== "barrier";
    return isSingle ? [header, ...indented(body)] : [`${header} {`, ...indented(body), "}"];
  };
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
        const line = statementText(node.assignment);
        return node.tile.dimensions.length === 0 ? [line] : [`unrolled (${pointsText(node)})`, `  ${line}`];
      }
      case "hold": {
        const points = node.tile.dimensions.length === 0 ? "" : `; ${pointsText(node)}`;
        return block(`in registers (${printAccess(node.assignment.write)}${points})`, node.body);
      }
      case "launch":
        return block(
          `launch (${node.grid.length > 0 ? `blocks of ${node.block.join("×")}` : "one thread"})`,
          node.body,
        );
      case "barrier":
        return ["barrier;", ...linesOf(node.body, statementText), "barrier;"];
      default: {
        const { name, extents } = node.buffer;
        return [
          `buffer ${name}${extents.map((extent) => `[${printFormula(extent)}]`).join("")};`,
          ...linesOf(node.body, statementText),
        ];
      }
    }
  });
}

function loopHeader({ variable, lower, upper, step, independent, threads, grid, limit }: Loop): string {
  const inclusive = printFormula(upper);
  const exclusive = printFormula(mapBound(upper, (value) => value.plus(1)));
  const test = exclusive.length <= inclusive.length ? `< ${exclusive}` : `<= ${inclusive}`;
  const increment = step === 1n ? "++" : ` += ${step}`;
  const kind =
    (grid && `grid_${axisNames[grid.axis]} `) ??
    (threads && `threaded (${threads.balance}, if ${printTest(threads.when)}) `) ??
    (independent ? "independent " : "");
  const byData = limit ? ` && ${limit.shift.plus(Affine.variable(variable))} < ${printExpression(limit.trips)}` : "";
  return `${kind}for (${variable} = ${printFormula(lower)}; ${variable} ${test}${byData}; ${variable}${increment})`;
}

function pointsText({ tile, mask }: Run | Hold): string {
  const box = tile.dimensions
    .map(
      ({ variable, size, spread }) => `${variable} < ${size}${spread ? ` over threads_${axisNames[spread.axis]}` : ""}`,
    )
    .join(", ");
  const lanes = tile.lanes > 1 ? `; ${tile.lanes} lanes` : "";
  const masked = mask.length > 0 ? `; where ${conjunction(mask.map(({ expression }) => atLeast(expression, 0)))}` : "";
  return box + lanes + masked;
}

function conjunction(constraints: readonly Constraint[]): string {
  return constraints.map((constraint) => constraintText(constraint).replace(" = ", " == ")).join(" && ");
}
