/** Runs pipelines. The only place that calls passes, applies their edits and invalidates analyses. */
import { applyEdits, type Edit, type IrFunction, linkInto, type Module } from "@hedron/ir";
import { AnalysisCache } from "./analysis-cache.ts";
import { Instrumentation, type InstrumentationOptions } from "./instrumentation.ts";
import { enclosingUnit, functionLevel, moduleLevel } from "./levels.ts";
import { messageOf } from "./message-of.ts";
import { isNested, type Level, type Pass, type PassContext, type Pipeline, type Remark } from "./pass.ts";
import { Preserved } from "./preserved.ts";

export interface HostOptions extends InstrumentationOptions {
  /** Leave the IR as it is and return the edits, for another host to carry out. */
  readonly collectEdits?: boolean;
  /** By default the process's own streams. */
  readonly write?: (text: string, stream: "stdout" | "stderr") => void;
  readonly onRemark?: (remark: Remark) => void;
}

/** A pass threw, or left broken IR under `verifyEach`. `cause` is what was thrown. */
export class PassError extends Error {
  override readonly name = "PassError";

  constructor(
    readonly pass: string,
    readonly unit: string,
    cause: unknown,
  ) {
    super(`pass '${pass}' failed on ${unit}: ${messageOf(cause)}`, { cause });
  }
}

/**
 * For a whole module, call `run`. To feed functions one at a time, call `initialize`, then `runOnFunction` and
 * `release` for each, then `finalize`. Analyses stay cached between calls, whichever pipeline they are given.
 * The edits that the methods return are empty unless `collectEdits` is set.
 */
export class PassHost {
  private readonly instrumentation: Instrumentation;
  private readonly context: PassContext;
  private readonly analyses: AnalysisCache;
  private readonly initialized = new Set<Pass<unknown>>();
  private edits: Edit[] = [];

  constructor(private readonly options: HostOptions = {}) {
    const write = options.write ?? ((text, stream) => process[stream].write(text));
    this.instrumentation = new Instrumentation(options, (text) => write(text, "stderr"));
    this.context = {
      get: (analysis, unit) => this.analyses.get(analysis, unit),
      getCached: (analysis, unit) => this.analyses.getCached(analysis, unit),
      remark: (remark) => options.onRemark?.(remark),
      print: (text, stream = "stdout") => write(text, stream),
      submit: (edit) => this.edits.push(edit),
      runPasses: (level, passes, unit) => this.runPasses(level, passes, unit),
    };
    this.analyses = new AnalysisCache(this.context, this.instrumentation);
  }

  run(pipeline: Pipeline<Module>, module: Module): Edit[] {
    const early = this.initialize(pipeline, module);
    const edits = this.collecting(() => this.runPasses(moduleLevel, pipeline, module));
    return [...early, ...edits, ...this.finalize(module)];
  }

  /** Initializes those passes, nested ones included, that have not been since the last `finalize`. */
  initialize(pipeline: Pipeline<unknown>, module: Module): Edit[] {
    const visit = (pass: Pass<unknown>): void => {
      if (this.initialized.has(pass)) return;
      this.initialized.add(pass);
      this.callHook(pass, module, () => pass.initialize?.(module, this.context));
      pass.nested?.passes.forEach(visit);
    };
    return this.collecting(() => pipeline.forEach(visit));
  }

  runOnFunction(pipeline: Pipeline<IrFunction>, fn: IrFunction): Edit[] {
    return this.collecting(() => this.runPasses(functionLevel, pipeline, fn));
  }

  /** Drops all that is cached about a function. */
  release(fn: IrFunction): void {
    this.analyses.forget(functionLevel, fn);
  }

  /** Finalizes every pass that was initialized, and reports the times. */
  finalize(module: Module): Edit[] {
    const passes = [...this.initialized];
    this.initialized.clear();
    const edits = this.collecting(() => {
      for (const pass of passes) this.callHook(pass, module, () => pass.finalize?.(module, this.context));
    });
    this.instrumentation.reportTimes();
    return edits;
  }

  /** If `action` throws, the edits that it submitted are lost with it. */
  private collecting(action: () => void): Edit[] {
    this.edits = [];
    action();
    return this.edits.splice(0);
  }

  private callHook(pass: Pass<unknown>, module: Module, hook: () => void): void {
    this.blaming(pass, moduleLevel, module, () => {
      hook();
      this.applyPendingEdits(moduleLevel, module);
    });
  }

  private blaming<Unit>(pass: Pass<Unit>, level: Level<Unit>, unit: Unit, action: () => void): void {
    try {
      action();
    } catch (error) {
      throw error instanceof PassError ? error : new PassError(pass.name, level.describe(unit), error);
    }
  }

  private runPasses<Unit>(level: Level<Unit>, passes: Pipeline<Unit>, start: Unit): void {
    const isOptedOut = enclosingUnit(functionLevel, level, start)?.attributes.has("optnone");
    let current: Unit | undefined = start;
    for (const pass of passes) {
      if (isNested(level) && level.refresh) current = level.refresh(current, this.context);
      if (current === undefined) return;
      const unit: Unit = current;
      if (isOptedOut && !pass.required) this.instrumentation.skipped(pass, level, unit);
      else this.blaming(pass, level, unit, () => this.runPass(pass, level, unit));
    }
  }

  private runPass<Unit>(pass: Pass<Unit>, level: Level<Unit>, unit: Unit): void {
    // A pass written in JavaScript may return nothing.
    const preserved = this.instrumentation.runningPass(pass, level, unit, () => pass.run(unit, this.context));
    this.invalidate(level, unit, preserved ?? Preserved.none);
    this.instrumentation.afterPass(pass, level, unit, this.applyPendingEdits(level, unit));
  }

  private invalidate(level: Level<unknown>, unit: unknown, preserved: Preserved): void {
    if (preserved === Preserved.all) return;
    this.analyses.invalidate(level, unit, preserved);
    for (let [inner, part] = [level, unit]; isNested(inner) && inner.changesIr; inner = inner.outer) {
      part = inner.outerUnit(part);
      this.analyses.invalidateOwn(inner.outer, part, preserved);
    }
  }

  /** Inner levels leave their edits pending, since each is stated against the unedited function. Returns new functions. */
  private applyPendingEdits(level: Level<unknown>, unit: unknown): IrFunction[] {
    const isFunction = level.name === functionLevel.name;
    if (this.options.collectEdits || this.edits.length === 0 || (isNested(level) && !isFunction)) return [];
    const module = enclosingUnit(moduleLevel, level, unit) as Module;
    const known = module.functions.size;
    const edits = this.edits.splice(0);
    if (isFunction) applyEdits(unit as IrFunction, edits);
    else {
      for (const edit of edits) {
        if (edit.kind !== "add-definitions") throw new Error(`a '${edit.kind}' edit needs a current function`);
        linkInto(module, edit.module);
      }
    }
    this.invalidate(level, unit, Preserved.none);
    return [...module.functions.values()].slice(known);
  }
}
