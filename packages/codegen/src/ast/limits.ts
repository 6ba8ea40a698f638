/** Ends a loop where a bound from data says so, and takes that test out of its statements. */
import { Affine, IntegerSet, type Polyhedron, type Variable } from "@hedron/polyhedra";
import {
  arraysReadIn,
  nodesOf,
  printExpression,
  raggedTestOf,
  tripsOf,
  variablesOfFormula,
  variablesOfNode,
} from "@hedron/scop";
import { type Assignment, type AstNode, descendants, type Hold, type Loop, type Run } from "./nodes.ts";
import { withinTile } from "./tiles.ts";

export function withLimits(nodes: readonly AstNode[], context: Polyhedron): AstNode[] {
  return nodes.flatMap((node) => {
    if (node.kind === "hold" && raggedTestOf(node.assignment.predicate)) return aroundRow(node, context);
    const limit = node.kind === "loop" ? limitOf(node, context) : undefined;
    if (node.kind === "loop" && limit) return { ...node, limit, body: withoutTests(node.body) };
    return mapBodies(node, (body) => withLimits(body, context));
  });
}

/** Whether some loop has only the greatest length to end it. One row may be longer than all others together. */
export function runsToLongest(nodes: readonly AstNode[], longest: readonly Variable[]): boolean {
  return descendants(nodes).some(
    (node) =>
      node.kind === "loop" &&
      node.limit === undefined &&
      [node.lower, node.upper].flatMap(variablesOfFormula).some((name) => longest.includes(name)),
  );
}

/** The cells stay in registers only if all of them are touched whenever the loop is not empty. */
function aroundRow(hold: Hold, context: Polyhedron): AstNode[] {
  const body = withLimits(hold.body, context);
  const [loop] = body;
  const isPlain =
    body.length === 1 &&
    loop.kind === "loop" &&
    loop.limit !== undefined &&
    loop.body.every(
      (run) => run.kind === "run" && run.mask.every(({ expression }) => !expression.mentions(loop.variable)),
    );
  return isPlain ? [{ ...hold, assignment: withoutTest(hold.assignment), body }] : body;
}

function mapBodies(node: AstNode, map: (body: readonly AstNode[]) => AstNode[]): AstNode {
  if (node.kind === "run") return node;
  return { ...node, body: map(node.body), ...(node.kind === "branch" && { otherwise: map(node.otherwise) }) };
}

/** All statements must have the same test, and nothing inside the loop may change its length. */
function limitOf(loop: Loop, context: Polyhedron): Loop["limit"] {
  const inside = descendants([loop]);
  const runs = inside.filter((node) => node.kind === "run");
  const tests = runs.flatMap(({ assignment }) => raggedTestOf(assignment.predicate) ?? []);
  const spellings = new Set(tests.map((test) => `${test.position.key} ${printExpression(tripsOf(test))}`));
  if (tests.length < runs.length || spellings.size !== 1) return undefined;
  const inner = [
    ...inside.flatMap((node) => (node.kind === "loop" ? node.variable : [])),
    ...runs.flatMap(({ tile }) => tile.dimensions.map(({ variable }) => variable)),
  ];
  const [trips, shift] = [tripsOf(tests[0]), tests[0].position.minus(Affine.variable(loop.variable))];
  const needed = [...nodesOf(trips).flatMap(variablesOfNode), ...shift.variables()];
  const isWritten = (array: string): boolean => runs.some(({ assignment }) => assignment.write.array === array);
  if (needed.some((name) => inner.includes(name)) || arraysReadIn(trips).some(isWritten)) return undefined;
  const reached = ({ domain, tile }: Run): readonly Polyhedron[] =>
    domain ? withinTile(domain, tile).project([...new Set(inner)]).pieces : [];
  const when = IntegerSet.of(...runs.flatMap(reached)).coalesce();
  return { trips, shift, when: when.gist(context) };
}

function withoutTests(nodes: readonly AstNode[]): AstNode[] {
  return nodes.map((node) => ({
    ...mapBodies(node, withoutTests),
    ...("assignment" in node && { assignment: withoutTest(node.assignment) }),
  }));
}

function withoutTest(assignment: Assignment): Assignment {
  return { ...assignment, predicate: raggedTestOf(assignment.predicate)?.rest };
}
