import {
  type Assumption,
  arrayNamed,
  hasPack,
  isIndirect,
  type ScheduleTree,
  type Scop,
  type ScopArray,
  type Statement,
} from "@hedron/scop";
import { bodyOf, typeAsTemporary } from "../accesses.ts";
import { Dataflow } from "../dependences/dataflow.ts";
import { nameSupply, stepsPerQuestion, unlessCostly } from "../normalize/edits.ts";
import { shrinksIn } from "./layout.ts";

/**
 * Replaces the arrays that only the region reads by buffers, where the order leaves few of their cells live at once:
 * after two stages are fused, the image between them becomes a few rows. `source` has the statements in the source's
 * order, and `scop` has them as the tree runs them.
 */
export function contractPrivateArrays(source: Scop, scop: Scop, tree: ScheduleTree): Scop {
  return (scop.privateArrays ?? []).reduce((current, name) => {
    const temporary = asTemporary(current, name);
    const isFree =
      temporary &&
      !hasPack(tree, name) &&
      shrinksIn(current, temporary, tree) &&
      unlessCostly(() => readsOnlyOwnValues(source, name), false);
    return isFree ? replaced(current, temporary) : current;
  }, scop);
}

function asTemporary(scop: Scop, name: string): ScopArray | undefined {
  const type = typeAsTemporary(scop, name);
  const isReadIndirectly = scop.statements.flatMap(bodyOf).some((node) => isIndirect(node) && node.array === name);
  return type && !isReadIndirectly ? { ...arrayNamed(scop, name), storage: { kind: "temporary", type } } : undefined;
}

export function readsOnlyOwnValues(scop: Scop, name: string): boolean {
  const flow = Dataflow.of(scop, stepsPerQuestion);
  return scop.statements.every((reader) => flow.sourcesIn(reader, name).every(({ writer }) => writer !== undefined));
}

/** The memory stays under another name, with idle writes: the model rests on what is assumed of its cells. */
function replaced(scop: Scop, temporary: ScopArray): Scop {
  const memory = nameSupply(scop.arrays)(temporary.name);
  const renamed = (name: string): string => (name === temporary.name ? memory : name);
  const onMemory = (assumption: Assumption): Assumption => {
    if (assumption.kind === "holds") return assumption;
    if (assumption.kind === "oneToOne") return { ...assumption, array: renamed(assumption.array) };
    return { ...assumption, arrays: [renamed(assumption.arrays[0]), renamed(assumption.arrays[1])] };
  };
  const writers = scop.statements.filter(({ write }) => write.array === temporary.name);
  return {
    ...scop,
    arrays: [...scop.arrays.map((array) => ({ ...array, name: renamed(array.name) })), temporary],
    assumptions: scop.assumptions.map(onMemory),
    idleWrites: [...(scop.idleWrites ?? []), ...writers].map(
      (statement): Statement => ({
        ...statement,
        write: { ...statement.write, array: renamed(statement.write.array) },
      }),
    ),
  };
}
