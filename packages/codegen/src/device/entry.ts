/** The entry of a region that has a device's version: it tries that, and otherwise goes on to the CPU's entry. */
import { addFunction, type Block, functionType, type IrFunction, i1, i64, ptr, type Value, zeroOf } from "@hedron/ir";
import { type Offload, type Scop, variablesOfFormula } from "@hedron/scop";
import { endTimedCall, RoughSizes } from "../emit/choice.ts";
import { Frame, type Kernel } from "../emit/frame.ts";
import { addOutlined, callRuntime, inlined } from "../emit/runtime.ts";
import { int64, no, type Writer, yes } from "../emit/writer.ts";
import { printMessage } from "../guard/messages.ts";
import { boundValues, hostSizes } from "../guard/noted-values.ts";
import type { Probes } from "../guard/probes.ts";
import { releaseOnReturn } from "../guard/scratch.ts";
import { Exits, type Fallback, type Trace } from "../guard/trace.ts";
import type { Wording } from "../verify/verification.ts";
import { type DeviceOptions, emitAttempt, tooShort } from "./attempt.ts";
import { backEnds } from "./back-ends.ts";
import { contestSite } from "./contest.ts";

/** Where the epilogue's words keep the ticket of a contest. */
const ticketOffset = 16;

/** What the device's entry shares with the CPU's. */
export interface Region {
  readonly kernel: Kernel;
  /** The host's values that only a copy of the original loops needs. */
  readonly captured: readonly Value[];
  readonly trace: Trace | undefined;
  readonly probes: Probes | undefined;
  readonly verify: Wording | undefined;
  /** The trace may depend on a clock. */
  readonly mayTime: boolean;
  /** How many pointers end the parameters of each entry: those of the live-outs, and the epilogue's words. */
  readonly pointers: number;
  fallbackTo(exits: Exits): Fallback;
}

export function hostValuesOf({ inputs }: Scop): Value[] {
  return inputs.flatMap(({ source }) => (source.kind === "host" ? [source.value] : []));
}

export class DeviceEntry {
  private readonly kernel: Kernel;
  private readonly site: Value | undefined;
  private readonly hostValues: readonly Value[];

  constructor(
    private readonly region: Region,
    private readonly offload: Offload,
    private readonly options: DeviceOptions,
  ) {
    this.kernel = { ...region.kernel, scop: offload.scop };
    this.site = contestSite(this.kernel.module, offload.contest);
    this.hostValues = hostValuesOf(offload.scop);
  }

  /** It takes its own host values, and then all that `onCpu` takes. Returns those values. */
  add(name: string, onCpu: IrFunction | undefined): readonly Value[] {
    const { region, hostValues, kernel } = this;
    const tail = [...region.captured.map(({ type }) => type), ...new Array(region.pointers).fill(ptr)];
    const types = hostValues.map(({ type }) => type);
    const attempt = addOutlined(kernel, "hedron.offload", functionType(i1, [...types, ...tail]));
    const rest = onCpu?.functionType.parameters ?? tail;
    const entry = addFunction(kernel.module, name, functionType(i1, [...types, ...rest]), inlined);
    this.emitEntry(entry, attempt, onCpu);
    this.emitAttempt(attempt, onCpu === undefined);
    return hostValues;
  }

  /** `words` are the epilogue's. */
  endTiming(writer: Writer, words: Value): void {
    if (this.site) endTimedCall(writer, this.site, writer.ir.load(i64, writer.ir.offset(words, ticketOffset)));
  }

  /** For the trace. */
  report(writer: Writer): void {
    const driver = callRuntime({ writer }, `${backEnds[this.options.format].driver}_driver`, ptr, []);
    const name = callRuntime({ writer }, "device_name", ptr, [driver]);
    writer.when(writer.compare("ne", name, zeroOf(ptr)), () =>
      printMessage(writer.ir, "hedron:   the device is %s\n", name),
    );
  }

  private emitEntry(entry: IrFunction, attempt: IrFunction, onCpu: IrFunction | undefined): void {
    const { region, hostValues, offload } = this;
    const { writer } = new Frame(this.kernel, entry);
    const { ir } = writer;
    const { parameters } = entry;
    const words = parameters[parameters.length - 1];
    const known = () => hostSizes(offload.scop, parameters);
    if (region.probes) ir.store(region.probes.enter(ir, { kind: "nest" }, []).before, ir.offset(words, 8));
    if (region.pointers > (offload.scop.site?.liveOuts.length ?? 0))
      for (const offset of [0, ticketOffset]) ir.store(int64(0), ir.offset(words, offset));
    const exits = new Exits(ir, region.trace, region.probes && { probes: region.probes, known }, onCpu === undefined);
    const sizes = new Map(
      known().flatMap((noted) => (noted.label.kind === "parameter" ? [[noted.label.name, noted]] : [])),
    );
    if (offload.leastWork > 0 && variablesOfFormula(offload.work).every((name) => sizes.has(name))) {
      const rough = new RoughSizes(writer, (name) => {
        const { value = int64(0), signed = true } = sizes.get(name) ?? {};
        return writer.pure("as i64", [value], () =>
          ir.resize(ir.unary("freeze", value), i64, signed ? "sext" : "zext"),
        );
      });
      writer.require(rough.isAtLeast(offload.work, offload.leastWork), exits.blockFor(stayed(tooShort)));
    }
    const shared = parameters.slice(parameters.length - (attempt.parameters.length - hostValues.length));
    writer.require(ir.call(attempt, [...parameters.slice(0, hostValues.length), ...shared]), exits.common);
    ir.ret(yes);
    ir.positionAtEnd(exits.common);
    ir.ret(onCpu ? ir.call(onCpu, parameters.slice(hostValues.length)) : no);
  }

  /** Unless it `isAlone`, the CPU's guard follows and says which of its tests has failed. */
  private emitAttempt(fn: IrFunction, isAlone: boolean): void {
    const { region, offload, site } = this;
    const { trace, probes, captured } = region;
    const frame = new Frame(this.kernel, fn);
    const { ir } = frame.writer;
    const exits = new Exits(ir, trace, probes && { probes, known: (cause) => boundValues(frame, cause) }, isAlone);
    const exitFor = (reason: string): Block => exits.blockFor(stayed(reason));
    const extras = fn.parameters.slice(this.hostValues.length);
    emitAttempt(frame, offload, {
      ...this.options,
      verify: region.verify,
      standIns: extras.slice(0, captured.length),
      results: extras.slice(captured.length).slice(0, offload.scop.site?.liveOuts.length ?? 0),
      fallback: isAlone ? region.fallbackTo(exits) : () => exitFor("a test of the guard failed"),
      timing: site && { site, ticket: ir.offset(extras[extras.length - 1], ticketOffset) },
      exitFor,
      timesKernels: trace !== undefined && region.mayTime,
      onBegun(...moved) {
        const bytes = moved.map((value, at) => ({ label: { kind: "bytes", isSent: at === 0 } as const, value }));
        probes?.enter(ir, { kind: "version", name: "device" }, [...bytes, ...boundValues(frame)]);
      },
      onDone(sent, fetched, microseconds) {
        trace?.countPath(ir, "new", int64(1));
        trace?.countFate(ir, "ran on the device", int64(1));
        trace?.countFate(ir, "bytes went to the device", sent);
        trace?.countFate(ir, "bytes came back", fetched);
        trace?.countFate(ir, "microseconds went to its kernels", microseconds);
      },
    });
    exits.close(no);
    releaseOnReturn(frame);
  }
}

function stayed(reason: string): string {
  return `stayed on the CPU, since ${reason}`;
}
