/** Answers the bridge's requests, for every module of one compiler process. */
import { Runtime } from "@hedron/codegen";
import type { IrFunction } from "@hedron/ir";
import { messageOf, type Pipeline, printPipeline } from "@hedron/pass-manager";
import { parseOptions } from "../options/parse.ts";
import { loadUserPlugin } from "../user-plugins.ts";
import { BridgedModule, builderFor, type Setup } from "./bridged-module.ts";
import type { Channel } from "./channel.ts";
import { cleanUp, llvmPipelines } from "./llvm-passes.ts";
import { type Done, type Message, protocolVersion, type Request, request, type Step } from "./protocol.ts";

export class Server {
  private setup: Setup | undefined;
  private readonly messages: Message[] = [];
  private readonly planned = new Set<string>();
  private readonly modules = new Map<number, BridgedModule>();

  constructor(
    private readonly channel: Channel,
    private readonly onWarm: () => void,
    /** The file that holds this code. */
    private readonly bundle?: string,
  ) {}

  /** What is thrown here is bad input: an option, a pipeline or a plugin. Modules handle their own faults. */
  serveOne(): void {
    let result: Partial<Done> = {};
    try {
      result = this.handle(request.parse(this.channel.receive()));
    } catch (error) {
      this.messages.push({ channel: "error", text: messageOf(error) });
    }
    this.channel.send({ ...result, kind: "done", messages: this.messages.splice(0) } satisfies Done);
  }

  private handle(asked: Request): Partial<Done> {
    if (asked.kind === "start") return this.start(asked);
    if (this.setup === undefined) throw new Error(`the bridge sent '${asked.kind}' before 'start'`);
    if (asked.kind === "plan") return { steps: this.plan(asked.pipeline, this.setup) };
    if (asked.kind === "module-start")
      this.modules.set(asked.module, new BridgedModule(asked.name, this.setup, this.planned));
    const module = this.modules.get(asked.module);
    if (module === undefined) throw new Error(`the bridge sent '${asked.kind}' before 'module-start'`);
    if (asked.kind === "run") return { remarks: module.run(asked), cleanUp };
    if (asked.kind === "module-end") {
      module.end();
      if (module.state.regionsTransformed > 0) this.onWarm();
      this.modules.delete(asked.module);
    }
    return {};
  }

  private start({ version, options: words, runtime: tools }: Extract<Request, { kind: "start" }>): Partial<Done> {
    if (version !== protocolVersion)
      throw new Error("the bridge is from another version; take new flags from `hedron flags`");
    const { options, notices } = parseOptions(words);
    const say = (message: Message): unknown => this.messages.push(message);
    for (const notice of notices) say({ channel: "stderr", text: `hedron: note: ${notice}\n` });
    this.setup = {
      options,
      plugins: options["hedron-load"].map(loadUserPlugin),
      runtime: new Runtime(() => tools && { ...tools, bundle: this.bundle }),
      channel: this.channel,
      say,
    };
    // A mistake in it is reported here once, and not for each function.
    if (options["hedron-passes"] !== undefined) parse(`scop(${options["hedron-passes"]})`, this.setup);
    return {};
  }

  /** Each function pass is a step, since the next one must see the function as LLVM has edited it. */
  private plan(text: string, setup: Setup): Step[] {
    return parse(text, setup).map((pass) => {
      const inLlvm = llvmPipelines.get(pass.name);
      if (inLlvm) return { runner: "llvm", pipeline: inLlvm };
      const pipeline = printPipeline([pass]);
      this.planned.add(pipeline);
      return { runner: "hedron", pipeline };
    });
  }
}

function parse(text: string, setup: Setup): Pipeline<IrFunction> {
  return builderFor(setup, () => {
    throw new Error("a pass ran while its pipeline was being parsed");
  }).parseFunctionPipeline(text);
}
