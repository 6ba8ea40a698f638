/** A statement has one affine time and one cell for each access, so piecewise functions split it into cases. */
import type { Scop, Statement } from "../model.ts";
import { JscopError } from "./document.ts";
import type { FunctionPiece } from "./functions.ts";
import type { MatchedStatement } from "./match.ts";

const mostCases = 32;

/** A part of a statement on which each function of the file has one piece. */
export interface StatementCase {
  readonly statement: Statement;
  readonly schedule: FunctionPiece;
  /** As the edits of the matched statement. */
  readonly edits: readonly { readonly key: string; readonly replaces: number; readonly piece: FunctionPiece }[];
}

export function splitIntoCases(scop: Scop, matched: readonly MatchedStatement[]): StatementCase[] {
  const taken = new Set(scop.statements.map(({ name }) => name));
  const freshName = (stem: string): string => {
    let suffix = 0;
    while (taken.has(`${stem}_${suffix}`)) suffix++;
    taken.add(`${stem}_${suffix}`);
    return `${stem}_${suffix}`;
  };
  return scop.statements.flatMap((whole, index) => {
    const { key, schedule, edits } = matched[index];
    const functions = [schedule, ...edits.map(({ pieces }) => pieces)];
    let cases = [{ domain: whole.domain, chosen: [] as FunctionPiece[] }];
    for (const pieces of functions) {
      cases = cases.flatMap(({ domain, chosen }) =>
        pieces
          .map((piece) => ({
            domain: pieces.length === 1 ? domain : domain.intersect(piece.where),
            chosen: [...chosen, piece],
          }))
          .filter(({ domain }) => pieces.length === 1 || !domain.intersect(scop.context).isEmpty()),
      );
      if (cases.length > mostCases) throw new JscopError(key, `falls into more than ${mostCases} cases`);
    }
    return cases.map(({ domain, chosen: [schedule, ...accesses] }) => ({
      statement: { ...whole, domain, name: cases.length === 1 ? whole.name : freshName(whole.name) },
      schedule,
      edits: edits.map(({ key, replaces }, at) => ({ key, replaces, piece: accesses[at] })),
    }));
  });
}
