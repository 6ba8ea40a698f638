import { type Access, countersOf, depthOf, originalOrder, type Statement, sequenceOf, sharedDepth } from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import type { Dependence } from "../dependences.ts";
import { among, isCarriedBy } from "../distances.ts";
import { markIndependent } from "../independence.ts";
import { counterValue, freeDirections, placement } from "../rows.ts";
import { findBand } from "./band.ts";
import { componentsOf } from "./components.ts";
import { groupCandidates } from "./group-candidates.ts";
import { best, fixedRows, isJammed, type Plan, planOf, type Scope, type Search, scopeKey } from "./scope.ts";
import { hasPack } from "./statement-candidates.ts";

/**
 * The cheapest order found for the statements in a scope. They are distributed as far as the dependences
 * allow, and fused again where the cost model gains by it. Only inside a register tile can there be none.
 */
export function planStatements(search: Search, outer: Scope, statements: readonly Statement[]): Plan | undefined {
  const scope = narrowed(outer, statements);
  const components = componentsOf(statements, scope.dependences);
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

function planNest(search: Search, scope: Scope, components: readonly Statement[][]): Part[] | undefined {
  const group = components.flat();
  const keepsSource = scope.above.length === 0 && !search.options.processUnprofitable;
  const source = keepsSource ? sourceOrder(search, narrowed(scope, group), group) : undefined;
  if (source && (isNegligible(search, group) || isStream(search, narrowed(scope, group), group)))
    return [{ group, plan: source }];

  const apart = components.flatMap((component) => {
    const plan = planTogether(search, scope, component);
    return plan ? [{ group: component, plan }] : [];
  });
  if (apart.length < components.length) return undefined;
  let parts = components.length > 2 ? fuseNeighbours(search, scope, apart) : apart;
  let { cycles } = inSequence(search, scope, parts);
  const together =
    components.length > 1 && mayGainByFusion(search, scope, parts) ? planTogether(search, scope, group) : undefined;
  if (together && (together.cycles < cycles || search.options.greedyFusion)) {
    parts = [{ group, plan: together }];
    cycles = together.cycles;
  }
  return source && source.cycles < cycles * worthChanging ? [{ group, plan: source }] : parts;
}

export function sourceOrder(search: Search, scope: Scope, statements: readonly Statement[]): Plan {
  return planOf(search, scope, markIndependent(originalOrder(statements), scope.dependences), statements);
}

/** One pass over each array, in storage order and with independent iterations, leaves nothing to gain. */
function isStream({ model }: Search, { dependences }: Scope, statements: readonly Statement[]): boolean {
  const streams = (statement: Statement): boolean => {
    const innermost = countersOf(statement).map((_, depth, { length }) => (depth === length - 1 ? 1 : 0));
    const isAdjacent = (access: Access): boolean =>
      model.stepBytes(access, innermost) <= model.array(access.array).cellBytes;
    return statement.write.subscripts.length >= depthOf(statement) && accessesOf(statement).every(isAdjacent);
  };
  return statements.every(streams) && dependences.every(isWithinIteration);
}

function isWithinIteration(dependence: Dependence): boolean {
  const { source, target } = dependence;
  const loops = Array.from({ length: sharedDepth(source, target) }, (_, depth) =>
    placement([source, target], () => counterValue(depth)),
  );
  return loops.length === depthOf(source) && !loops.some((row) => isCarriedBy(dependence, row));
}

export function isNegligible(search: Search, statements: readonly Statement[]): boolean {
  return statements.every((statement) => search.model.sizes.shapeOf(statement).instances < search.negligible);
}

export function usesTemporaries({ model }: Search, statements: readonly Statement[]): boolean {
  return statements.some(({ write }) => write.subscripts.length > 0 && model.array(write.array).temporaryUses);
}

/** Fusion saves traffic and overlaps chains; one part that keeps the arithmetic ports busy has neither to gain. */
function mayGainByFusion(search: Search, scope: Scope, parts: readonly Part[]): boolean {
  const savesStorage = !scope.isSettled && parts.some(({ group }) => usesTemporaries(search, group));
  return (
    search.options.greedyFusion || savesStorage || isJammed(scope) || !parts.some(({ plan }) => hasPack(plan.tree))
  );
}

/** Tries to fuse each weighty part with the previous weighty one, and the light ones between, if they share data. */
function fuseNeighbours(search: Search, scope: Scope, parts: readonly Part[]): Part[] {
  const { greedyFusion } = search.options;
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
      (greedyFusion ||
        (search.effort > 0 && !scope.isSettled && shareData(run[0], part) && mayGainByFusion(search, scope, run)));
    const plan = worthTrying ? planTogether(search, scope, group) : undefined;
    if (plan && (greedyFusion || plan.cycles * worthChanging < inSequence(search, scope, run).cycles)) {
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
  const band = findBand(statements, scope.dependences, rows);
  const plan = band.length > 0 ? best(groupCandidates(search, scope, statements, band)) : undefined;
  if (plan || isJammed(scope) || componentsOf(statements, scope.dependences).length > 1) return plan;
  return sourceOrder(search, scope, statements);
}
