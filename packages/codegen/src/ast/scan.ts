/**
 * Scanning: from the outermost loop inward, each loop takes its bounds from the shadows of the statements below it
 * (Ancourt and Irigoin, "Scanning polyhedra with DO loops", 1991). The context gathers what the enclosing loops
 * and tests ensure. A statement tests the rest of its domain itself, so a loose shadow costs only time.
 */
import { type Affine, type Constraint, negations, Polyhedron, type Variable } from "@hedron/polyhedra";
import { accessKey, raggedTestOf } from "@hedron/scop";
import { eagerNodes } from "../evaluation.ts";
import { beyond, occursInFloor, type Stride, strideOf } from "./bounds.ts";
import { simplifyCases } from "./cases.ts";
import { mapAssignment } from "./coordinates.ts";
import { type Assignment, type AstNode, type Buffer, branch, joined } from "./nodes.ts";
import type { Placed } from "./placed.ts";
import { around, firstValue, linearBeyond, onlyValue, type Range, rangeOf } from "./range.ts";
import { type Allowance, type Group, separate } from "./separation.ts";
import { type Skeleton, statementsIn } from "./skeleton.ts";
import { attainable, forAllPoints, masking, narrowTiles, variesInTile, withinTile } from "./tiles.ts";

type LoopPlan = Extract<Skeleton, { kind: "loop" }>;

export interface Position {
  readonly buffers: readonly Buffer[];
  readonly context: Polyhedron;
  /** The statements that may have instances here. */
  readonly live: ReadonlySet<Placed>;
  /** The values of the enclosing loops that vanished. */
  readonly fixed: ReadonlyMap<Variable, Affine>;
  /** An enclosing test has found the tile partial. Such tiles are rare, and get no further versions. */
  readonly isPartial: boolean;
  /** An innermost loop has set apart the iterations that need masks. */
  readonly inTiledLoop: boolean;
}

export function scan(skeleton: Skeleton, at: Position): readonly AstNode[] {
  switch (skeleton.kind) {
    case "statement":
      return at.live.has(skeleton.statement) ? scanStatement(skeleton.statement, at) : [];
    case "sequence":
      return joined(skeleton.children.flatMap((child) => scan(child, at)));
    case "loop":
      return scanLoop(skeleton, at);
    case "buffer":
      return [{ kind: "allocate", buffer: skeleton.buffer, body: scan(skeleton.child, at) }];
    case "launch":
      return scanLaunch(skeleton, at);
    case "barrier":
      return [{ kind: "barrier", body: scan(skeleton.child, at) }];
  }
}

function scanLaunch({ block, grid, child }: Extract<Skeleton, { kind: "launch" }>, at: Position): readonly AstNode[] {
  const body = scan(child, at);
  const points = statementsIn(child)
    .filter((statement) => at.live.has(statement))
    .flatMap(({ shadows, loops }) => shadows[loops.indexOf(grid.at(-1)?.variable ?? "")]?.substitute(at.fixed) ?? []);
  return body.length === 0 ? [] : [{ kind: "launch", block, grid, points, body }];
}

/** Threads or a grid take its iterations, so it stays one plain loop, even with one iteration. */
function isShared({ marks }: LoopPlan): boolean {
  return marks.threads !== undefined || marks.grid !== undefined;
}

function assuming(at: Position, constraints: readonly Constraint[]): Position {
  return { ...at, context: at.context.and(...constraints) };
}

function assignmentAt({ assignment }: Placed, { fixed }: Position): Assignment {
  return fixed.size === 0 ? assignment : mapAssignment(assignment, (value) => value.substitute(fixed));
}

/** One version of the code for where `full` holds and one for elsewhere. */
function fullAndPartial(
  full: readonly Constraint[],
  at: Position,
  version: (at: Position, isFull: boolean) => readonly AstNode[],
): readonly AstNode[] {
  if (full.length === 0 || at.isPartial) return version(at, true);
  const failed = full.length === 1 && full[0].kind === "nonNegative" ? negations(full[0]) : [];
  return branch(full, version(assuming(at, full), true), version({ ...assuming(at, failed), isPartial: true }, false));
}

/** Tests what all points of the tile need from `set`, and gives `inside` the constraints that are left for a mask. */
function guarded(
  set: Polyhedron,
  { tile }: Placed,
  at: Position,
  inside: (at: Position, masked: readonly Constraint[]) => readonly AstNode[],
): readonly AstNode[] {
  const points = withinTile(at.context, tile);
  if (points.intersect(set).isEmpty()) return [];
  const needed = beyond(points, set.constraints);
  const conditions = needed.filter((constraint) => !variesInTile(constraint, tile));
  return branch(conditions, inside(assuming(at, conditions), needed));
}

function scanStatement(statement: Placed, outside: Position): readonly AstNode[] {
  const { tile, pads } = statement;
  const domain = statement.domain.substitute(outside.fixed);
  const run = (around: Position): readonly AstNode[] =>
    guarded(domain, statement, around, (at, constraints) => {
      const assignment = simplifyCases(assignmentAt(statement, at), at.context.intersect(domain));
      const masks = masking(constraints, { assignment, tile }, at.context, at.buffers);
      return [{ kind: "run", assignment, tile, pads, domain, ...masks }];
    });
  if (tile.dimensions.length === 0) return run(outside);
  const anyPoint = statement.shadows.at(-1)?.substitute(outside.fixed) ?? Polyhedron.universe;
  return guarded(anyPoint, statement, outside, (at) =>
    at.inTiledLoop ? run(at) : fullAndPartial(attainable(forAllPoints(domain, tile, at.context), at.context), at, run),
  );
}

function scanLoop(skeleton: LoopPlan, at: Position): readonly AstNode[] {
  const statements = statementsIn(skeleton).filter((statement) => at.live.has(statement));
  if (statements.length === 0) return [];
  const depth = statements[0].loops.indexOf(skeleton.variable);
  const loop = { skeleton, depth, statements, isInnermost: Math.max(...statements.map((s) => s.innermost)) === depth };
  const held = skeleton.marks.holdsWrite ? scanHeld(loop, at) : undefined;
  return held ?? scanSlices(loop, at);
}

interface LoopScan {
  readonly skeleton: LoopPlan;
  readonly depth: number;
  readonly statements: readonly Placed[];
  readonly isInnermost: boolean;
}

/**
 * A register is loaded and stored for exactly the points that the loop runs at least once. Nothing, if those
 * points are not one polyhedron, or if data decide whether the cell may be read at all.
 */
function scanHeld(loop: LoopScan, outside: Position): readonly AstNode[] | undefined {
  const [statement, ...others] = loop.statements.filter(({ isSharedCopy }) => !isSharedCopy);
  if (statement === undefined) return undefined;
  const { tile } = statement;
  const assignment = assignmentAt(statement, outside);
  const inner = statement.loops.slice(loop.depth);
  const varies = assignment.write.subscripts.some((subscript) => inner.some((name) => subscript.mentions(name)));
  if (others.length > 0 || varies || !surelyTouchesCell(assignment)) return undefined;
  const { pieces } = statement.domain.substitute(outside.fixed).project(inner).coalesce();
  if (pieces.length !== 1) return undefined;
  const [points] = pieces;
  const anyPoint = points.shadow(tile.dimensions.map(({ variable }) => variable));
  const hold = (version: Position): readonly AstNode[] =>
    guarded(points, statement, version, (at, constraints) => {
      const masks = masking(constraints, { assignment, tile }, at.context, at.buffers);
      return [{ kind: "hold", assignment, tile, ...masks, body: scanSlices(loop, at) }];
    });
  const byWidth = (at: Position, [narrow, ...wider]: readonly Constraint[]): readonly AstNode[] =>
    narrow ? branch([narrow], hold(assuming(at, [narrow])), byWidth(assuming(at, negations(narrow)), wider)) : hold(at);
  return guarded(anyPoint, statement, outside, (entered) =>
    fullAndPartial(attainable(forAllPoints(points, tile, entered.context), entered.context), entered, (at, isFull) =>
      isFull ? hold(at) : byWidth(at, narrowTiles(points, tile, at.context)),
    ),
  );
}

function surelyTouchesCell({ predicate: whole, write }: Assignment): boolean {
  // `withLimits` keeps such a hold only if it can be skipped with an empty row.
  const row = raggedTestOf(whole);
  const predicate = row ? row.rest : whole;
  if (predicate === undefined) return true;
  return [...eagerNodes(predicate)].some((node) => node.kind === "read" && accessKey(node.access) === accessKey(write));
}

function scanSlices(loop: LoopScan, at: Position): readonly AstNode[] {
  const { variable } = loop.skeleton;
  const groups = groupsOf(loop, at);
  if (groups.length === 0) return [];
  const assignmentOf = (statement: Placed): Assignment => assignmentAt(statement, at);
  const slices = separate(
    { groups, cuts: [] },
    { variable, context: at.context, allowance: allowanceOf(loop), assignmentOf },
  );
  const nodes = slices.flatMap((slice) => {
    const statements = slice.groups.flatMap((group) => group.statements);
    const range = rangeOf(slice, variable, at.context, sharedStride({ ...loop, statements }, at));
    const inside = { ...assuming(at, range.conditions), live: new Set(statements) };
    const sortsTiles = loop.isInnermost && !isShared(loop.skeleton);
    const body = sortsTiles ? scanTiles(loop, range, inside) : scanRange(loop.skeleton, range, inside);
    return branch(range.conditions, body);
  });
  return joined(nodes);
}

/** Only innermost loops are worth copies of statements: there a guard would stop vectorization. */
function allowanceOf({ skeleton, statements, isInnermost }: LoopScan): Allowance {
  if (!isInnermost || isShared(skeleton)) return { weight: 0, cuts: 0 };
  return { weight: 600, cuts: statements.some(({ tile }) => tile.dimensions.length > 0) ? 2 : 6 };
}

function groupsOf({ skeleton, depth, statements }: LoopScan, { context, fixed }: Position): Group[] {
  const groups = new Map<string, { readonly range: Polyhedron; readonly statements: Placed[] }>();
  const ranges = new Map<string, Polyhedron | undefined>();
  for (const statement of statements) {
    const shadow = statement.shadows[depth].substitute(fixed);
    if (!ranges.has(shadow.key)) {
      const isEmpty = context.intersect(shadow).isEmpty();
      ranges.set(shadow.key, isEmpty ? undefined : linearBeyond(context, shadow, skeleton.variable));
    }
    const range = ranges.get(shadow.key);
    if (range === undefined) continue;
    const group = groups.get(range.key) ?? { range, statements: [] };
    group.statements.push(statement);
    groups.set(range.key, group);
  }
  return [...groups.values()];
}

function sharedStride({ skeleton, depth, statements }: LoopScan, { fixed }: Position): Stride | undefined {
  const [first, ...others] = statements.map(({ shadows }) =>
    strideOf(shadows[depth].substitute(fixed), skeleton.variable),
  );
  const agrees = (other: Stride | undefined): boolean =>
    other?.step === first?.step && !!first && !!other?.residue.equals(first.residue);
  return others.every(agrees) ? first : undefined;
}

/**
 * An innermost loop. What full tiles need of the enclosing loops selects a version; what they need of this loop
 * gives a range without masks, with masked iterations before and after it.
 */
function scanTiles(loop: LoopScan, range: Range, outside: Position): readonly AstNode[] {
  const { skeleton, depth } = loop;
  const iterations = outside.context.and(...range.known);
  const wanted = [...outside.live].flatMap(({ domain, tile, loops }) =>
    forAllPoints(domain.substitute(outside.fixed), tile, iterations).filter(({ expression }) =>
      loops.slice(depth + 1).every((inner) => !expression.mentions(inner)),
    ),
  );
  const moves = ({ expression }: Constraint): boolean => expression.mentions(skeleton.variable);
  const full = attainable(outside.isPartial ? wanted.filter(moves) : wanted, iterations);
  const moving = full.filter(
    (constraint) => moves(constraint) && !occursInFloor(constraint.expression, skeleton.variable),
  );
  const fixed = full.filter((constraint) => !moves(constraint));
  return fullAndPartial(fixed, { ...outside, inTiledLoop: true }, (at, isFull) => {
    const parts = isFull && moving.length > 0 ? around(range, moving, at.context) : [range];
    return parts.flatMap((part) => scanRange(skeleton, part, at));
  });
}

function scanRange(skeleton: LoopPlan, range: Range, at: Position): readonly AstNode[] {
  const { variable, marks, child } = skeleton;
  if (at.context.and(...range.known).isEmpty()) return [];
  const value = isShared(skeleton) ? undefined : onlyValue(range, at.context);
  if (value !== undefined) {
    const binding = new Map([[variable, value]]);
    const conditions = beyond(at.context, Polyhedron.of(range.known).substitute(binding).constraints);
    return branch(conditions, scan(child, { ...assuming(at, conditions), fixed: new Map([...at.fixed, ...binding]) }));
  }
  const body = scan(child, assuming(at, range.known));
  if (body.length === 0) return [];
  const { independent = false, threads, staysScalar, singleVectors, streamLanes, grid } = marks;
  const step = range.stride?.step ?? 1n;
  return [
    {
      kind: "loop",
      variable,
      lower: firstValue(range),
      upper: range.upper,
      step,
      independent,
      threads,
      staysScalar,
      singleVectors,
      streamLanes,
      grid,
      body,
    },
  ];
}
