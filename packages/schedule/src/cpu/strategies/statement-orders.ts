/** Plain loops over one statement, with each row of the band innermost in turn. */

import { type Candidate, candidateOf, type Group, type Strategy } from "../../planner/search/candidate.ts";
import { isAlone, oncePerGroup } from "../../planner/search/groups.ts";
import { carriesInnermost } from "../tiles/register-tiles.ts";
import { innerRowsOf, leafUnder, outerOrders, subjectOf } from "../tiles/subject.ts";

export const ordersOf: (group: Group) => Candidate[] = oncePerGroup((group) => {
  const subject = subjectOf(group);
  if (subject === undefined) return [];
  const { search, place, statement, rest } = subject;
  return innerRowsOf(subject).flatMap((innerRow) => {
    const inner = innerRow ? [{ values: innerRow, independent: !carriesInnermost(subject, innerRow) }] : [];
    return outerOrders(subject, innerRow ? [innerRow] : []).map((outer) =>
      candidateOf(search, place, leafUnder(statement, [...outer, ...inner, ...rest]), [statement]),
    );
  });
});

export const statementOrders: Strategy = { applies: isAlone, propose: ordersOf };
