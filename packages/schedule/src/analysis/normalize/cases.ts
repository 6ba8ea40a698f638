/** Bodies that distinguish cases by counters and parameters. */
import type { IntegerSet, Polyhedron } from "@hedron/polyhedra";
import { type Case, type Expression, isCounter, nodesOf, rewriteBody, type Statement } from "@hedron/scop";
import { split } from "../case-splits.ts";
import { type Dataflow, regionsOfNodes } from "../dependences/dataflow.ts";
import { mapStatements, nameSupply } from "./edits.ts";
import { shareNodes, spelledAlike } from "./expressions.ts";

/** A statement is split into at most this many: the interior of a volume and its six faces, twice over. */
const mostPieces = 13;
/** Cases of at least this width count as equally wide. */
const wide = 32;

export function simplifyCases(flow: Dataflow): Dataflow {
  return mapStatements(flow, (statement) => withSimplestCases(statement, flow.known));
}

/** Drops the cases that no instance reaches, and the distinction itself if one arm says what the others do. */
function withSimplestCases(statement: Statement, known: Polyhedron): Statement {
  if (distinctionsOf(statement).length === 0) return statement;
  const regions = regionsOfNodes(statement);
  const simpler = rewriteBody(statement, (node, original) => {
    if (node.kind !== "piecewise") return node;
    const reached = (regions.get(original) ?? []).map((region) => region.intersect(known));
    const live = node.cases
      .map((arm) => ({ arm, parts: overlaps(arm.where, reached) }))
      .filter(({ parts }) => parts.length > 0);
    const general = live.find(({ arm: { value } }) =>
      live.every(({ arm, parts }) => parts.every((part) => spelledAlike(value, arm.value, part))),
    );
    if (general !== undefined) return general.arm.value;
    return live.length === node.cases.length || live.length === 0
      ? node
      : { ...node, cases: live.map(({ arm }) => arm) };
  });
  return simpler.value === statement.value && simpler.predicate === statement.predicate
    ? statement
    : shareNodes(simpler);
}

function overlaps({ pieces }: IntegerSet, regions: readonly Polyhedron[]): Polyhedron[] {
  return regions.flatMap((region) => pieces.map((piece) => region.intersect(piece))).filter((part) => !part.isEmpty());
}

function distinctionsOf({ predicate, value }: Statement): Extract<Expression, { kind: "piecewise" }>[] {
  return nodesOf(predicate, value).filter((node) => node.kind === "piecewise");
}

/**
 * Splits each statement with cases on its counters into its interior, where every distinction takes its widest case,
 * and the borders around that, which keep their cases. So the number of statements grows with the faces of the
 * interior, and not with the combinations of cases.
 */
export function splitBorders(flow: Dataflow): Dataflow {
  const freshName = nameSupply(flow.scop.statements);
  return mapStatements(flow, (statement) => {
    const interior = interiorOf(statement, flow.known);
    if (interior === statement.domain) return statement;
    const cut = interior.withoutRedundancy().gist(statement.domain.intersect(flow.known));
    const { outside } = split(statement.domain, cut);
    const borders = outside.filter((border) => !border.intersect(flow.known).isEmpty());
    if (borders.length >= mostPieces) return statement;
    return [statement.domain.intersect(cut), ...borders].map((domain, index) => {
      const name = index === 0 ? statement.name : freshName(statement.name);
      return withSimplestCases({ ...statement, name, domain: domain.withoutRedundancy() }, flow.known);
    });
  });
}

function interiorOf(statement: Statement, known: Polyhedron): Polyhedron {
  const dependsOnCounters = ({ where }: Case): boolean => where.variables().some(isCounter);
  const outermost = distinctionsOf(statement).findLast(({ cases }) => cases.some(dependsOnCounters));
  if (outermost === undefined) return statement.domain;
  const domain = statement.domain.intersect(known);
  const parts = outermost.cases.flatMap(({ where, value }) =>
    where.pieces
      .filter((piece) => !domain.intersect(piece).isEmpty())
      .map((piece) => ({ piece, width: widthOf(piece, domain), variety: varietyOf(value) })),
  );
  const widest = parts.sort((a, b) => b.width - a.width || b.variety - a.variety)[0]?.piece;
  if (widest === undefined) return statement.domain;
  const narrowed = withSimplestCases({ ...statement, domain: statement.domain.intersect(widest) }, known);
  return distinctionsOf(narrowed).length < distinctionsOf(statement).length
    ? interiorOf(narrowed, known)
    : narrowed.domain;
}

/** The least distance by which the piece extends from one of its own faces into the domain. */
function widthOf(piece: Polyhedron, domain: Polyhedron): number {
  const part = domain.intersect(piece);
  const depths = piece.gist(domain).constraints.map(({ expression }) => {
    const farthest = part.maximum(expression);
    return farthest.kind === "bounded" ? Number(farthest.value) : wide;
  });
  return Math.min(wide, ...depths);
}

/**
 * How many counters the value depends on. Where a clamp or a padding of unknown width applies, it loses some. One that
 * runs backward, as in a mirrored border, counts half.
 */
function varietyOf(value: Expression): number {
  const subscripts = nodesOf(value).flatMap((node) =>
    node.kind === "read" ? node.access.subscripts : node.kind === "index" ? node.value : [],
  );
  return subscripts
    .flatMap((subscript) =>
      subscript
        .variables()
        .filter(isCounter)
        .map((name) => subscript.coefficient(name)),
    )
    .reduce((total, slope) => total + (slope < 0n ? 0.5 : 1), 0);
}
