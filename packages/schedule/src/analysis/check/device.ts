/** The rules for the form of a tree that runs on a device. */
import {
  axisNames,
  blockOf,
  childrenOf,
  gridOf,
  isSpread,
  type Launch,
  type ScheduleTree,
  type Spread,
  treeNodes,
} from "@hedron/scop";

/** What every device allows. */
const mostThreads = 256;

export function checkDeviceForm(root: ScheduleTree): string[] {
  const isForDevice = treeNodes(root).some(({ kind }) => kind === "launch");
  const onHost = (tree: ScheduleTree): (string | false)[] => {
    if (tree.kind === "launch") return faultsOfLaunch(tree);
    const isSteering = tree.kind === "sequence" || tree.kind === "local" || isPlainBand(tree);
    return [
      (tree.kind === "barrier" || spreadsOf(tree).length > 0) && "a block of threads lies outside a launch",
      isForDevice && !isSteering && `a ${tree.kind} that computes lies outside all launches`,
      ...childrenOf(tree).flatMap(onHost),
    ];
  };
  return onHost(root).filter((fault) => fault !== false);
}

function isPlainBand(tree: ScheduleTree): boolean {
  return tree.kind === "band" && !tree.members.some(({ threads, holdsWrite }) => threads || holdsWrite);
}

function spreadsOf(tree: ScheduleTree): Spread[] {
  if (tree.kind === "band") return tree.members.flatMap(({ grid }) => grid ?? []);
  return tree.kind === "jam" ? tree.dimensions.flatMap(({ spread }) => spread ?? []) : [];
}

/** The threads of a block must take the same path to each barrier, so only a block that shares one tile has any. */
function faultsOfLaunch(launch: Launch): (string | false)[] {
  const { child } = launch;
  const grid = gridOf(launch).length > 0 ? spreadsOf(child) : [];
  const top = child.kind === "band" && grid.length > 0 ? child.child : child;
  const tile = isSpread(top) ? spreadsOf(top) : [];
  const inside = (tile.length > 0 ? childrenOf(top) : [top]).flatMap(treeNodes);
  const has = (...kinds: ScheduleTree["kind"][]): boolean => inside.some(({ kind }) => kinds.includes(kind));
  const hasOwnAxes = (spreads: readonly Spread[]): boolean =>
    new Set(spreads.map(({ axis }) => axisNames[axis]).filter(Boolean)).size === spreads.length;
  return [
    has("launch", "jam") && "a launch holds another, or a tile that is not one block's",
    inside.some((node) => spreadsOf(node).length > 0) && "a loop of the grid lies inside other loops",
    child.kind === "band" && grid.length > 0 && grid.length < child.members.length && "a grid has a serial loop",
    !(hasOwnAxes(grid) && hasOwnAxes(tile)) && "two loops share an axis of the grid",
    blockOf(launch).reduce((a, b) => a * b) > mostThreads && `a block has over ${mostThreads} threads`,
    tile.length > 0 && grid.some(({ threads }) => threads > 1) && "the threads of a block have different tiles",
    tile.length === 0 && has("pack", "barrier") && "threads that share no tile wait for each other",
    tile.length > 0 && has("local") && "a temporary lies inside a block's tile",
    inside.some((node) => node.kind === "pack" && !["pack", "barrier"].includes(node.child.kind)) &&
      "no barrier stands between a copy to shared memory and its readers",
  ];
}
