/** The rules for the form of a tree, on which the rest of the check and the code generator rest. */
import type { Variable } from "@hedron/polyhedra";
import {
  accessKey,
  childrenOf,
  countersOf,
  isCounter,
  isSpread,
  type Jam,
  type Pack,
  type Placement,
  placementOf,
  type ScheduleTree,
  type Scop,
  type Statement,
  statementsOf,
  variablesOfFormula,
} from "@hedron/scop";
import { certainReads, statementNamed } from "../accesses.ts";

interface Above {
  readonly loops: readonly Placement[];
  readonly isInJam: boolean;
  readonly isHeld: boolean;
}

export function checkForm(scop: Scop, root: ScheduleTree): string[] {
  const visit = (tree: ScheduleTree, { loops, isInJam, isHeld }: Above): string[] => {
    const members = tree.kind === "band" ? tree.members : [];
    const holds = members.filter(({ holdsWrite }) => holdsWrite).length + Number(isHeld);
    const faults = [holds > 1 && "a cell is held by two loops", ...faultsOfRows(scop, tree)];
    if (tree.kind === "jam") faults.push(isInJam && "a register tile lies inside another", ...faultsOfJam(tree, loops));
    if (tree.kind === "pack")
      faults.push(isInJam && "a packed copy lies inside a register tile", ...faultsOfPack(scop, tree));
    const inside = {
      loops: [...loops, ...members.map(({ values }) => values)],
      isInJam: isInJam || (tree.kind === "jam" && !isSpread(tree)),
      isHeld: holds > 0,
    };
    return [...faults.filter((fault) => fault !== false), ...childrenOf(tree).flatMap((child) => visit(child, inside))];
  };
  return visit(root, { loops: [], isInJam: false, isHeld: false });
}

function lacks(statement: Statement, variables: readonly Variable[]): string | false {
  const stray = variables.find((name) => isCounter(name) && !countersOf(statement).includes(name));
  return stray !== undefined && `${statement.name} has no counter ${stray}`;
}

function faultsOfRows(scop: Scop, tree: ScheduleTree): (string | false)[] {
  if (tree.kind === "leaf") {
    const statement = statementNamed(scop, tree.statement);
    return [lacks(statement, statement.domain.variables())];
  }
  const rows = tree.kind === "band" ? tree.members.flatMap((each) => [each, each.tile ?? each]) : [];
  return [...rows, ...(tree.kind === "jam" ? tree.dimensions : [])].flatMap(({ values }) =>
    statementsOf(tree).map((name) => lacks(statementNamed(scop, name), placementOf(values, name).variables())),
  );
}

function faultsOfPack(scop: Scop, pack: Pack): (string | false)[] {
  const { statement: name, read, layout } = pack;
  const statement = statementNamed(scop, name);
  const isRead = statementsOf(pack).includes(name) && certainReads(statement).has(accessKey(read));
  return [
    !isRead && `the packed copy of ${read.array} has cells that ${name} may not read there`,
    layout.length === 0 && `the packed copy of ${read.array} has no dimension`,
    layout.some(({ extent }) => variablesOfFormula(extent).some(isCounter)) &&
      `the size of the packed copy of ${read.array} depends on a counter`,
    ...layout.map(({ index }) => lacks(statement, index.variables())),
  ];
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
