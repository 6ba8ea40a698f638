import { hasPack, originalOrder, type Statement, sequenceOf, sharedDepth } from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { among } from "../distances.ts";
import { markIndependent } from "../independence.ts";
import { isForced } from "../options.ts";
import { freeDirections, isAligned } from "../rows.ts";
import { findBand } from "./band.ts";
import { componentsOf } from "./components.ts";
import { groupCandidates } from "./group-candidates.ts";
import { batchLoop, isNegligible, isStream } from "./relevance.ts";
import {
  best,
  enter,
  fixedRows,
  isJammed,
  loopIn,
  type Plan,
  planOf,
  type Scope,
  type Search,
  scopeKey,
  usesTemporaries,
} from "./scope.ts";
import { joinLongBodies, longBodyOf, longNest, wholeBodyOrders } from "./whole-body.ts";

/**
 * The cheapest order found for the statements in a scope. They are distributed as far as the dependences
 * allow, and fused again where the cost model gains by it. Inside other nodes there may be none.
 */
export function planStatements(search: Search, outer: Scope, statements: readonly Statement[]): Plan | undefined {
  const scope = narrowed(outer, statements);
  const components = joinLongBodies(search, scope, componentsOf(statements, scope.dependences));
  const plans: Part[] = [];
  for (const nest of sourceNests(components, fixedRows(scope).length)) {
    const parts = planNest(search, scope, nest);
    if (parts === undefined) return undefined;
    plans.push(...parts);
  }
  return inSequence(search, scope, fuseNeighbours(search, scope, plans));
}

/** A plan, with the statements that it was made for. */
interface Part {
  readonly group: readonly Statement[];
  readonly plan: Plan;
}

function narrowed(scope: Scope, statements: readonly Statement[]): Scope {
  return {
    ...scope,
    dependences: among(
      scope.dependences,
      statements.map(({ name }) => name),
    ),
  };
}

function inSequence(search: Search, scope: Scope, parts: readonly Part[]): Plan {
  if (parts.length === 1) return parts[0].plan;
  return planOf(
    search,
    scope,
    sequenceOf(parts.map(({ plan }) => plan.tree)),
    parts.flatMap(({ plan }) => plan.statements),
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

function planNest(search: Search, outer: Scope, components: readonly Statement[][]): Part[] | undefined {
  const group = components.flat();
  const scope = narrowed(outer, group);

  const keepsSource = scope.above.length === 0 && !isForced(search.options);
  const source = keepsSource ? sourceOrder(search, scope, group) : undefined;
  if (source && (isNegligible(search, group) || isStream(search, scope, group))) return [{ group, plan: source }];

  const withheld = source && group.length > longNest ? Math.max(0, search.effort - effortForLongNest) : 0;
  search.effort -= withheld;
  const parts = planBatch(search, scope, group) ?? planComponents(search, scope, components);
  search.effort += withheld;
  if (source === undefined) return parts;
  const gains = parts !== undefined && inSequence(search, scope, parts).cycles * worthChanging <= source.cycles;
  return gains ? parts : [{ group, plan: source }];
}

function planBatch(search: Search, scope: Scope, group: readonly Statement[]): Part[] | undefined {
  const row = scope.isSettled || isJammed(scope) ? undefined : batchLoop(search, scope, group, scope.above.length);
  const loops = row ? [loopIn(scope, row)] : [];
  const inner = row && planStatements(search, enter(scope, loops), group);
  return inner && [{ group, plan: inner.inside(loops) }];
}

function planComponents(search: Search, scope: Scope, components: readonly Statement[][]): Part[] | undefined {
  const apart = components.flatMap((component) => {
    const plan = planTogether(search, scope, component);
    return plan ? [{ group: component, plan }] : [];
  });
  if (apart.length < components.length) return undefined;
  if (components.length === 1 || search.options.fusion === "min") return apart;

  const group = components.flat();
  const parts = components.length > 2 ? fuseNeighbours(search, scope, apart) : apart;
  const together = mayGainByFusion(search, scope, parts) ? planTogether(search, scope, group) : undefined;
  const allowance = !scope.isSettled && usesTemporaries(search, group) ? worthSmallerStorage : 1;
  const fuses =
    together && (search.options.greedyFusion || together.cycles < inSequence(search, scope, parts).cycles * allowance);
  return fuses ? [{ group, plan: together }] : parts;
}

export function sourceOrder(search: Search, scope: Scope, statements: readonly Statement[]): Plan {
  return planOf(search, scope, markIndependent(originalOrder(statements), scope.dependences), statements);
}

/** Fusion saves traffic and overlaps chains; one part that keeps the arithmetic ports busy has neither to gain. */
function mayGainByFusion(search: Search, scope: Scope, parts: readonly Part[]): boolean {
  const savesStorage = !scope.isSettled && parts.some(({ group }) => usesTemporaries(search, group));
  return (
    search.options.greedyFusion || savesStorage || isJammed(scope) || !parts.some(({ plan }) => hasPack(plan.tree))
  );
}

const worthFusing = 1.05;

/** Tries to fuse each weighty part with the previous weighty one, and the light ones between, if they share data. */
function fuseNeighbours(search: Search, scope: Scope, parts: readonly Part[]): Part[] {
  const { greedyFusion, fusion } = search.options;
  if (fusion === "min" || parts.length === 1 || (!greedyFusion && (search.effort <= 0 || scope.isSettled)))
    return [...parts];
  const heaviest = Math.max(...parts.map(({ plan }) => plan.cycles));
  const isWeighty = ({ plan, group }: Part): boolean =>
    greedyFusion || (plan.cycles > heaviest / 20 && !isNegligible(search, group));
  const fused: Part[] = [];
  for (const part of parts) {
    const start = isWeighty(part) ? fused.findLastIndex(isWeighty) : -1;
    const run = start < 0 ? [] : [...fused.slice(start), part];
    const group = run.flatMap((member) => member.group);
    const worthTrying =
      start >= 0 &&
      !group.some((statement) => longBodyOf(search, statement)) && // it has no registers to spare
      (greedyFusion || (search.effort > 0 && shareData(run[0], part) && mayGainByFusion(search, scope, run)));
    const plan = worthTrying ? planTogether(search, scope, group) : undefined;
    if (plan && (greedyFusion || plan.cycles * worthFusing < inSequence(search, scope, run).cycles)) {
      fused.splice(start, fused.length, { group, plan });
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
function planTogether(search: Search, outer: Scope, statements: readonly Statement[]): Plan | undefined {
  const key = scopeKey(outer, statements);
  if (!search.plans.has(key)) search.plans.set(key, searchTogether(search, narrowed(outer, statements), statements));
  return search.plans.get(key);
}

function searchTogether(search: Search, scope: Scope, statements: readonly Statement[]): Plan | undefined {
  const rows = fixedRows(scope);
  if (statements.length === 1 && freeDirections(statements[0], rows).length === 0) {
    return planOf(search, scope, { kind: "leaf", statement: statements[0].name }, statements);
  }
  const isDivisible = (): boolean => componentsOf(statements, scope.dependences).length > 1;
  const whole = longBodyOf(search, statements[0]) && isDivisible() && best(wholeBodyOrders(search, scope, statements));
  if (whole) return whole;
  const band = findBand(search, statements, scope.dependences, rows);
  const plan = band.length > 0 ? best(groupCandidates(search, scope, statements, band)) : undefined;
  if (plan || isJammed(scope) || isDivisible()) return plan;
  return rows.every((row) => isAligned(row, statements)) ? sourceOrder(search, scope, statements) : undefined;
}
