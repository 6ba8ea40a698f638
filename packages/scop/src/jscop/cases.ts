/** A statement has one affine time and one cell for each access, so piecewise functions split it into cases. */
import type { Scop, Statement } from "../model.ts";
import { type JscopDocument, JscopError, listedAccesses } from "./document.ts";
import type { FunctionPiece, NotationReader } from "./functions.ts";

const mostCases = 32;

/** A part of a statement on which each function of the file has one piece. */
export interface StatementCase {
  /** The place of the statement in the file. */
  readonly key: string;
  readonly statement: Statement;
  readonly schedule: FunctionPiece;
  readonly accesses: readonly FunctionPiece[];
}

export function readCases(scop: Scop, { statements }: JscopDocument, reader: NotationReader): StatementCase[] {
  if (statements.length !== scop.statements.length) {
    throw new JscopError(
      "statements",
      `has ${statements.length} entries, but the region has ${scop.statements.length}`,
    );
  }
  const taken = new Set(scop.statements.map(({ name }) => name));
  const freshName = (stem: string): string => {
    let suffix = 0;
    while (taken.has(`${stem}_${suffix}`)) suffix++;
    taken.add(`${stem}_${suffix}`);
    return `${stem}_${suffix}`;
  };
  return scop.statements.flatMap((whole, index) => {
    const key = `statements[${index}]`;
    const { schedule, accesses } = statements[index];
    const { length } = listedAccesses(whole);
    if (accesses.length !== length) {
      throw new JscopError(`${key}.accesses`, `has ${accesses.length} entries, but the statement has ${length}`);
    }
    const functions = [
      reader.functionOn(whole, `${key}.schedule`, schedule),
      ...accesses.map(({ relation }, at) => reader.functionOn(whole, `${key}.accesses[${at}].relation`, relation)),
    ];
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
      key,
      statement: { ...whole, domain, name: cases.length === 1 ? whole.name : freshName(whole.name) },
      schedule,
      accesses,
    }));
  });
}
