/** LLVM puts the terms of an unrolled sum into one vector if it may reorder them, and their cells are neighbours. */
import { accessKey, type Statement } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { memo } from "../../memo.ts";
import { sumsByteDistances } from "./widening-sums.ts";

const [fewestTerms, mostTerms] = [8, 16];
/** x86 and AArch64 have one instruction for widening bytes, subtracting them, and adding up the magnitudes. */
const gainOfByteDistances = 3;

const known = new WeakMap<Statement, number>();

/** The factor by which that makes the statement faster than its scalar code. */
export function gainWithinSum(statement: Statement): number {
  return memo(known, statement, () => {
    const terms = Math.min(mostTerms, shortestRowOfReads(statement));
    if (terms < fewestTerms) return 1;
    return terms === mostTerms && sumsByteDistances(statement) ? terms * gainOfByteDistances : terms;
  });
}

/** Of the reads that differ only by a constant in the last subscript, the size of the smallest set; 1 if it has gaps. */
function shortestRowOfReads(statement: Statement): number {
  const rows = new Map<string, number[]>();
  for (const { array, subscripts } of accessesOf(statement).slice(1)) {
    const offset = subscripts.at(-1)?.constant ?? 0n;
    const start = subscripts.map((value, d) => (d === subscripts.length - 1 ? value.minus(offset) : value));
    memo(rows, accessKey({ array, subscripts: start }), () => []).push(Number(offset));
  }
  const lengths = [...rows.values()].map((row) => (Math.max(...row) - Math.min(...row) < row.length ? row.length : 1));
  return lengths.length === 0 ? 1 : Math.min(...lengths);
}
