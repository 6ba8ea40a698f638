import { equal, IntegerSet } from "@hedron/polyhedra";
import { accessKey, readsOf, type Statement } from "@hedron/scop";
import type { Dataflow } from "../dependences/dataflow.ts";
import { byPosition, standsRightAfter } from "./edits.ts";
import { alwaysStores, hasEffects, replaceNodes } from "./expressions.ts";

/**
 * Makes one statement of consecutive updates of a cell, as LLVM does where it knows that arrays are apart:
 *
 *     C[i] += x[0];  C[i] += x[1];        becomes        C[i] = C[i] + x[0] + x[1];
 *
 * If the second update skips a border, the first stays behind there.
 */
export function fuseUpdates(flow: Dataflow): Dataflow {
  const fused: Statement[] = [];
  let previous: Statement | undefined;
  for (const statement of flow.scop.statements.toSorted(byPosition)) {
    const first = previous && standsRightAfter(flow, previous, statement) ? fused.at(-1) : undefined;
    const both = first && fuse(flow, first, statement);
    const rest = both && borderLeft(flow, first, statement);
    if (both && rest) fused.splice(-1, 1, ...rest, both);
    else fused.push(statement);
    previous = statement;
  }
  const original = new Set(flow.scop.statements);
  return fused.every((statement) => original.has(statement)) ? flow : flow.with(fused);
}

/** The instances that `first` has and `second` lacks, if they are one face at most and `second` has no others. */
function borderLeft({ known }: Dataflow, first: Statement, second: Statement): Statement[] | undefined {
  if (!second.domain.intersect(known).isSubsetOf(first.domain)) return undefined;
  if (first.domain.intersect(known).isSubsetOf(second.domain)) return [];
  const { pieces } = IntegerSet.of(first.domain).subtract(IntegerSet.of(second.domain)).coalesce();
  if (pieces.length !== 1) return undefined;
  const domain = pieces[0].withExplicitEqualities();
  const isFace = domain.gist(first.domain).constraints.some(({ kind }) => kind === "zero");
  return isFace ? [{ ...first, domain }] : undefined;
}

function fuse({ known }: Dataflow, first: Statement, second: Statement): Statement | undefined {
  const { write } = first;
  const cell = accessKey(write);
  if (accessKey(second.write) !== cell || second.predicate || hasEffects(first)) return undefined;
  const reads = readsOf(second).filter(({ access }) => access.array === write.array);
  const isServed = reads.every((read) => {
    if (accessKey(read.access) === cell) return alwaysStores(first, read);
    const meets = read.access.subscripts.map((value, d) => equal(value, write.subscripts[d]));
    return second.domain
      .intersect(known)
      .and(...meets)
      .isEmpty();
  });
  if (!isServed) return undefined;
  return replaceNodes(second, (node) =>
    node.kind === "read" && accessKey(node.access) === cell ? first.value : undefined,
  );
}
