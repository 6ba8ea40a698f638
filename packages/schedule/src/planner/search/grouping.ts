import { hasPack, originalOrder, type Statement, sequenceOf, sharedDepth } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { componentsOf } from "../../analysis/dependences/components.ts";
import { among } from "../../analysis/dependences/distances.ts";
import { markIndependent } from "../../analysis/dependences/independence.ts";
import { freeDirections, isAligned, sourceLoop } from "../../analysis/rows.ts";
import { isForced } from "../options.ts";
import { findBand } from "./band.ts";
import {
  best,
  type Candidate,
  candidateOf,
  enter,
  fixedRows,
  type Group,
  isJammed,
  loopIn,
  type Place,
  placeKey,
  type Search,
  usesTemporaries,
} from "./candidate.ts";
import { batchLoop, isNegligible, isStream } from "./relevance.ts";
import { joinLongBodies, longBodyOf, longNest, wholeBodyOrders } from "./whole-body.ts";

/**
 * The cheapest order found for the statements in a scope. They are distributed as far as the dependences
 * allow, and fused again where the cost model gains by it. Inside other nodes there may be none.
 */
export function planStatements(search: Search, outer: Place, statements: readonly Statement[]): Candidate | undefined {
  const place = narrowed(outer, statements);
  if (statements.some((statement) => isKeptAt(place, statement))) return planAroundBlocks(search, place, statements);
  const components = joinLongBodies(search, place, componentsOf(statements, place.dependences));
  const candidates: Part[] = [];
  for (const nest of sourceNests(components, fixedRows(place).length)) {
    const parts = planNest(search, place, nest);
    if (parts === undefined) return undefined;
    candidates.push(...parts);
  }
  return inSequence(search, place, fuseNeighbours(search, place, candidates));
}

function isKeptAt({ above }: Place, { keptLoops = 0 }: Statement): boolean {
  return above.length < keptLoops;
}

/** The source's loops at this depth, in their order. Those that lead to blocks stay as they are. */
function planAroundBlocks(search: Search, place: Place, statements: readonly Statement[]): Candidate | undefined {
  const depth = place.above.length;
  const parts: Part[] = [];
  for (const at of new Set(statements.map(({ position }) => position[depth]).sort((a, b) => a - b))) {
    const group = statements.filter(({ position }) => position[depth] === at);
    const own = narrowed(place, group);
    const loops = group.some((statement) => isKeptAt(place, statement)) ? [loopIn(own, sourceLoop(group, depth))] : [];
    const inside = planStatements(search, loops.length > 0 ? { ...enter(own, loops), isSettled: true } : own, group);
    if (inside === undefined) return undefined;
    parts.push({ group, candidate: inside.inside(loops) });
  }
  return inSequence(search, place, parts);
}

/** A plan, with the statements that it was made for. */
interface Part {
  readonly group: readonly Statement[];
  readonly candidate: Candidate;
}

function narrowed(place: Place, statements: readonly Statement[]): Place {
  return {
    ...place,
    dependences: among(
      place.dependences,
      statements.map(({ name }) => name),
    ),
  };
}

function inSequence(search: Search, place: Place, parts: readonly Part[]): Candidate {
  if (parts.length === 1) return parts[0].candidate;
  return candidateOf(
    search,
    place,
    sequenceOf(parts.map(({ candidate }) => candidate.tree)),
    parts.flatMap(({ candidate }) => candidate.statements),
  );
}

/** Runs of components that share a loop of the source below the depth already fixed. */
function sourceNests(components: readonly Statement[][], depth: number): Statement[][][] {
  const nests: Statement[][][] = [];
  for (const component of components) {
    const last = nests.at(-1);
    if (last && sharedDepth(last[0][0], component[0]) > depth) last.push(component);
    else nests.push([component]);
  }
  return nests;
}

/** Against the source's order, a new one must win by this factor. */
const worthChanging = 1.12;

/** Run-time sizes may be far above those assumed, so keeping the temporaries small is worth this factor. */
const worthSmallerStorage = 1.2;

const effortForLongNest = 300;

function planNest(search: Search, outer: Place, components: readonly Statement[][]): Part[] | undefined {
  const group = components.flat();
  const place = narrowed(outer, group);

  const keepsSource = place.above.length === 0 && !isForced(search.options);
  const source = keepsSource ? sourceOrder(search, place, group) : undefined;
  if (source && (isNegligible(search, group) || isStream(search, place, group))) return [{ group, candidate: source }];

  const withheld = source && group.length > longNest ? Math.max(0, search.effort - effortForLongNest) : 0;
  search.effort -= withheld;
  const parts = planBatch(search, place, group) ?? planComponents(search, place, components);
  search.effort += withheld;
  if (source === undefined) return parts;
  const gains = parts !== undefined && inSequence(search, place, parts).cycles * worthChanging <= source.cycles;
  return gains ? parts : [{ group, candidate: source }];
}

function planBatch(search: Search, place: Place, group: readonly Statement[]): Part[] | undefined {
  const row = place.isSettled || isJammed(place) ? undefined : batchLoop(search, place, group, place.above.length);
  const loops = row ? [loopIn(place, row)] : [];
  const inner = row && planStatements(search, enter(place, loops), group);
  return inner && [{ group, candidate: inner.inside(loops) }];
}

const manyComponents = 6;

function planComponents(search: Search, place: Place, components: readonly Statement[][]): Part[] | undefined {
  const group = components.flat();
  // Planning these one by one would use up the effort, although their temporaries are small only while they stay together.
  if (components.length > manyComponents && place.above.length === 0 && usesTemporaries(search, group))
    planTogether(search, place, group);
  const apart = components.flatMap((component) => {
    const candidate = planTogether(search, place, component);
    return candidate ? [{ group: component, candidate }] : [];
  });
  if (apart.length < components.length) return undefined;
  if (components.length === 1 || search.options.fusion === "min") return apart;

  const parts = components.length > 2 ? fuseNeighbours(search, place, apart) : apart;
  const together = mayGainByFusion(search, place, parts) ? planTogether(search, place, group) : undefined;
  const allowance = !place.isSettled && usesTemporaries(search, group) ? worthSmallerStorage : 1;
  const fuses =
    together && (search.options.greedyFusion || together.cycles < inSequence(search, place, parts).cycles * allowance);
  return fuses ? [{ group, candidate: together }] : parts;
}

export function sourceOrder(search: Search, place: Place, statements: readonly Statement[]): Candidate {
  return candidateOf(search, place, markIndependent(originalOrder(statements), place.dependences), statements);
}

/** Fusion saves traffic and overlaps chains; one part that keeps the arithmetic ports busy has neither to gain. */
function mayGainByFusion(search: Search, place: Place, parts: readonly Part[]): boolean {
  const savesStorage = !place.isSettled && parts.some(({ group }) => usesTemporaries(search, group));
  return (
    search.options.greedyFusion ||
    savesStorage ||
    isJammed(place) ||
    !parts.some(({ candidate }) => hasPack(candidate.tree))
  );
}

const worthFusing = 1.05;

/** Tries to fuse each weighty part with the previous weighty one, and the light ones between, if they share data. */
function fuseNeighbours(search: Search, place: Place, parts: readonly Part[]): Part[] {
  const { greedyFusion, fusion } = search.options;
  if (fusion === "min" || parts.length === 1 || (!greedyFusion && (search.effort <= 0 || place.isSettled)))
    return [...parts];
  const heaviest = Math.max(...parts.map(({ candidate }) => candidate.cycles));
  const isWeighty = ({ candidate, group }: Part): boolean =>
    greedyFusion || (candidate.cycles > heaviest / 20 && !isNegligible(search, group));
  const fused: Part[] = [];
  for (const part of parts) {
    const start = isWeighty(part) ? fused.findLastIndex(isWeighty) : -1;
    const run = start < 0 ? [] : [...fused.slice(start), part];
    const group = run.flatMap((member) => member.group);
    const worthTrying =
      start >= 0 &&
      !group.some((statement) => longBodyOf(search, statement)) && // it has no registers to spare
      (greedyFusion || (search.effort > 0 && shareData(run[0], part) && mayGainByFusion(search, place, run)));
    const candidate = worthTrying ? planTogether(search, place, group) : undefined;
    if (candidate && (greedyFusion || candidate.cycles * worthFusing < inSequence(search, place, run).cycles)) {
      fused.splice(start, fused.length, { group, candidate });
    } else fused.push(part);
  }
  return fused;
}

function shareData(a: Part, b: Part): boolean {
  const largest = ({ group }: Part): string[] => {
    const accesses = group.flatMap((statement) => accessesOf(statement));
    const rank = Math.max(...accesses.map(({ subscripts }) => subscripts.length));
    return accesses.filter(({ subscripts }) => subscripts.length === rank).map(({ array }) => array);
  };
  const arrays = largest(a);
  return largest(b).some((array) => arrays.includes(array));
}

/** The cheapest order in which the statements share their next loop. */
function planTogether(search: Search, outer: Place, statements: readonly Statement[]): Candidate | undefined {
  const key = placeKey(outer, statements);
  if (!search.candidates.has(key))
    search.candidates.set(key, searchTogether(search, narrowed(outer, statements), statements));
  return search.candidates.get(key);
}

function searchTogether(search: Search, place: Place, statements: readonly Statement[]): Candidate | undefined {
  const rows = fixedRows(place);
  if (statements.length === 1 && freeDirections(statements[0], rows).length === 0) {
    return candidateOf(search, place, { kind: "leaf", statement: statements[0].name }, statements);
  }
  const isDivisible = (): boolean => componentsOf(statements, place.dependences).length > 1;
  const whole = longBodyOf(search, statements[0]) && isDivisible() && best(wholeBodyOrders(search, place, statements));
  if (whole) return whole;
  const band = findBand(search, statements, place.dependences, rows);
  const candidate = band.length > 0 ? best(candidatesFor({ search, place, statements, band })) : undefined;
  if (candidate || isJammed(place) || isDivisible()) return candidate;
  return rows.every((row) => isAligned(row, statements)) ? sourceOrder(search, place, statements) : undefined;
}

function candidatesFor(group: Group): Candidate[] {
  const candidates: Candidate[] = [];
  for (const { applies, propose, isLast } of group.search.strategies) {
    if (!applies(group, candidates)) continue;
    candidates.push(...propose(group).filter((candidate) => candidate !== undefined));
    if (isLast) break;
  }
  return candidates;
}
