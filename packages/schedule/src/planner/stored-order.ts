/**
 * An order as text that outlives the compile. Names come from the IR and vary with the flags, so statements, arrays
 * and parameters are numbered by what they do: S0 runs first, A0 is the first array that it touches, and so on.
 */
import { type Affine, BudgetExceeded, Polyhedron, parseConditions, type Variable } from "@hedron/polyhedra";
import {
  type Access,
  countersOf,
  type Formula,
  mapTree,
  type Placement,
  parseScheduleTree,
  printScheduleTree,
  type ScheduleTree,
  type Scop,
  type Statement,
  type Test,
  treeNodes,
} from "@hedron/scop";
import { accessesOf } from "../analysis/accesses.ts";
import type { ScheduleOptions } from "./options.ts";
import type { Order } from "./orders.ts";
import { isPiece, originOf, pieceOf, shapeByCuts } from "./search/splitting.ts";
import type { Spellings } from "./studies.ts";
import type { Problem } from "./workload/problem.ts";

export interface StoredOrder {
  /** The tree runs the model in which scratch arrays and reductions have a copy for each iteration. */
  readonly expanded?: true;
  /** The statements P0, P1, …: each is the part of one of the model's `where` a condition holds. */
  readonly pieces?: readonly { readonly of: string; readonly where: string }[];
  /** The lines of the tree's text. Storage for temporaries, prefetches and the lowering of tiles are added afterwards. */
  readonly nodes: readonly string[];
}

/** A stored order cannot run this region. The message says why. */
export class UnfitOrder extends Error {
  /** A file can hold any tree, so whatever the action throws is the tree's fault. */
  static onFault<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof Error) || error instanceof BudgetExceeded) throw error;
      throw new UnfitOrder(error.message);
    }
  }
}

type Names = ReadonlyMap<string, string>;

interface Renaming {
  readonly statements: Names;
  readonly arrays: Names;
  readonly parameters: Names;
}

export function storeOrder({ problem, statements, tree }: Order, { asWritten }: Spellings): StoredOrder {
  const names = numbering(problem.scop);
  const pieces = problem.scop.statements.flatMap((whole) =>
    statements.filter((each) => isPiece(each) && originOf(each).name === whole.name),
  );
  const withPieces = new Map([...names.statements, ...pieces.map(({ name }, at) => [name, `P${at}`] as const)]);
  const stored = pieces.map((piece) => {
    const origin = originOf(piece);
    const known = new Set(origin.domain.constraints.map(({ expression }) => expression.key));
    const cut = Polyhedron.of(piece.domain.constraints.filter(({ expression }) => !known.has(expression.key)));
    return { of: named(names.statements, origin.name), where: `${cut.rename(variableIn(names.parameters))}` };
  });
  return {
    ...(problem.scop !== asWritten.scop && { expanded: true }),
    ...(stored.length > 0 && { pieces: stored }),
    nodes: printScheduleTree(renamed(tree, { ...names, statements: withPieces }))
      .trimEnd()
      .split("\n"),
  };
}

/** Checks that the build can run such a tree, but not that the tree is legal. @throws UnfitOrder */
export function restoreOrder(stored: StoredOrder, spellings: Spellings, options: ScheduleOptions): Order {
  const problem = stored.expanded ? spellings.expanded : spellings.asWritten;
  if (problem === undefined) throw new UnfitOrder("the nest has no arrays to expand");
  const order = UnfitOrder.onFault(() => {
    const { statements, arrays, parameters } = numbering(problem.scop);
    const names = { statements: inverse(statements), arrays: inverse(arrays), parameters: inverse(parameters) };
    const pieces = (stored.pieces ?? []).map(({ of, where }, at) => {
      const origin = problem.scop.statements.find(({ name }) => name === named(names.statements, of));
      const [cut, ...others] = parseConditions(where).pieces;
      if (!origin || !cut || others.length > 0) throw new Error(`'${where}' is not one convex part of ${of}`);
      const own = cut.rename(variableIn(names.parameters));
      return { piece: pieceOf(origin, `${origin.name}_p${at}`, own), cut: own };
    });
    const withPieces = new Map([
      ...names.statements,
      ...pieces.map(({ piece }, at) => [`P${at}`, piece.name] as const),
    ]);
    const tree = renamed(parseScheduleTree(stored.nodes.join("\n")), { ...names, statements: withPieces });
    const parts = problem.scop.statements.flatMap((statement) => {
      const own = pieces.filter(({ piece }) => originOf(piece) === statement);
      shapeByCuts(statement, own);
      return own.length > 0 ? own.map(({ piece }) => piece) : [statement];
    });
    return { problem, statements: parts, tree };
  });
  const refusal = treeNodes(order.tree)
    .map((node) => whyRefused(node, problem, options))
    .find(Boolean);
  if (refusal) throw new UnfitOrder(refusal);
  return order;
}

/** A message about a restored order, with the statements and arrays named as in its text. */
export function inStoredNames(message: string, { problem, statements }: Order): string {
  const names = numbering(problem.scop);
  const nameOf = (word: string): string | undefined => {
    const piece = statements.find((each) => each.name === word && isPiece(each));
    return piece ? `P${word.slice(word.lastIndexOf("_p") + 2)}` : names.statements.get(word);
  };
  return message
    .replace(/\bS\w+/g, (word) => nameOf(word) ?? word)
    .replace(/(?<=\b(?:on|copy of|temporary) )\w+/g, (word) => names.arrays.get(word) ?? word);
}

/** More copies of a statement than any register file holds. */
const mostPoints = 4096;

function whyRefused(node: ScheduleTree, { target, hasThreads }: Problem, options: ScheduleOptions): string | false {
  if (node.kind === "local") return "it gives storage to a temporary, which Hedron does itself";
  if (node.kind === "launch") return "it runs on a device, for which Hedron plans itself";
  if (node.kind === "pack") return !target.hasScratchMemory && "it packs, and this build has no scratch memory";
  if (node.kind === "band") return !hasThreads && node.members.some(({ threads }) => threads) && "it has threads";
  if (node.kind !== "jam") return false;
  if (node.dimensions.reduce((points, { size }) => points * size, 1) > mostPoints)
    return `a register tile has over ${mostPoints} points`;
  if (options.registerTiling === false) return "it has a register tile, which this build rules out";
  const hasVectors = options.vectorize !== false && target.sanitizer !== "thread";
  return node.lanes > 1 && !hasVectors && "it has vectors, which this build rules out";
}

/** The names p0, p1, … that a file gives to the parameters. */
export function parameterNumbers(scop: Scop): Names {
  return numbering(scop).parameters;
}

function numbering({ statements, parameters }: Scop): Renaming {
  const numbered = (names: readonly string[], letter: string): Names =>
    new Map([...new Set(names)].map((name, at) => [name, `${letter}${at}`]));
  const earlier = (a: Statement, b: Statement): number =>
    a.position.map((place, d) => place - (b.position[d] ?? 0)).find(Boolean) ?? 0;
  const inOrder = statements.toSorted(earlier);
  const roles = new Map(parameters.map(({ name }) => [name, roleOf(name, inOrder)]));
  const byRole = (a: string, b: string): number =>
    Number((roles.get(a) ?? "") < (roles.get(b) ?? "")) - Number((roles.get(a) ?? "") > (roles.get(b) ?? ""));
  return {
    statements: numbered(
      inOrder.map(({ name }) => name),
      "S",
    ),
    arrays: numbered(
      inOrder.flatMap((statement) => accessesOf(statement).map(({ array }) => array)),
      "A",
    ),
    parameters: numbered([...roles.keys()].sort(byRole), "p"),
  };
}

/** Where the parameter occurs, with which factor and beside which counters. Parameters of one role can change places. */
function roleOf(name: Variable, statements: readonly Statement[]): string {
  const places = statements.map((statement) => {
    const useIn = (value: Affine): string =>
      value.mentions(name)
        ? `${[...countersOf(statement), name].map((each) => value.coefficient(each) ** 2n)}:${value.coefficient(name)}`
        : "";
    const bounds = statement.domain.constraints.map(({ expression }) => useIn(expression)).filter(Boolean);
    return [...bounds.sort(), ...accessesOf(statement).flatMap(({ subscripts }) => subscripts.map(useIn))].join(" ");
  });
  return places.join("|");
}

function inverse(names: Names): Names {
  return new Map([...names].map(([from, to]) => [to, from]));
}

function named(names: Names, name: string): string {
  const found = names.get(name);
  if (found === undefined) throw new Error(`the nest has no ${name}`);
  return found;
}

function variableIn(parameters: Names): (name: Variable) => Variable {
  return (name) => (/^i\d+$/.test(name) ? name : named(parameters, name));
}

function renamed(tree: ScheduleTree, { statements, arrays, parameters }: Renaming): ScheduleTree {
  const variable = variableIn(parameters);
  const row = (values: Placement): Placement =>
    new Map([...values].map(([name, value]) => [named(statements, name), value.rename(variable)]));
  const access = ({ array, subscripts }: Access): Access => ({
    array: named(arrays, array),
    subscripts: subscripts.map((value) => value.rename(variable)),
  });
  const formula = (of: Formula): Formula =>
    of.kind === "affine" ? { ...of, value: of.value.rename(variable) } : { ...of, operands: of.operands.map(formula) };
  const test = (of: Test): Test => {
    if (of.kind === "within") return { ...of, set: of.set.rename(variable) };
    if (of.kind === "atMost") return { ...of, left: formula(of.left), right: formula(of.right) };
    return { ...of, operands: of.operands.map(test) };
  };
  return mapTree(tree, (node) => {
    switch (node.kind) {
      case "leaf":
        return { kind: "leaf", statement: named(statements, node.statement) };
      case "band": {
        const members = node.members.map(({ values, tile, threads, ...marks }) => ({
          ...marks,
          values: row(values),
          tile: tile && { ...tile, values: row(tile.values) },
          threads: threads && { ...threads, when: test(threads.when) },
        }));
        return { ...node, members };
      }
      case "jam":
        return {
          ...node,
          lowering: undefined,
          dimensions: node.dimensions.map(({ values, size }) => ({ values: row(values), size })),
        };
      case "pack": {
        const layout = node.layout.map(({ index, extent }) => ({
          index: index.rename(variable),
          extent: formula(extent),
        }));
        return {
          ...node,
          lowering: undefined,
          statement: named(statements, node.statement),
          read: access(node.read),
          layout,
        };
      }
      default:
        return node;
    }
  });
}
