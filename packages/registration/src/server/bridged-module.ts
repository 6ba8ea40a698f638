/** Runs pipelines on the functions of one module of LLVM's, in a pass host of its own. */
import type { Runtime } from "@hedron/codegen";
import type { IrFunction, Module } from "@hedron/ir";
import { PassBuilder, PassError, PassHost, type Pipeline, type Plugin, type Remark } from "@hedron/pass-manager";
import { type Host, ModuleState } from "../host.ts";
import type { Options } from "../options/table.ts";
import { pluginFor } from "../plugin.ts";
import { reportFault } from "../regions/fault.ts";
import { BridgedFunction } from "./bridged-function.ts";
import type { Channel } from "./channel.ts";
import { llvmPassOf } from "./llvm-passes.ts";
import type { Message, RunRequest, WireRemark } from "./protocol.ts";

export interface Setup {
  readonly options: Options;
  readonly plugins: readonly Plugin[];
  readonly runtime: Runtime;
  readonly channel: Channel;
  say(message: Message): void;
}

export function builderFor({ options, plugins, runtime }: Setup, describe: Host["describe"]): PassBuilder {
  const host: Host = { runtime, describe, canonicalization: () => [llvmPassOf("polly-canonicalize")] };
  return new PassBuilder().use(pluginFor(options, host), ...plugins);
}

export class BridgedModule {
  readonly state: ModuleState;
  private readonly builder: PassBuilder;
  private readonly host: PassHost;
  private readonly pipelines = new Map<string, Pipeline<IrFunction>>();
  /** By text, so that analyses stay cached while a function is unchanged. */
  private readonly functions = new Map<string, BridgedFunction>();
  private readonly services = new WeakMap<IrFunction, BridgedFunction["services"]>();
  private remarks: Remark[] = [];
  private firstSlice: Module | undefined;

  /** `planned` are the pipelines whose passes are initialized before any runs. */
  constructor(
    name: string,
    private readonly setup: Setup,
    planned: Iterable<string>,
  ) {
    this.state = new ModuleState(name);
    this.builder = builderFor(setup, (fn) => this.services.get(fn) ?? fail(`LLVM did not send '${fn.name}'`));
    this.host = new PassHost({
      collectEdits: true,
      write: (text, channel) => setup.say({ channel, text }),
      onRemark: (remark) => this.onRemark(remark),
    });
    for (const text of planned) this.pipeline(text);
  }

  run(request: RunRequest): WireRemark[] {
    let bridged: BridgedFunction | undefined;
    try {
      bridged = this.functionFor(request);
      const { fn, numbering } = bridged;
      const pipeline = this.pipeline(request.pipeline);
      this.firstSlice ??= fn.parent;
      const early = this.host.initialize([...this.pipelines.values()].flat(), fn.parent);
      const edits = [...early, ...this.host.runOnFunction(pipeline, fn)];
      const objection = bridged.propose(edits);
      if (objection) throw new Error(objection);
      bridged.confirm();
      if (edits.length > 0 || request.isLast) this.forget(request.text);
      return this.remarks.map(({ kind, name = "Remark", message, at }) => ({
        kind: kind === "passed" || kind === "missed" ? kind : "analysis",
        name,
        text: message,
        value: numbering.of(at === undefined || at.kind === "function" ? fn.blocks[0] : at),
      }));
    } catch (error) {
      bridged?.withdraw();
      this.forget(request.text);
      this.reportFault(error, request);
      return [];
    } finally {
      bridged?.endRun();
      this.remarks = [];
    }
  }

  end(): void {
    try {
      const edits = this.firstSlice ? this.host.finalize(this.firstSlice) : [];
      if (edits.length > 0) throw new Error("LLVM takes no edits at the end of a module");
    } catch (error) {
      this.reportFault(error);
    }
  }

  private pipeline(text: string): Pipeline<IrFunction> {
    const pipeline = this.pipelines.get(text) ?? this.builder.parseFunctionPipeline(text);
    this.pipelines.set(text, pipeline);
    return pipeline;
  }

  private functionFor(request: RunRequest): BridgedFunction {
    const bridged = this.functions.get(request.text) ?? new BridgedFunction(request, this.state, this.setup.channel);
    this.functions.set(request.text, bridged);
    this.services.set(bridged.fn, bridged.services);
    return bridged;
  }

  private forget(text: string): void {
    const bridged = this.functions.get(text);
    if (bridged) this.host.release(bridged.fn);
    this.functions.delete(text);
  }

  private onRemark(remark: Remark): void {
    if (remark.kind === "error") this.setup.say({ channel: "error", text: remark.message });
    else if (remark.kind === "warning")
      this.setup.say({ channel: "stderr", text: `hedron: warning: ${remark.message}\n` });
    else this.remarks.push(remark);
  }

  private reportFault(error: unknown, request?: RunRequest): void {
    const remark = (each: Remark): void => this.onRemark(each);
    const context = { module: this.state, options: this.setup.options, remark, text: () => request?.text ?? "" };
    if (error instanceof PassError) reportFault(context, error.pass, error.cause, request?.pipeline);
    else reportFault(context, request?.pipeline ?? "the end of the module", error, request?.pipeline);
  }
}

function fail(message: string): never {
  throw new Error(message);
}
