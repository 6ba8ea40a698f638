/** Knows the names of levels, passes and analyses, and turns pipeline text into passes. */

import type { IrFunction, Module } from "@hedron/ir";
import { proxyAnalysis } from "./analysis-cache.ts";
import type {
  ExtensionCallback,
  ExtensionPoint,
  ExtensionPoints,
  OptimizationLevel,
  TargetDescription,
} from "./extension-points.ts";
import {
  adaptor,
  dominatorAnalysis,
  functionLevel,
  loopAnalysis,
  loopLevel,
  moduleLevel,
  postDominatorAnalysis,
  printPipeline,
} from "./levels.ts";
import { messageOf } from "./message-of.ts";
import { suggestion } from "./nearest-name.ts";
import { type Analysis, isNested, type Level, type NestedLevel, type Pass, type Pipeline } from "./pass.ts";
import { type PipelineElement, PipelineError, parsePipelineText } from "./pipeline-text.ts";
import { Preserved } from "./preserved.ts";

export interface Plugin {
  readonly name: string;
  register(builder: PassBuilder): void;
}

export interface PassRegistration<Unit> {
  /** May include fixed parameters, as `print<loops>` does. */
  readonly name: string;
  readonly description?: string;
  /** A synopsis of what may follow the name in `<…>`. Without one, nothing may. */
  readonly parameters?: string;
  /** Makes a fresh pass, or several. An `Error` thrown here is reported at the element's position. */
  create(element: PipelineElement): Pass<Unit> | Pipeline<Unit>;
}

/** Returns nothing for an element that is not its own. May be called more than once for one element. */
export type ParseCallback<Unit> = (element: PipelineElement) => Pass<Unit> | Pipeline<Unit> | undefined;
export type TopLevelCallback = (elements: readonly PipelineElement[]) => Pipeline<Module> | undefined;
/** Makes the pass `name(…)` of a level. */
export type MakeAdaptor<Unit, Outer> = (passes: Pipeline<Unit>) => Pass<Outer>;

/** What is registered at one level. */
export interface LevelRegistry {
  readonly level: Level<unknown>;
  readonly passes: Map<string, PassRegistration<unknown>>;
  readonly analyses: Map<string, Analysis<unknown, unknown>>;
  readonly callbacks: ParseCallback<unknown>[];
}

/** A plugin threw while it registered. */
export class PluginError extends Error {
  override readonly name = "PluginError";
}

export class PassBuilder {
  private readonly registries = new Map<string, LevelRegistry>();
  private readonly topLevelCallbacks: TopLevelCallback[] = [];
  private readonly extensions: { [Point in ExtensionPoint]: ExtensionCallback<Point>[] } = {
    "early-as-possible": [],
    "pipeline-start": [],
    "vectorizer-start": [],
    "optimizer-last": [],
  };

  /** Starts with the module, function and loop levels and their analyses; `hostPasses` is the plugin with passes. */
  constructor(readonly target?: TargetDescription) {
    this.registry(moduleLevel);
    this.registerAdaptor(functionLevel, (passes) => adaptor(functionLevel, passes));
    this.registerAdaptor(loopLevel, (passes) => adaptor(loopLevel, passes));
    for (const analysis of [dominatorAnalysis, postDominatorAnalysis, loopAnalysis]) {
      this.registerAnalysis<IrFunction, unknown>(analysis);
    }
  }

  use(...plugins: readonly Plugin[]): this {
    for (const plugin of plugins) {
      try {
        plugin.register(this);
      } catch (cause) {
        throw new PluginError(`the plugin ${plugin.name} failed to register: ${messageOf(cause)}`, { cause });
      }
    }
    return this;
  }

  /** Gives an analysis a name in `require<…>` and `invalidate<…>`. Passes can ask for it without this. */
  registerAnalysis<Unit, Result>(analysis: Analysis<Unit, Result>): void {
    const { analyses } = this.registry(analysis.level);
    if (analyses.has(analysis.name)) throw new Error(`analysis '${analysis.name}' is registered twice`);
    analyses.set(analysis.name, analysis);
  }

  registerPass<Unit>(level: Level<Unit>, registration: PassRegistration<Unit>): void {
    const { passes } = this.registry(level);
    if (passes.has(registration.name)) throw new Error(`${level.name} pass '${registration.name}' is registered twice`);
    passes.set(registration.name, registration);
  }

  /** For elements that no registered name matches, such as adaptors. */
  onParsePass<Unit>(level: Level<Unit>, callback: ParseCallback<Unit>): void {
    this.registry(level).callbacks.push(callback);
  }

  /** Sees a whole pipeline before the host does. */
  onParseTopLevel(callback: TopLevelCallback): void {
    this.topLevelCallbacks.push(callback);
  }

  onExtensionPoint<Point extends ExtensionPoint>(point: Point, callback: ExtensionCallback<Point>): void {
    this.extensions[point].push(callback);
  }

  /** Adds a level by the callbacks above: its proxy, `name(…)`, and wrapping of a pipeline that starts with its passes. */
  registerLevel<Unit, Outer>(
    level: NestedLevel<Unit, Outer>,
    adapt: MakeAdaptor<Unit, Outer> = (passes) => adaptor(level, passes),
  ): void {
    this.registerAdaptor(level, adapt);
    this.onParseTopLevel((elements) => {
      const isOwn = this.levelOf(elements[0])?.name === level.name;
      return isOwn ? wrap(moduleLevel, level.outer, [adapt(this.build(level, elements))]) : undefined;
    });
  }

  private registerAdaptor<Unit, Outer>(level: NestedLevel<Unit, Outer>, adapt: MakeAdaptor<Unit, Outer>): void {
    this.registry(level);
    this.registerAnalysis(proxyAnalysis(level));
    this.onParsePass(level.outer, (element) => {
      if (element.name !== level.name) return undefined;
      if (!element.inner) throw new PipelineError(`'${level.name}' needs passes, as in ${level.name}(…)`, element);
      return adapt(this.build(level, element.inner));
    });
  }

  /** A level by its name, for a plugin that adds passes to another plugin's level. */
  level<Unit>(name: string): Level<Unit> {
    const registry = this.registries.get(name);
    if (!registry) throw new Error(`there is no level '${name}'${suggestion(name, this.registries.keys())}`);
    return registry.level;
  }

  /** Outermost first. */
  get levels(): readonly LevelRegistry[] {
    return [...this.registries.values()];
  }

  extensionPasses<Point extends ExtensionPoint>(
    point: Point,
    level: OptimizationLevel,
  ): Pipeline<ExtensionPoints[Point]> {
    return this.extensions[point].flatMap((callback) => callback(level));
  }

  /** Builds the text of `-passes=`, wrapped in the adaptors that it needs. Throws `PipelineError`. */
  parsePipeline(text: string): Pipeline<Module> {
    const elements = parsePipelineText(text);
    for (const callback of this.topLevelCallbacks) {
      const pipeline = positioned(elements[0], () => callback(elements));
      if (pipeline) return pipeline;
    }
    const levels = elements.map((element) => this.levelOf(element)?.name ?? moduleLevel.name);
    const isAllLoops = levels.every((name) => name === loopLevel.name);
    const level = levels.includes(moduleLevel.name) ? moduleLevel : isAllLoops ? loopLevel : functionLevel;
    return wrap(moduleLevel, level as Level<unknown>, this.build<unknown>(level, elements));
  }

  /** The same for a host that feeds single functions. */
  parseFunctionPipeline(text: string): Pipeline<IrFunction> {
    return functionPasses(this.parsePipeline(text));
  }

  /** Builds passes of exactly this level. Throws `PipelineError`. */
  build<Unit>(level: Level<Unit>, pipeline: string | readonly PipelineElement[]): Pipeline<Unit> {
    const elements = typeof pipeline === "string" ? parsePipelineText(pipeline) : pipeline;
    return elements.flatMap((element) => this.tryBuild(level, element) ?? this.buildMisplaced(level, element));
  }

  /** The outermost level at which the element is a pass. */
  levelOf(element: PipelineElement): Level<unknown> | undefined {
    return this.levels.find(({ level }) => this.tryBuild(level, element))?.level;
  }

  private registry(level: Level<unknown>): LevelRegistry {
    const registry = this.registries.get(level.name) ?? {
      level,
      passes: new Map(),
      analyses: new Map(),
      callbacks: [],
    };
    this.registries.set(level.name, registry);
    return registry;
  }

  private tryBuild(level: Level<unknown>, element: PipelineElement): Pipeline<unknown> | undefined {
    const { passes, analyses, callbacks } = this.registry(level);
    const byName = passes.get(element.name);
    const registration = passes.get(element.text) ?? (byName?.parameters === undefined ? undefined : byName);
    const analysis = ["require", "invalidate"].includes(element.name) && analyses.get(element.parameters ?? "");
    if ((registration || analysis) && element.inner) {
      throw new PipelineError(`'${element.text}' takes no inner pipeline`, element);
    }
    if (analysis) return [analysisPass(element, analysis)];
    for (const create of registration ? [() => registration.create(element)] : callbacks) {
      const built = positioned(element, () => create(element));
      if (!built) continue;
      const made = [built].flat();
      if (made.every((pass) => typeof pass?.run === "function")) return made;
      throw new PipelineError(`what the plugin made for '${element.text}' has no method 'run'`, element);
    }
    return undefined;
  }

  /** As in LLVM, function and loop passes get their adaptors without asking, and a level may be nested in itself. */
  private buildMisplaced(level: Level<unknown>, element: PipelineElement): Pipeline<unknown> {
    const isHostLevel = (name: string): boolean =>
      [moduleLevel, functionLevel, loopLevel].some((own) => own.name === name);
    if (element.name === level.name && element.inner && isHostLevel(level.name))
      return this.build(level, element.inner);
    if (element.text === "invalidate<all>") return [{ name: element.text, required: true, run: () => Preserved.none }];
    const home = this.levelOf(element);
    if (!home) throw new PipelineError(this.whyUnknown(element), element);
    const path = pathBetween(level, home);
    if (path && isHostLevel(home.name)) return wrap(level, home, this.build(home, [element]));
    const example = path?.reduceRight((inner, { name }) => `${name}(${inner})`, element.text);
    const advice = example ? `write ${example}` : `move it out of ${level.name}(…)`;
    throw new PipelineError(
      `'${element.text}' is a ${home.name} pass, but this is a ${level.name} pipeline; ${advice}`,
      element,
    );
  }

  private whyUnknown({ name, parameters, text, inner }: PipelineElement): string {
    const { levels } = this;
    if ((name === "require" || name === "invalidate") && parameters !== undefined) {
      const known = levels.flatMap(({ analyses }) => [...analyses.keys()]);
      return `unknown analysis '${parameters}'${suggestion(parameters, known)}`;
    }
    const passNames = levels.flatMap(({ passes }) => [...passes.keys()]);
    const hasVariants = passNames.some((known) => known.startsWith(`${name}<`));
    if (passNames.includes(name) && !hasVariants) return `'${name}' takes no parameters`;
    if (levels.some(({ analyses }) => analyses.has(text))) return `'${text}' is an analysis; write require<${text}>`;
    const names = inner ? [...this.registries.keys()] : passNames;
    return `unknown pass '${text}'${suggestion(text, names) || suggestion(name, names)}`;
  }
}

function positioned<Result>(element: PipelineElement, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw error instanceof PipelineError ? error : new PipelineError(messageOf(error), element);
  }
}

function analysisPass({ name, text }: PipelineElement, analysis: Analysis<unknown, unknown>): Pass<unknown> {
  return {
    name: text,
    required: true,
    run(unit, context) {
      if (name === "invalidate") return Preserved.all.without(analysis);
      context.get(analysis, unit);
      return Preserved.all;
    },
  };
}

/** The levels below `outer` down to `inner`, if `inner` lies within it. */
function pathBetween(outer: Level<unknown>, inner: Level<unknown>): NestedLevel<unknown, unknown>[] | undefined {
  if (inner.name === outer.name) return [];
  return isNested(inner) ? pathBetween(outer, inner.outer)?.concat(inner) : undefined;
}

function wrap<Outer, Unit>(outer: Level<Outer>, inner: Level<Unit>, passes: Pipeline<Unit>): Pipeline<Outer> {
  const path = pathBetween(outer, inner) ?? [];
  return path.reduceRight<Pipeline<unknown>>((nested, level) => [adaptor(level, nested)], passes);
}

/** The function passes inside a module pipeline that has nothing else. */
export function functionPasses(pipeline: Pipeline<Module>): Pipeline<IrFunction> {
  return pipeline.flatMap(({ name, nested }, index) => {
    if (nested?.level.name === functionLevel.name) return nested.passes;
    const offset = index === 0 ? 0 : printPipeline(pipeline.slice(0, index)).length + 1;
    throw new PipelineError(`'${name}' is a module pass, so it cannot run on one function at a time`, {
      source: printPipeline(pipeline),
      offset,
    });
  });
}
