/** The loop AST. Its expressions are over the parameters, the enclosing loops' variables and a tile's point. */
import type { Affine, Constraint, IntegerSet, Polyhedron, Variable } from "@hedron/polyhedra";
import {
  type Access,
  type BandMember,
  type Expression,
  type Formula,
  nodesOf,
  type Read,
  type Spread,
  type Statement,
  type TileLowering,
} from "@hedron/scop";

export interface Ast {
  /** Every buffer that the body allocates. */
  readonly buffers: readonly Buffer[];
  readonly body: readonly AstNode[];
}

export type AstNode = Loop | Branch | Run | Hold | Allocate | Launch | Barrier;

export type Threads = NonNullable<BandMember["threads"]>;

/** `for (variable = lower; variable <= upper; variable += step)` */
export interface Loop {
  readonly kind: "loop";
  readonly variable: Variable;
  readonly lower: Formula;
  readonly upper: Formula;
  readonly step: bigint;
  readonly independent: boolean;
  readonly threads?: Threads;
  readonly staysScalar?: boolean;
  readonly singleVectors?: boolean;
  readonly streamLanes?: number;
  readonly grid?: Spread;
  /** It has too few iterations for LLVM to gain by unrolling or vectorizing it. */
  readonly isShort?: boolean;
  /** Data end it sooner: `variable + shift < trips`. That `i64` may be evaluated only `when` some statement would run. */
  readonly limit?: { readonly trips: Expression; readonly shift: Affine; readonly when: IntegerSet };
  readonly body: readonly AstNode[];
}

export interface Branch {
  readonly kind: "branch";
  /** A conjunction. */
  readonly conditions: readonly Constraint[];
  readonly body: readonly AstNode[];
  readonly otherwise: readonly AstNode[];
}

/** A box of points, 0 ≤ variable < size, that run in lexicographic order, `lanes` at a time. */
export interface Tile {
  /** Where a dimension `repeats`, the points beyond its last active one stand for that one. */
  readonly dimensions: readonly {
    readonly variable: Variable;
    readonly size: number;
    readonly repeats?: boolean;
    readonly spread?: Spread;
  }[];
  readonly lanes: number;
  readonly lowering?: TileLowering;
}

/** `expression ≥ 0`, which some points of a tile may fail. */
export interface PointCondition {
  readonly expression: Affine;
  /** The terms that are the same for all points, and what the enclosing code shows of their sum. */
  readonly shared: { readonly terms: Affine; readonly least?: bigint; readonly greatest?: bigint };
}

export interface Assignment extends Pick<Statement, "name" | "write" | "value" | "predicate" | "origin"> {
  readonly prefetches?: readonly Access[];
}

/** One statement, for the points of a tile that pass the mask. Outside a jam, the tile is a single point. */
export interface Run {
  readonly kind: "run";
  readonly assignment: Assignment;
  readonly tile: Tile;
  readonly mask: readonly PointCondition[];
  /** The keys of the accesses to buffers that stay inside them at every point, also those that fail the mask. */
  readonly inBounds: ReadonlySet<string>;
  /** Nothing else uses the cells of the points that fail the mask, and they should get some value. */
  readonly pads: boolean;
  /** Of the statement, in all loops' variables. */
  readonly domain?: Polyhedron;
}

/** The body runs one statement, whose cells stay in registers. It writes those of the points that pass the mask. */
export interface Hold extends Pick<Run, "assignment" | "tile" | "mask" | "inBounds"> {
  readonly kind: "hold";
  readonly body: readonly AstNode[];
}

/** The buffer exists during the body, and starts with no particular content. */
export interface Allocate {
  readonly kind: "allocate";
  readonly buffer: Buffer;
  readonly body: readonly AstNode[];
}

/** Every thread of a grid runs the body, and takes its own iterations of the loops that have a `grid`. */
export interface Launch {
  readonly kind: "launch";
  /** The threads of a block, along x, y and z. */
  readonly block: readonly number[];
  readonly grid: readonly (Spread & { readonly variable: Variable })[];
  /** Together they contain the values of the grid's variables at which anything runs. */
  readonly points: readonly Polyhedron[];
  readonly body: readonly AstNode[];
}

/** The threads of a block wait for each other before the body and after it. */
export interface Barrier {
  readonly kind: "barrier";
  readonly body: readonly AstNode[];
}

/** Dense, row-major storage of our own. Accesses name it as they would an array. */
export interface Buffer {
  readonly name: string;
  readonly cellBytes: number;
  readonly extents: readonly Formula[];
  /** It lies below a threaded loop, so each thread has its own. */
  readonly perThread: boolean;
}

export function readsIn({ predicate, value }: Assignment): Read[] {
  return nodesOf(predicate, value).filter((node) => node.kind === "read");
}

/** The write, then the reads. */
export function accessesOf(assignment: Assignment): Access[] {
  return [assignment.write, ...readsIn(assignment).map(({ access }) => access)];
}

function nestedIn(node: AstNode): readonly AstNode[] {
  if (node.kind === "run") return [];
  return node.kind === "branch" ? [...node.body, ...node.otherwise] : node.body;
}

/** The nodes and all that they hold, in the order of the text. */
export function descendants(nodes: readonly AstNode[]): AstNode[] {
  return nodes.flatMap((node) => [node, ...descendants(nestedIn(node))]);
}

export function branch(
  conditions: readonly Constraint[],
  body: readonly AstNode[],
  otherwise: readonly AstNode[] = [],
): readonly AstNode[] {
  if (conditions.length === 0) return body;
  if (body.length + otherwise.length === 0) return [];
  const [only] = body;
  if (body.length === 1 && only.kind === "branch" && only.otherwise.length + otherwise.length === 0) {
    return [{ ...only, conditions: [...conditions, ...only.conditions] }];
  }
  return [{ kind: "branch", conditions, body, otherwise }];
}

/** The nodes, with neighbours that test the same conditions joined. */
export function joined(nodes: readonly AstNode[]): AstNode[] {
  const keyOf = ({ conditions }: Branch): string => conditions.map((c) => c.kind + c.expression.key).join();
  const result: AstNode[] = [];
  for (const node of nodes) {
    const last = result.at(-1);
    if (last?.kind === "branch" && node.kind === "branch" && keyOf(last) === keyOf(node)) {
      const body = joined([...last.body, ...node.body]);
      result[result.length - 1] = { ...last, body, otherwise: joined([...last.otherwise, ...node.otherwise]) };
    } else {
      result.push(node);
    }
  }
  return result;
}
