import { Affine, atLeast, equal, Polyhedron, spend } from "@hedron/polyhedra";
import {
  accessKey,
  type Band,
  type BandMember,
  type Jam,
  type ScheduledScop,
  type ScheduleTree,
  statementsOf,
} from "@hedron/scop";
import { type Dependence, dependencesOf, distance } from "../dependences/dependences.ts";
import { tileLoop } from "../rows.ts";
import { checkDeviceForm } from "./device.ts";
import { checkForm } from "./form.ts";
import { checkStorage } from "./storage.ts";

/**
 * Proves that the tree computes what the original order does, whoever made it; returns what is wrong, in words.
 * It shares only the dependences with the scheduler. Each one is followed down the tree, narrowed at each loop
 * to the pairs of instances that lie in the same iteration, until a loop or a sequence orders all of them.
 */
export function checkSchedule({ scop, tree }: ScheduledScop): string[] {
  const scheduled = statementsOf(tree).sort().join(", ");
  const modelled = scop.statements.map(({ name }) => name);
  if (scheduled !== modelled.sort().join(", ")) {
    return [`the schedule runs ${scheduled}, but the model has ${modelled.join(", ")}`];
  }
  const malformed = [...checkForm(scop, tree), ...checkDeviceForm(tree)];
  if (malformed.length > 0) return [...new Set(malformed)];
  const violations = dependencesOf(scop).flatMap((dependence) => {
    const fault = follow(dependence, dependence.pairs, tree, undefined);
    const { kind, source, target, sourceAccess } = dependence;
    return fault
      ? [`the ${kind} dependence from ${source.name} to ${target.name} on ${sourceAccess.array} ${fault}`]
      : [];
  });
  return [...new Set([...violations, ...checkStorage(scop, tree)])];
}

type Fault = string | undefined;

const reversed = "is reversed";

function follow(dependence: Dependence, pairs: Polyhedron, tree: ScheduleTree, jam: Jam | undefined): Fault {
  switch (tree.kind) {
    case "sequence": {
      const [from, to] = [dependence.source, dependence.target].map(({ name }) =>
        tree.children.findIndex((child) => statementsOf(child).includes(name)),
      );
      if (from === to) return follow(dependence, pairs, tree.children[from], jam);
      return from < to || dependence.kind === "reduction" ? undefined : reversed;
    }
    case "band":
      return followBand(dependence, pairs, tree, jam);
    case "jam": {
      const crosses = tree.dimensions.some(({ spread, values }) => {
        const order = spread && orderAlong(pairs, distance(dependence, values));
        return order?.forward || order?.backward;
      });
      return crosses ? "joins the threads of a block" : follow(dependence, pairs, tree.child, tree);
    }
    case "pack": {
      const feedsCopy =
        (dependence.kind === "flow" || dependence.kind === "reduction") &&
        dependence.target.name === tree.statement &&
        accessKey(dependence.targetAccess) === accessKey(tree.read);
      return feedsCopy ? "ends in a packed copy that is made too early" : follow(dependence, pairs, tree.child, jam);
    }
    case "local":
    case "launch":
    case "barrier":
      return follow(dependence, pairs, tree.child, jam);
    case "leaf":
      return followPoints(dependence, pairs, jam);
  }
}

function followBand(dependence: Dependence, all: Polyhedron, band: Band, jam: Jam | undefined): Fault {
  let pairs = all;
  for (const [at, { values, independent, threads, grid, holdsWrite }] of band.members.entries()) {
    const readsElsewhere = accessKey(dependence.targetAccess) !== accessKey(dependence.target.write);
    if (holdsWrite && dependence.kind === "flow" && readsElsewhere) return "reads a cell that is held in a register";
    const { forward, backward, tied } =
      orderOfWavefronts(dependence, pairs, loopsFrom(band, at)) ?? orderAlong(pairs, distance(dependence, values));
    if (backward && dependence.kind !== "reduction") return reversed;
    if (!forward && !backward) continue;
    if (independent || threads || grid) return "joins iterations that are marked independent";
    if (isLocalBelow(band.child, dependence.sourceAccess.array)) return "outlives the storage of its array";
    pairs = tied;
    if (pairs.isEmpty()) return undefined;
  }
  return follow(dependence, pairs, band.child, jam);
}

/** Both ends are points of one register tile, at one leaf. */
function followPoints(dependence: Dependence, all: Polyhedron, jam: Jam | undefined): Fault {
  let pairs = all;
  for (const dimension of jam?.dimensions ?? []) {
    const { forward, backward, tied } = orderAlong(pairs, distance(dependence, dimension.values));
    if (backward && dependence.kind !== "reduction") return reversed;
    const inLanes = jam !== undefined && jam.lanes > 1 && dimension === jam.dimensions.at(-1);
    if (inLanes && (forward || backward)) return "joins the lanes of a vector";
    pairs = tied;
  }
  return pairs.isEmpty() ? undefined : "joins instances that the schedule does not tell apart";
}

/** Whether some pairs have a positive distance, whether some have a negative one, and those that have none. */
interface Order {
  readonly forward: boolean;
  readonly backward: boolean;
  readonly tied: Polyhedron;
}

/** Several dependences often have the same pairs. The two constant sets outlive a region, and stay out. */
const orders = new WeakMap<Polyhedron, Map<string, Order>>();

function orderAlong(pairs: Polyhedron, gap: Affine): Order {
  spend(1);
  const known = orders.get(pairs) ?? new Map<string, Order>();
  if (pairs.constraints.length > 0 && pairs !== Polyhedron.empty) orders.set(pairs, known);
  const order = known.get(gap.key) ?? {
    forward: !pairs.and(atLeast(gap, 1)).isEmpty(),
    backward: !pairs.and(atLeast(gap.negated(), 1)).isEmpty(),
    tied: pairs.and(equal(gap, 0)),
  };
  known.set(gap.key, order);
  return order;
}

/** The band's loops from that one on, and those directly inside. */
function loopsFrom({ members, child }: Band, first: number): BandMember[] {
  return [...members.slice(first), ...(child.kind === "band" ? loopsFrom(child, 0) : [])];
}

/**
 * A loop over the sums of several tiles' numbers is costly to ask about. If no pair runs backward along any of those, a
 * pair lies in one iteration exactly if it lies in one tile. Nothing for any other loop.
 */
function orderOfWavefronts(dependence: Dependence, pairs: Polyhedron, loops: readonly BandMember[]): Order | undefined {
  if (loops[0].tile === undefined) return undefined;
  const gaps: Affine[] = [];
  let rest = distance(dependence, loops[0].values);
  for (const { tile } of loops) {
    if (tile === undefined || rest.isConstant) break;
    const gap = distance(dependence, tileLoop(tile.values, tile.size).values);
    gaps.push(gap);
    rest = rest.minus(gap);
  }
  if (gaps.length < 2 || !rest.equals(Affine.zero)) return undefined;
  const parts = gaps.map((gap) => orderAlong(pairs, gap));
  if (parts.some(({ backward }) => backward)) return undefined;
  const tied = pairs.and(...gaps.map((gap) => equal(gap, 0)));
  return { forward: parts.some(({ forward }) => forward), backward: false, tied };
}

function isLocalBelow(tree: ScheduleTree, array: string): boolean {
  if (tree.kind === "leaf") return false;
  if (tree.kind === "sequence") return tree.children.some((child) => isLocalBelow(child, array));
  return (tree.kind === "local" && tree.array === array) || isLocalBelow(tree.child, array);
}
