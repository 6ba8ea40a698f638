/**
 * A scatter is a store to a cell that data choose, as in `count[bin]++`. The model knows neither the cell nor which
 * instances share it. So all scatters keep their order, each with the reads of its own array, and the rest of the nest
 * may move around them once that array is known to be apart from all others.
 */
import { addressOf, type Instruction, type Store, type Value } from "@hedron/ir";
import { nodesOf, type Statement } from "@hedron/scop";
import type { Modelling } from "../modelling.ts";
import { Declined } from "../rejection.ts";
import { hasRaggedLoops } from "../respelling/obligations.ts";
import { loopsIn } from "../respelling/slices.ts";
import type { IndirectReference } from "./references.ts";

export function isScatter({ instruction }: IndirectReference): boolean {
  return instruction.opcode === "store";
}

/** Whether each store changes a cell that has just been read as the same type, and so gives no memory a new type. */
export function updatesInPlace(references: readonly IndirectReference[]): boolean {
  const accesses = references.map(({ instruction }) => instruction);
  return accesses.every(
    (store) =>
      store.opcode !== "store" ||
      accesses.some(
        (load) =>
          load.opcode === "load" &&
          load.parent === store.parent &&
          load.parent.instructions.indexOf(load) < store.parent.instructions.indexOf(store) &&
          addressOf(load) === addressOf(store) &&
          load.metadata.get("tbaa") === store.metadata.get("tbaa"),
      ),
  );
}

/**
 * The loops beside a scatter's own gain nothing from being in its region, and would share its tests. A pass of the
 * guard over steering data might follow values that the scatter changes.
 */
export function admitScatter(modelling: Modelling, store: Store): void {
  const { region, presumedEdges, control } = modelling;
  const { obligations, isBasic } = region.facts;
  const own = region.loopOf(store.parent);
  const isInLine = region.nests
    .flatMap(loopsIn)
    .every((loop) => own !== undefined && (loop.contains(own) || own.contains(loop)));
  const isSteered =
    presumedEdges.size > 0 ||
    obligations.surveys.length > 0 ||
    hasRaggedLoops(obligations) ||
    control.checks.some(({ failure }) => failure);
  if (!dependsOnData(modelling, addressOf(store))) throw new Declined("non-affine-access", store);
  if (isBasic || !isInLine || isSteered) throw new Declined("scatter", store);
}

/** A subscript from counters alone, as in a packed triangle, has a better remedy than to be taken for a scatter. */
function dependsOnData({ region, evolution }: Modelling, address: Value): boolean {
  const slice = new Set([address]);
  for (const value of slice) {
    const instruction = region.definition(value);
    if (!instruction || evolution.at(value, region.loopOf(instruction.parent))) continue;
    if (instruction.opcode === "load" || value.type.kind === "float") return true;
    for (const operand of instruction.operands) slice.add(operand);
  }
  return false;
}

/** Requires that what is read from a scattered array goes only into the next scatter of its iteration. */
export function requireReadsWithinScatters(
  statements: readonly Statement[],
  orderOf: (instruction: Instruction) => number,
): void {
  const scatters = statements.flatMap(({ value }) => (value.kind === "indirectWrite" ? value : []));
  const places = scatters.flatMap(({ origin }) => (origin ? orderOf(origin) : []));
  for (const { predicate, value } of scatters.length > 0 ? statements : []) {
    for (const node of nodesOf(predicate, value)) {
      if (node.kind !== "indirectRead" || !scatters.some(({ array }) => array === node.array)) continue;
      const read = node.origin ? orderOf(node.origin) : Number.NaN;
      const next = Math.min(...places.filter((place) => place > read));
      if (value.kind !== "indirectWrite" || !value.origin || orderOf(value.origin) !== next)
        throw new Declined("scatter", node.origin);
    }
  }
}
