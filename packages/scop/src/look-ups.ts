/** The address of an indirect read as a sum, whose affine part tells how the loops move it while the data stay the same. */
import { Affine } from "@hedron/polyhedra";
import { type Expression, type IndirectAccess, operandsOf, type Read } from "./expression.ts";

export interface AddressSum {
  /** In bytes. */
  readonly affine: Affine;
  readonly others: readonly Expression[];
  /** The additions and the affine terms, which the access itself makes needless. */
  readonly glue: readonly Expression[];
}

export function addressSumOf({ operands: [bytes] }: IndirectAccess): AddressSum {
  const parts = [bytes];
  const isAddition = (node: Expression): boolean => node.kind === "operation" && node.opcode === "add";
  for (const part of parts) if (part.kind === "operation" && isAddition(part)) parts.push(...part.operands);
  const isGlue = (node: Expression): boolean => isAddition(node) || node.kind === "index";
  return {
    affine: Affine.sum(parts.flatMap((part) => (part.kind === "index" ? part.value : []))),
    others: parts.filter((part) => !isGlue(part)),
    glue: parts.filter(isGlue),
  };
}

/** The read `table[i]`, if the term is that, as a signed number, times the size of a cell. */
export function subscriptFromTable(term: Expression, cellBytes: bigint): Read | undefined {
  const [cells, scale] = term.kind === "operation" && term.opcode === "mul" ? term.operands : [term];
  const bytes = scale === undefined ? "1" : scale.kind === "constant" && scale.text;
  const isSigned = cells.kind === "operation" && (cells.opcode === "sext" || cells.flags.includes("nneg"));
  const [subscript] = isSigned ? operandsOf(cells) : [cells];
  return bytes === `${cellBytes}` && subscript.kind === "read" ? subscript : undefined;
}
