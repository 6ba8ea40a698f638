import { type Affine, equal, lessThan, type Polyhedron } from "@hedron/polyhedra";
import {
  type Access,
  type BufferDimension,
  childrenOf,
  type Jam,
  knownBehindGuard,
  type Local,
  type Placement,
  placementOf,
  type ScheduleTree,
  type Scop,
  type Statement,
  statementsOf,
  subscript,
} from "@hedron/scop";
import { accessesOf, statementNamed } from "../accesses.ts";
import { primed } from "../dependences/dependences.ts";

/** The rules of buffers and held cells that are about places, not about order: no two values share one. */
export function checkStorage(scop: Scop, root: ScheduleTree): string[] {
  const faults: string[] = [];
  const visit = (tree: ScheduleTree, outer: readonly Placement[], jam: Jam | undefined): void => {
    let inner = outer;
    if (tree.kind === "band") {
      for (const { values, holdsWrite } of tree.members) {
        if (holdsWrite && !canHold(scop, tree.child, inner, jam)) faults.push("a held cell is not one fixed cell");
        inner = [...inner, values];
      }
    } else if (tree.kind === "pack") {
      const indices = tree.layout.map(({ index }) => index);
      const use = { statement: statementNamed(scop, tree.statement), access: tree.read, indices };
      if (!fits(scop, [use], tree.layout, outer)) faults.push(`the packed copy of ${tree.read.array} does not fit`);
    } else if (tree.kind === "local") {
      const uses = placedUsesOf(scop, tree);
      const below = statementsOf(tree);
      const isInside = uses.every(({ statement }) => below.includes(statement.name));
      if (!isInside || !fits(scop, uses, tree.layout, outer, jam ? undefined : serialRowOf(tree))) {
        faults.push(`the temporary ${tree.array} does not fit its buffer`);
      }
    }
    for (const child of childrenOf(tree)) visit(child, inner, tree.kind === "jam" ? tree : jam);
  };
  visit(root, [], undefined);
  return faults;
}

/** An access, with its place in a buffer. */
interface PlacedUse {
  readonly statement: Statement;
  readonly access: Access;
  readonly indices: readonly Affine[];
}

function placedUsesOf(scop: Scop, { array, layout }: Local): PlacedUse[] {
  return scop.statements.flatMap((statement) =>
    accessesOf(statement)
      .filter((access) => access.array === array)
      .map((access) => {
        const cell = new Map(access.subscripts.map((value, d) => [subscript(d), value]));
        return { statement, access, indices: layout.map(({ index }) => index.substitute(cell)) };
      }),
  );
}

/** Pairs of instances, the second primed, that lie in one iteration of the loops over `rows`. */
function together(scop: Scop, a: Statement, b: Statement, rows: readonly Placement[]): Polyhedron {
  return scop.context
    .intersect(a.domain)
    .intersect(b.domain.rename(primed))
    .and(...rows.map((row) => equal(placementOf(row, a.name), placementOf(row, b.name).rename(primed))));
}

function equalities(first: readonly Affine[], second: readonly Affine[]): ReturnType<typeof equal>[] {
  return first.map((value, d) => equal(value, second[d].rename(primed)));
}

function forces(pairs: Polyhedron, first: readonly Affine[], second: readonly Affine[]): boolean {
  return equalities(first, second).every((constraint) => pairs.implies(constraint));
}

/** The row of the loop right below, if its iterations run one after the other. */
function serialRowOf(tree: ScheduleTree): Placement | undefined {
  if (tree.kind === "local") return serialRowOf(tree.child);
  const member = tree.kind === "band" ? tree.members[0] : undefined;
  return member && !member.independent && !member.threads && !member.holdsWrite ? member.values : undefined;
}

/** The cells differ in one subscript at most, and the lower one is used in an earlier iteration of the row's loop. */
function takeTurns(pairs: Polyhedron, a: PlacedUse, b: PlacedUse, row: Placement): boolean {
  const [first, second] = [a.access.subscripts, b.access.subscripts];
  const [time, otherTime] = [placementOf(row, a.statement.name), placementOf(row, b.statement.name).rename(primed)];
  return first.some((value, d) => {
    const other = second[d].rename(primed);
    return (
      forces(pairs, first.toSpliced(d, 1), second.toSpliced(d, 1)) &&
      pairs.and(lessThan(value, other)).implies(lessThan(time, otherTime)) &&
      pairs.and(lessThan(other, value)).implies(lessThan(otherTime, time))
    );
  });
}

/** Every index is in bounds, and within one execution equal indices mean equal cells, or cells that take turns. */
function fits(
  scop: Scop,
  uses: readonly PlacedUse[],
  layout: readonly BufferDimension[],
  outer: readonly Placement[],
  serialRow?: Placement,
): boolean {
  const inBounds = ({ statement, indices }: PlacedUse): boolean => {
    const domain = knownBehindGuard(scop).intersect(statement.domain);
    return layout.every(({ extent }, d) => {
      const limits = extent.kind === "max" ? extent.operands : [extent];
      const below = limits.some(
        (limit) => limit.kind === "affine" && domain.implies(lessThan(indices[d], limit.value)),
      );
      return below && domain.implies(lessThan(-1, indices[d]));
    });
  };
  const apart = (a: PlacedUse, b: PlacedUse): boolean => {
    const samePlace = together(scop, a.statement, b.statement, outer).and(...equalities(a.indices, b.indices));
    return (
      forces(samePlace, a.access.subscripts, b.access.subscripts) ||
      (serialRow !== undefined && takeTurns(samePlace, a, b, serialRow))
    );
  };
  return uses.every((use, index) => inBounds(use) && uses.slice(index).every((other) => apart(use, other)));
}

/** Within one execution of the loop, two instances write the same cell exactly if they are the same point of the jam. */
function canHold(scop: Scop, body: ScheduleTree, outer: readonly Placement[], jam: Jam | undefined): boolean {
  const names = statementsOf(body);
  const statement = statementNamed(scop, names[0]);
  if (names.length > 1) return false;
  const pairs = together(scop, statement, statement, outer);
  const point = (jam?.dimensions ?? []).map(({ values }) => placementOf(values, statement.name));
  const cell = statement.write.subscripts;
  return (
    forces(pairs.and(...equalities(point, point)), cell, cell) &&
    forces(pairs.and(...equalities(cell, cell)), point, point)
  );
}
