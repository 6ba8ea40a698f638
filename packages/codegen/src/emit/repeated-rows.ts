/**
 * The last tile of a product may have fewer rows than the others. Its idle rows then repeat its last active one. They
 * touch the same cells and raise the same flags, so they need no mask, and the loop is as fast as a full tile's.
 */
import { Affine, atLeast } from "@hedron/polyhedra";
import { accessKey } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { type AstNode, accessesOf, descendants, type Hold, type Run } from "../ast/nodes.ts";
import type { Frame } from "./frame.ts";
import { constant } from "./integers.ts";
import { repeatedPoint, upTo } from "./lanes.ts";

/** Calls `emit` with the tile in that form if it has one, and otherwise as it is. Its cells must be held in registers. */
export function withRepeatedRows({ writer, integers }: Frame, hold: Hold, emit: (hold: Hold) => void): void {
  const last = lastRowOf(hold);
  if (last === undefined) {
    emit(hold);
    return;
  }
  const [rows, columns] = hold.tile.dimensions;
  const tile = { ...hold.tile, dimensions: [{ ...rows, repeats: true }, columns] };
  const unmasked = <Node extends Run | Hold>(node: Node): Node => ({
    ...node,
    tile,
    mask: node.mask.filter(({ expression }) => !expression.mentions(rows.variable)),
  });
  const rewritten = (node: AstNode): AstNode => {
    if (node.kind === "run") return unmasked(node);
    const body = node.body.map(rewritten);
    return node.kind === "branch" ? { ...node, body, otherwise: node.otherwise.map(rewritten) } : { ...node, body };
  };
  writer.when(integers.holds(atLeast(last, 0)), () => {
    const limit = integers.extremum("max", integers.affine(last), constant(0));
    const names = upTo(rows.size).map((row) => repeatedPoint(rows.variable, row));
    for (const [row, name] of names.entries())
      integers.variables.set(name, integers.extremum("min", limit, constant(row)));
    emit({ ...unmasked(hold), body: hold.body.map(rewritten) });
    for (const name of names) integers.variables.delete(name);
  });
}

/** The last active row, if one bound on the rows is all that any mask asks of them. */
function lastRowOf(hold: Hold): Affine | undefined {
  const { dimensions, lanes } = hold.tile;
  if (dimensions.length !== 2 || lanes === 1 || hold.inBounds.has(accessKey(hold.assignment.write))) return undefined;
  const [row, column] = dimensions.map(({ variable }) => variable);
  const runs = descendants(hold.body).filter((node) => node.kind === "run");
  const bounds = [hold, ...runs].map(({ mask }) => mask.filter(({ expression }) => expression.mentions(row)));
  const bound = bounds[0][0]?.expression;
  if (bound?.coefficient(row) !== -1n || bound.mentions(column) || occursInFloor(bound, row)) return undefined;
  if (!bounds.every((each) => each.length === 1 && each[0].expression.equals(bound))) return undefined;
  // A buffer whose indices are all constants lives in registers.
  const fixesRegisters = runs
    .flatMap(({ assignment }) => accessesOf(assignment))
    .map(({ subscripts }) => subscripts.flatMap((subscript) => subscript.variables()))
    .some((variables) => variables.includes(row) && variables.every((name) => name === row || name === column));
  return fixesRegisters ? undefined : bound.plus(Affine.variable(row));
}
