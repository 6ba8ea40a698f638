import { type IrFunction, type Module, printFunction, printModule, verify } from "@hedron/ir";
import type { AnalysisObserver } from "./analysis-cache.ts";
import { enclosingUnit, functionLevel, moduleLevel } from "./levels.ts";
import type { Analysis, Level, Pass } from "./pass.ts";

/** As `opt`'s flags of the same names. All of it goes to standard error. */
export interface InstrumentationOptions {
  readonly verifyEach?: boolean;
  readonly debugPassManager?: boolean;
  /** Names of passes or adaptors. */
  readonly printAfter?: readonly string[];
  readonly printAfterAll?: boolean;
  readonly timePasses?: boolean;
}

/** Watches passes and analyses run. */
export class Instrumentation implements AnalysisObserver {
  /** Milliseconds in each pass and analysis, less those in others that it caused to run. */
  private readonly times = new Map<string, { own: number; runs: number }>();
  private nestedTime = 0;

  constructor(
    private readonly options: InstrumentationOptions,
    private readonly write: (text: string) => void,
  ) {}

  running<Result>(analysis: Analysis<unknown, Result>, unit: unknown, run: () => Result): Result {
    this.log("Running analysis", analysis.name, analysis.level, unit);
    return this.timed(`${analysis.name} (analysis)`, run);
  }

  invalidated(analysis: Analysis<unknown, unknown>, unit: unknown): void {
    this.log("Invalidating analysis", analysis.name, analysis.level, unit);
  }

  runningPass<Unit, Result>(pass: Pass<Unit>, level: Level<Unit>, unit: Unit, run: () => Result): Result {
    if (pass.nested) return run();
    this.log("Running pass", pass.name, level, unit);
    return this.timed(pass.name, run);
  }

  skipped<Unit>(pass: Pass<Unit>, level: Level<Unit>, unit: Unit): void {
    this.log("Skipping pass", pass.name, level, unit);
  }

  /** `added` are the functions that the pass's edits brought. */
  afterPass<Unit>(pass: Pass<Unit>, level: Level<Unit>, unit: Unit, added: readonly IrFunction[]): void {
    const { verifyEach, printAfter, printAfterAll } = this.options;
    const fn = enclosingUnit(functionLevel, level, unit);
    const module = enclosingUnit(moduleLevel, level, unit) as Module;
    // An adaptor has changed something of its own only if it brought edits.
    const isPlumbing = pass.nested !== undefined && added.length === 0;
    if (
      (printAfterAll && !isPlumbing) ||
      printAfter?.some((name) => [pass.name, pass.name.split("<")[0]].includes(name))
    ) {
      const text = fn ? [fn, ...added].map(printFunction).join("\n") : printModule(module);
      this.write(`; *** IR Dump After ${pass.name} on ${level.describe(unit)} ***\n${text}`);
    }
    if (verifyEach) for (const checked of [fn ?? module, ...added]) verify(checked);
  }

  reportTimes(): void {
    if (!this.options.timePasses) return;
    const rows = [...this.times].sort(([, a], [, b]) => b.own - a.own);
    const total = rows.reduce((sum, [, { own }]) => sum + own, 0);
    const lines = rows.map(([name, { own, runs }]) => {
      const share = `${((100 * own) / (total || 1)).toFixed(1)}%`;
      return `${(own / 1000).toFixed(4).padStart(10)} ${share.padStart(7)} ${String(runs).padStart(6)}  ${name}\n`;
    });
    const heading = `Pass execution timing report: ${(total / 1000).toFixed(4)} seconds (wall clock)\n`;
    this.write(`${heading}   Seconds   Share   Runs  Name\n${lines.join("")}`);
    this.times.clear();
  }

  private log<Unit>(event: string, name: string, level: Level<Unit>, unit: Unit): void {
    if (this.options.debugPassManager) this.write(`${event}: ${name} on ${level.describe(unit)}\n`);
  }

  private timed<Result>(name: string, run: () => Result): Result {
    if (!this.options.timePasses) return run();
    const outerNested = this.nestedTime;
    this.nestedTime = 0;
    const start = performance.now();
    try {
      return run();
    } finally {
      const elapsed = performance.now() - start;
      const { own, runs } = this.times.get(name) ?? { own: 0, runs: 0 };
      this.times.set(name, { own: own + elapsed - this.nestedTime, runs: runs + 1 });
      this.nestedTime = outerNested + elapsed;
    }
  }
}
