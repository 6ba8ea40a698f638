/**
 * Cached analysis results. Those of a nested level live in a table that is itself the result of an analysis of the
 * outer level, its proxy. Each result also records which others were computed from it, at any level, and takes
 * them along when it goes. So invalidation flows inward through the proxies and in either direction through use.
 */
import { type Analysis, isNested, type Level, type NestedLevel, type PassContext } from "./pass.ts";
import type { Preserved } from "./preserved.ts";

interface Entry {
  readonly analysis: Analysis<unknown, unknown>;
  readonly unit: unknown;
  readonly home: Map<string, Entry>;
  readonly dependents: Set<Entry>;
  readonly dependencies: Set<Entry>;
  result: unknown;
}

/** The results of one level, by unit and name. */
class Table extends Map<unknown, Map<string, Entry>> {}

/** The outer level's analysis that owns the results of `level`. */
export function proxyAnalysis<Unit, Outer>(level: NestedLevel<Unit, Outer>): Analysis<Outer, unknown> {
  return {
    name: level.proxyName,
    description: `Owns the ${level.name} analyses`,
    level: level.outer,
    run(outer, context) {
      if (level.source) context.get(level.source, outer);
      return new Table();
    },
  };
}

export interface AnalysisObserver {
  running<Result>(analysis: Analysis<unknown, Result>, unit: unknown, run: () => Result): Result;
  invalidated(analysis: Analysis<unknown, unknown>, unit: unknown): void;
}

export class AnalysisCache {
  private readonly modules = new WeakMap<object, Map<string, Entry>>();
  private readonly running: Entry[] = [];

  constructor(
    private readonly context: PassContext,
    private readonly observer: AnalysisObserver,
  ) {}

  get<Unit, Result>(analysis: Analysis<Unit, Result>, unit: Unit): Result {
    return this.use(this.entry(analysis, unit)) as Result;
  }

  getCached<Unit, Result>(analysis: Analysis<Unit, Result>, unit: Unit): Result | undefined {
    const entry = this.existingHome(analysis.level, unit)?.get(analysis.name);
    return entry && (this.use(entry) as Result);
  }

  /** Drops the results for `unit`, and for the units within it, that are not preserved. */
  invalidate<Unit>(level: Level<Unit>, unit: Unit, preserved: Preserved): void {
    this.sweep(this.existingHome(level, unit), preserved, true);
  }

  /** The same for `unit` alone, after a change within one of its inner units. */
  invalidateOwn<Unit>(level: Level<Unit>, unit: Unit, preserved: Preserved): void {
    this.sweep(this.existingHome(level, unit), preserved, false);
  }

  /** Drops every result for `unit`, and the cache's reference to it. */
  forget<Unit, Outer>(level: NestedLevel<Unit, Outer>, unit: Unit): void {
    const table = this.existingTable(level, unit);
    for (const entry of table?.get(unit)?.values() ?? []) this.drop(entry);
    table?.delete(unit);
  }

  private use(entry: Entry): unknown {
    const user = this.running.at(-1);
    if (user) {
      entry.dependents.add(user);
      user.dependencies.add(entry);
    }
    return entry.result;
  }

  private entry(analysis: Analysis<unknown, unknown>, unit: unknown): Entry {
    const home = this.home(analysis.level, unit);
    const cached = home.get(analysis.name);
    if (cached) return cached;
    if (this.running.some((other) => other.home === home && other.analysis.name === analysis.name)) {
      throw new Error(`analysis '${analysis.name}' depends on itself`);
    }
    const entry: Entry = { analysis, unit, home, dependents: new Set(), dependencies: new Set(), result: undefined };
    this.running.push(entry);
    try {
      entry.result = this.observer.running(analysis, unit, () => analysis.run(unit, this.context));
    } finally {
      this.running.pop();
    }
    home.set(analysis.name, entry);
    return entry;
  }

  private home(level: Level<unknown>, unit: unknown): Map<string, Entry> {
    const existing = this.existingHome(level, unit);
    if (existing) return existing;
    const home = new Map<string, Entry>();
    if (isNested(level)) (this.entry(proxyAnalysis(level), level.outerUnit(unit)).result as Table).set(unit, home);
    else this.modules.set(unit as object, home);
    return home;
  }

  private existingTable(level: NestedLevel<unknown, unknown>, unit: unknown): Table | undefined {
    return this.existingHome(level.outer, level.outerUnit(unit))?.get(level.proxyName)?.result as Table | undefined;
  }

  private existingHome(level: Level<unknown>, unit: unknown): Map<string, Entry> | undefined {
    return isNested(level) ? this.existingTable(level, unit)?.get(unit) : this.modules.get(unit as object);
  }

  private sweep(home: Map<string, Entry> | undefined, preserved: Preserved, inward: boolean): void {
    for (const entry of home?.values() ?? []) {
      const { analysis, result } = entry;
      if (result instanceof Table && !preserved.abandoned.includes(analysis.name)) {
        if (inward) for (const inner of result.values()) this.sweep(inner, preserved, true);
      } else if (!preserved.has(analysis)) this.drop(entry);
    }
  }

  private drop(entry: Entry): void {
    const { analysis, unit, home, result } = entry;
    if (home.get(analysis.name) !== entry) return;
    home.delete(analysis.name);
    this.observer.invalidated(analysis, unit);
    for (const dependency of entry.dependencies) dependency.dependents.delete(entry);
    const owned = result instanceof Table ? [...result.values()].flatMap((inner) => [...inner.values()]) : [];
    for (const other of [...entry.dependents, ...owned]) this.drop(other);
  }
}
