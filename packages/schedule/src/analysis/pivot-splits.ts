/**
 * In `d[i][j] = min(d[i][j], d[i][k] + d[k][j])`, one step k reads row and column k while it updates them, so neither
 * i nor j is parallel. Cut at i = k and j = k, it is nine statements, each of which is parallel in both.
 */
import { type Affine, equal, lessThan, type Polyhedron } from "@hedron/polyhedra";
import { isCounter, readsOf, type Scop, type Statement } from "@hedron/scop";
import { nameSupply } from "./normalize/edits.ts";

const [mostCuts, mostStatements] = [2, 24];

/** The same model if no statement reads such a row, or if there would be too many. */
export function splitAtPivots(scop: Scop): Scop {
  const freshName = nameSupply(scop.statements);
  const statements = scop.statements.flatMap((statement) => {
    const gaps = pivotGapsOf(statement);
    if (gaps.length === 0 || gaps.length > mostCuts) return statement;
    const domains = gaps.reduce((pieces, gap) => pieces.flatMap((piece) => sidesOf(piece, gap)), [statement.domain]);
    return domains.map((domain) => ({ ...statement, name: freshName(statement.name), domain }));
  });
  const isWorthwhile = statements.length > scop.statements.length && statements.length <= mostStatements;
  return isWorthwhile ? { ...scop, statements } : scop;
}

/** The distances from the written cell to those that it reads along one axis, where they take either sign. */
function pivotGapsOf(statement: Statement): Affine[] {
  const { write, domain } = statement;
  const gaps = readsOf(statement).flatMap(({ access: { array, subscripts } }) => {
    const differences = array === write.array ? subscripts.map((value, d) => write.subscripts[d].minus(value)) : [];
    const moving = differences.filter((gap) => !gap.isConstant);
    return moving.length === 1 && moving[0].variables().every(isCounter) ? moving : [];
  });
  return [...new Map(gaps.map((gap) => [gap.key, gap])).values()].filter((gap) => sidesOf(domain, gap).length === 3);
}

function sidesOf(domain: Polyhedron, gap: Affine): Polyhedron[] {
  return [lessThan(gap, 0), equal(gap, 0), lessThan(0, gap)]
    .map((side) => domain.and(side))
    .filter((piece) => !piece.isEmpty());
}
