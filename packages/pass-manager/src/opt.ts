/** What `hedron opt` does, apart from its command line and its files. */
import { generatedFunctionAttribute, type Module, ModuleStream, parseModule, printModule, verify } from "@hedron/ir";
import type { TargetDescription } from "./extension-points.ts";
import { type HostOptions, PassHost } from "./host.ts";
import { hostPasses } from "./host-passes.ts";
import { printPipeline } from "./levels.ts";
import { suggestion } from "./nearest-name.ts";
import type { Pipeline } from "./pass.ts";
import { functionPasses, PassBuilder, type Plugin } from "./pass-builder.ts";
import { formatRemark, isWanted, type RemarkFilters } from "./remarks.ts";

export interface OptOptions extends Omit<HostOptions, "collectEdits"> {
  /** The text of `-passes=`. Without it the module is only read, verified and printed. */
  readonly passes?: string;
  readonly plugins?: readonly Plugin[];
  readonly target?: TargetDescription;
  /** The input's name, for messages. */
  readonly file?: string;
  readonly remarks?: RemarkFilters;
}

/** Passes reported errors; the message has one line for each. */
export class RemarkError extends Error {
  override readonly name = "RemarkError";
}

/** An option names a pass that does not exist. */
export class UnknownPassError extends Error {
  override readonly name = "UnknownPassError";
}

function builderFor({ plugins = [], target }: OptOptions): PassBuilder {
  return new PassBuilder(target).use(hostPasses, ...plugins);
}

function pipelineFor(options: OptOptions): Pipeline<Module> {
  const builder = builderFor(options);
  const pipeline = options.passes ? builder.parsePipeline(options.passes) : [];
  const registered = builder.levels.flatMap(({ level, passes }) => [level.name, ...passes.keys()]);
  const known = [...registered, ...namesIn(pipeline)].flatMap((name) => [name, name.split("<")[0]]);
  for (const name of options.printAfter ?? []) {
    if (!known.includes(name))
      throw new UnknownPassError(`-print-after: unknown pass '${name}'${suggestion(name, known)}`);
  }
  return pipeline;
}

function namesIn(pipeline: Pipeline<unknown>): string[] {
  return pipeline.flatMap(({ name, nested }) => [name, ...namesIn(nested?.passes ?? [])]);
}

/** Runs `action` with a host that prints the wanted remarks, and then throws if any was an error. */
function withHost(options: OptOptions, action: (host: PassHost) => void): void {
  const write = options.write ?? ((text, stream) => process[stream].write(text));
  const errors: string[] = [];
  const host = new PassHost({
    ...options,
    onRemark(remark) {
      options.onRemark?.(remark);
      if (remark.kind === "error") errors.push(formatRemark(remark).replace("error: ", ""));
      else if (isWanted(remark, options.remarks ?? {})) write(`${formatRemark(remark)}\n`, "stderr");
    },
  });
  action(host);
  if (errors.length > 0) throw new RemarkError(errors.join("\n"));
}

/**
 * Reads a module, runs the pipeline and prints the result. Throws `IrSyntaxError` for bad input, `IrVerifyError` for
 * bad output, or `PipelineError`, `UnknownPassError`, `PluginError`, `PassError` or `RemarkError`. Each has a message
 * for the user.
 */
export function runOpt(text: string, options: OptOptions = {}): string {
  const pipeline = pipelineFor(options);
  const module = parseModule(text, { file: options.file, verify: true });
  withHost(options, (host) => host.run(pipeline, module));
  verify(module);
  return printModule(module);
}

/**
 * The same, but each function is optimized and emitted before the next is read, so the pipeline can have no module
 * pass. `readLines` is called twice. If this throws, what was emitted is incomplete.
 */
export function runOptStreamed(
  readLines: () => Iterable<string>,
  emit: (text: string) => void,
  options: OptOptions = {},
): void {
  const pipeline = functionPasses(pipelineFor(options));
  const stream = new ModuleStream(readLines, { file: options.file, verify: true });
  const { module } = stream;
  withHost(options, (host) => {
    host.initialize(pipeline, module);
    for (const fn of stream.functions()) {
      if (!fn.attributes.has(generatedFunctionAttribute)) host.runOnFunction(pipeline, fn);
      host.release(fn);
      emit(stream.flush());
    }
    host.finalize(module);
  });
  emit(stream.end());
}

/** For `-print-pipeline-passes`: the pipeline with `default<…>` expanded and every adaptor spelled out. */
export function describePipeline(options: OptOptions): string {
  return `${printPipeline(pipelineFor(options))}\n`;
}

/** For `-print-passes`: the passes and analyses of each level. */
export function describePasses(options: OptOptions = {}): string {
  const section = (title: string, entries: Iterable<{ name: string; parameters?: string; description?: string }>) => {
    const lines = Array.from(entries, ({ name, parameters, description = "" }) =>
      `  ${(parameters === undefined ? name : `${name}<${parameters}>`).padEnd(32)} ${description}`.trimEnd(),
    );
    return lines.length > 0 ? `${title[0].toUpperCase()}${title.slice(1)}:\n${lines.join("\n")}\n` : "";
  };
  return builderFor(options)
    .levels.map(
      ({ level: { name }, passes, analyses }) =>
        section(`${name} passes`, passes.values()) + section(`${name} analyses`, analyses.values()),
    )
    .join("");
}
