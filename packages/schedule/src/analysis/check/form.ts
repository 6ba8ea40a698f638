/** The rules for the form of a tree, on which the rest of the check and the code generator rest. */
import {
  accessKey,
  childrenOf,
  type Jam,
  type Placement,
  type ScheduleTree,
  type Scop,
  statementsOf,
} from "@hedron/scop";
import { certainReads, statementNamed } from "../accesses.ts";

export function checkForm(scop: Scop, root: ScheduleTree): string[] {
  const visit = (tree: ScheduleTree, loops: readonly Placement[], inJam: boolean): string[] => {
    const faults: (string | false)[] = [];
    if (tree.kind === "jam") faults.push(inJam && "a register tile lies inside another", ...faultsOfJam(tree, loops));
    if (tree.kind === "pack") {
      const isBelow = statementsOf(tree).includes(tree.statement);
      const isRead = isBelow && certainReads(statementNamed(scop, tree.statement)).has(accessKey(tree.read));
      faults.push(
        inJam && "a packed copy lies inside a register tile",
        !isRead && `the packed copy of ${tree.read.array} has cells that ${tree.statement} may not read there`,
      );
    }
    const inner = tree.kind === "band" ? [...loops, ...tree.members.map(({ values }) => values)] : loops;
    const below = childrenOf(tree).flatMap((child) => visit(child, inner, inJam || tree.kind === "jam"));
    return [...faults.filter((fault) => fault !== false), ...below];
  };
  return visit(root, [], false);
}

function faultsOfJam(jam: Jam, loops: readonly Placement[]): (string | false)[] {
  const { dimensions, lanes } = jam;
  const hasLoop = ({ values, size }: Jam["dimensions"][number]): boolean =>
    loops.some((loop) =>
      statementsOf(jam).every((name) => {
        const tile = values.get(name)?.floorDiv(size);
        return tile !== undefined && loop.get(name)?.equals(tile);
      }),
    );
  return [
    !dimensions.every(hasLoop) && "a register tile has no loop over its tiles",
    jam.lowering?.narrowWidths?.some((width) => width % lanes !== 0) === true && "a narrow tile is not whole vectors",
    (dimensions.at(-1)?.size ?? 1) % lanes !== 0 && "the lanes of a register tile do not divide its width",
  ];
}
