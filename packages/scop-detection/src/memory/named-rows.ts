/**
 * In `for (i = k; …) a[i][j] /= a[k][k]`, LLVM loads the pointer `a[k]` before the nest. As an array of its own that row
 * would always overlap the rows of `a`, and the guard could never hold. So it is modelled as the row that it is.
 */
import type { Load } from "@hedron/ir";
import { equal, IntegerSet } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import type { Piece } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";
import { isStillReadable } from "./earlier-loads.ts";
import type { Reference } from "./references.ts";

/** The loads before the region whose pointers it uses, and is sure to load again from their table. */
export function namedRowsOf(modelling: Modelling, references: readonly Reference[]): Set<Load> {
  const { region, evolution } = modelling;
  const rows = references.filter(({ base }) => base.kind === "row");
  const named = (rows.length > 0 ? references : []).flatMap(({ base, writes }) => {
    const load = base.kind === "fixed" && base.pointer.source.kind === "host" ? base.pointer.source.value : undefined;
    if (load?.kind !== "instruction" || load.opcode !== "load" || !isStillReadable(region, load)) return [];
    const [entry, ...others] = evolution.at(load.operands[0], undefined)?.pieces ?? [];
    const ofTable = rows.filter((row) => row.base.kind === "row" && row.base.table.key === entry?.base?.key);
    const isWritten = writes || ofTable.some((row) => row.writes);
    return others.length === 0 && isWritten && ofTable.some((row) => passesOver(modelling, row, entry)) ? load : [];
  });
  return new Set(named);
}

/** Whether some instance of the reference goes through that entry of the table, whenever there are any. */
function passesOver({ premises }: Modelling, { base, domain }: Reference, entry: Piece): boolean {
  const gap = base.kind === "row" ? base.offset.minus(entry.value).asAffine : undefined;
  if (gap === undefined) return false;
  const runs = domain.intersect(premises.known);
  const sizesOf = (set: IntegerSet): IntegerSet => set.project(set.variables().filter(isCounter));
  return sizesOf(runs).isSubsetOf(sizesOf(IntegerSet.of(...runs.pieces.map((piece) => piece.and(equal(gap, 0))))));
}
