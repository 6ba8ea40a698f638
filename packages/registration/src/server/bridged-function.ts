/** One function that LLVM has shown: its IR here, and the questions that the bridge answers about the original. */
import type { LoopProbe } from "@hedron/codegen";
import { type Block, definedFunctions, type Edit, type IrFunction, isLocal, type Local, parseModule } from "@hedron/ir";
import { messageOf } from "@hedron/pass-manager";
import type * as z from "zod/mini";
import type { Heat, HostFunction, ModuleState } from "../host.ts";
import type { Channel } from "./channel.ts";
import { readPlainBuild } from "./plain-build.ts";
import { demangled, description, plainBuild, type Question, type RunRequest, verdict } from "./protocol.ts";
import { Numbering, probeToWire, toWire } from "./wire-edits.ts";

export class BridgedFunction {
  readonly fn: IrFunction;
  readonly numbering: Numbering;
  readonly services: HostFunction;
  private readonly descriptions = new Map<Local, z.infer<typeof description>>();
  /** The edits that the bridge will carry out when this run is done. */
  private accepted: readonly Edit[] = [];
  /** They go with every proposal. */
  private readonly probes = new Map<Block, LoopProbe>();
  private acceptedProbes = 0;
  private readonly onEdited: (() => void)[] = [];

  constructor(
    request: RunRequest,
    module: ModuleState,
    private readonly channel: Channel,
  ) {
    [this.fn] = definedFunctions(parseModule(request.text, { file: module.name, lenient: true }));
    this.numbering = new Numbering(this.fn);
    this.services = {
      module,
      vectors: request,
      fusion: request.fusion ?? undefined,
      sequel: request.sequel ?? undefined,
      plainBuild: () => readPlainBuild(plainBuild.parse(this.ask({ kind: "plain-build" })), this.numbering),
      annotations: request.annotations,
      promising: request.promising,
      heat: this.heatIn(request),
      prober: {
        onceEdited: (action) => this.onEdited.push(action),
        probe: (header, probe) => this.probes.set(header, probe),
        originOf: (place) => this.describe(place),
      },
      locate: (place) => this.describe(place).location,
      callSites: (instruction) => this.describe(instruction).callSites ?? [],
      variableName: (value) => (isLocal(value) ? this.describe(value).variable : undefined),
      memberReadBy: (load) => this.describe(load).member,
      demangle: (symbol) => demangled.parse(this.ask({ kind: "demangle", symbol })).name,
      objectionTo: (edits) => this.propose(edits),
      text: () => request.text,
    };
  }

  /** Makes these the edits of this run, unless LLVM objects; then it has none. Returns the objection. */
  propose(edits: readonly Edit[]): string | undefined {
    const isSame = edits.length === this.accepted.length && edits.every((edit, at) => edit === this.accepted[at]);
    if (isSame && this.probes.size === this.acceptedProbes) return undefined;
    let problem: string;
    try {
      const wire = [
        ...edits.map((edit) => toWire(edit, this.numbering)),
        ...[...this.probes].map(([header, probe]) => probeToWire(header, probe, this.numbering)),
      ];
      ({ problem } = verdict.parse(this.ask({ kind: "rehearse", edits: wire })));
    } catch (error) {
      this.withdraw();
      return messageOf(error);
    }
    this.accepted = problem ? [] : edits;
    this.acceptedProbes = problem ? 0 : this.probes.size;
    return problem || undefined;
  }

  confirm(): void {
    for (const action of this.onEdited.splice(0)) action();
  }

  withdraw(): void {
    this.probes.clear();
    this.propose([]);
  }

  endRun(): void {
    this.accepted = [];
    this.probes.clear();
    this.acceptedProbes = 0;
  }

  private heatIn({ heat }: RunRequest): Heat | undefined {
    if (heat === undefined) return undefined;
    const counts = heat.counts.flatMap((loop) => {
      const header = this.numbering.locals[loop.header];
      return header.kind === "block" ? [[header, loop] as const] : [];
    });
    return { ...heat, coldness: heat.coldness ?? undefined, counts: new Map(counts) };
  }

  private describe(local: Local): z.infer<typeof description> {
    const known =
      this.descriptions.get(local) ??
      description.parse(this.ask({ kind: "describe", value: this.numbering.of(local) }));
    this.descriptions.set(local, known);
    return known;
  }

  private ask(question: Question): unknown {
    this.channel.send(question);
    return this.channel.receive();
  }
}
