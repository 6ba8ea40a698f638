/**
 * The kernel: `i1 entry(host inputs…, one pointer per live-out, a pointer to three words for the epilogue if it has one)`.
 * The words are the ticket of a timed call, the site of a profile that the thread goes back to, and a device's ticket.
 *
 * With a selection, the entry only turns away the calls that are too small, since the host inlines it. The rest is in
 * `hedron.attempt`: the choice of a version, the guard that all versions share, and the version's loops.
 */
import {
  addFunction,
  definedFunctions,
  functionType,
  type IrFunction,
  i1,
  i64,
  type Module,
  ptr,
  stringAttribute,
  type Value,
  voidType,
} from "@hedron/ir";
import {
  type Assumption,
  type Formula,
  type Offload,
  printFormula,
  type Scop,
  type Selection,
  type Target,
  usualRowLength,
  type Version,
  variablesOfFormula,
} from "@hedron/scop";
import { Decline } from "./decline.ts";
import type { DeviceOptions } from "./device/attempt.ts";
import { DeviceEntry, hostValuesOf } from "./device/entry.ts";
import { AliasScopes } from "./emit/alias-scopes.ts";
import { favouriteFor, MeasuredChoice, RoughSizes } from "./emit/choice.ts";
import { Frame, type Kernel, type Threading } from "./emit/frame.ts";
import { addOutlined, inlined } from "./emit/runtime.ts";
import { emitVersion, mustGuardFlags, type VersionOptions } from "./emit/version.ts";
import { int64, no, Writer } from "./emit/writer.ts";
import { defined } from "./guard/definedness.ts";
import { bindInputs, isSurveyed, requireMemoryAsAssumed } from "./guard/inputs.ts";
import { boundValues, hostSizes } from "./guard/noted-values.ts";
import { leave, type Noted, Probes, type Profiling } from "./guard/probes.ts";
import { releaseOnReturn } from "./guard/scratch.ts";
import { type Cause, Exits, type Fallback, longEnough, Trace } from "./guard/trace.ts";
import { Original } from "./verify/original.ts";

export interface GenerateOptions extends Threading, VersionOptions {
  /** `FILE:LINE` of each nest. At exit the program prints, for each, how often the new code and the fallback ran. */
  readonly trace?: string | readonly string[];
  /** The trace also gives the time of a device's kernels. */
  readonly mayTime?: boolean;
  /** How the trace words an assumption that failed. By default, by its reason. */
  readonly claimOf?: (assumption: Assumption) => string;
  /** How the trace names the length of a loop. */
  readonly lengthText?: (length: Formula) => string;
  readonly profiling?: Profiling;
}

/** The versions for the CPU, as in `Versions`, and one for a device. There is at least one of them. */
export interface Plan {
  readonly versions: readonly Version[];
  readonly selection?: Selection;
  readonly offload?: Offload & Pick<DeviceOptions, "format">;
}

/** Any one's model serves for the region as a whole. */
export function modelOf({ versions, offload }: Plan): Scop {
  const first = versions[0] ?? offload;
  return first.scop;
}

export interface BuiltKernel {
  /** The host's values that the entry takes. */
  readonly arguments: readonly Value[];
  /** Set if the entry takes the words. */
  readonly epilogue?: string;
}

export const entryName = "hedron.kernel";
const epilogueName = "hedron.epilogue";

/** Fills the empty `module`. Nothing in the program's memory is written before the last test has passed. */
export function buildKernel(
  module: Module,
  plan: Plan,
  target: Target,
  options: GenerateOptions,
  tools?: Omit<DeviceOptions, "format">,
): BuiltKernel {
  if (module.dataLayout.pointerBits() !== 64) throw new Decline("the target's pointers do not have 64 bits");
  return new KernelBuilder(module, plan, target, options).build(tools);
}

class KernelBuilder {
  /** For the guard. All versions model the same region under the same assumptions, so any one's model serves. */
  private readonly kernel: Kernel;
  private readonly provided: Scop["inputs"];
  /** The host's values that only a copy of the original loops needs. */
  private readonly captured: readonly Value[];
  private readonly trace: Trace | undefined;
  private readonly measured: MeasuredChoice | undefined;
  private readonly probes: Probes | undefined;

  constructor(
    private readonly module: Module,
    private readonly plan: Plan,
    target: Target,
    private readonly options: GenerateOptions,
  ) {
    const scop = modelOf(plan);
    const scopes = new AliasScopes([]);
    this.kernel = { scop, target, module, buffers: [], onStack: new Map(), scopes, threading: options };
    this.provided = scop.inputs.filter(({ source }) => source.kind === "host");
    this.captured = options.verify && scop.site ? new Original(scop.site).captured : [];
    this.trace = options.trace === undefined ? undefined : new Trace(module);
    this.probes = options.profiling && new Probes(options.profiling);
    const { selection } = plan;
    this.measured = selection?.isMeasured
      ? new MeasuredChoice(module, selection, plan.versions, Boolean(this.trace))
      : undefined;
  }

  build(tools?: Omit<DeviceOptions, "format">): BuiltKernel {
    const { module, captured, measured, options, kernel, trace, probes } = this;
    const { versions, offload } = this.plan;
    const hasEpilogue = measured !== undefined || probes !== undefined || offload?.contest?.isMeasured === true;
    const pointers = (kernel.scop.site?.liveOuts.length ?? 0) + Number(hasEpilogue);
    const fallbackTo = (exits: Exits): Fallback => this.fallbackTo(exits);
    const region = {
      kernel,
      captured,
      trace,
      probes,
      verify: options.verify,
      mayTime: options.mayTime ?? false,
      pointers,
      fallbackTo,
    };
    const device = offload && tools && new DeviceEntry(region, offload, { ...tools, format: offload.format });
    const onCpu = versions.length > 0 ? this.addEntry(device ? "hedron.cpu" : entryName, pointers) : undefined;
    const forDevice = device?.add(entryName, onCpu) ?? [];
    if (hasEpilogue) this.addEpilogue(device);
    const names = ["original", ...versions.map(({ name }) => name)];
    this.trace?.finish([options.trace ?? []].flat(), (writer) => {
      device?.report(writer);
      measured?.report(writer, options.lengthText ?? printFormula, names);
    });
    if (mustGuardFlags(kernel.scop, kernel.target)) {
      for (const fn of definedFunctions(module))
        fn.attributes = fn.attributes.with(stringAttribute("hedron.no-unused-lanes"));
    }
    const hostValues = [...forDevice, ...(onCpu ? hostValuesOf(kernel.scop) : [])];
    return { arguments: [...hostValues, ...captured], epilogue: hasEpilogue ? epilogueName : undefined };
  }

  private addEntry(name: string, pointers: number): IrFunction {
    const { provided, kernel } = this;
    const { selection } = this.plan;
    const values = [...provided, ...this.captured].map((value) => value.type);
    const type = functionType(i1, [...values, ...new Array(pointers).fill(ptr)]);
    const parameterNames = provided.map((input) => input.name);
    const entry = addFunction(this.module, name, type, { ...inlined, parameterNames });
    if (selection && kernel.target.hosted) {
      const attempt = addOutlined(kernel, "hedron.attempt", type);
      this.emitAttempt(attempt, this.emitSieve(entry, attempt, selection));
    } else {
      if (this.options.frameLimit !== undefined) entry.attributes = entry.attributes.with("noinline");
      this.emitAttempt(entry, false);
    }
    return entry;
  }

  /** Begins a function that may give up a call. In the entry, a profile first notes the call. */
  private exitsOf({ writer: { ir } }: Frame, known: (cause?: Cause) => Noted[]): Exits {
    const { probes } = this;
    if (probes && ir.fn.name === entryName)
      ir.store(probes.enter(ir, { kind: "nest" }, []).before, ir.offset(ticketSlotOf(ir.fn), 8));
    return new Exits(ir, this.trace, probes && { probes, known });
  }

  /** Returns whether it has tested the work, which it cannot if a size must first be loaded. */
  private emitSieve(entry: IrFunction, attempt: IrFunction, { work, leastWork }: Selection): boolean {
    const frame = new Frame(this.kernel, entry);
    const { writer } = frame;
    const { ir } = writer;
    const exits = this.exitsOf(frame, () => hostSizes(this.kernel.scop, entry.parameters));
    const fallback = this.fallbackTo(exits);
    if (this.measured) ir.store(int64(0), ticketSlotOf(entry));
    const values = new Map(
      this.kernel.scop.parameters.flatMap(({ name, input, signed }) => {
        const at = this.provided.findIndex((each) => each.name === input);
        return at < 0 ? [] : [[name, { value: entry.parameters[at], signed }] as const];
      }),
    );
    const isKnown = variablesOfFormula(work).every((name) => values.has(name) || isSurveyed(this.kernel.scop, name));
    const sizes = this.roughSizes(writer, (name) => {
      const { value = int64(0), signed = true } = values.get(name) ?? {};
      const settled = defined(frame, value, fallback("the sizes are initialized"));
      return writer.pure("as i64", [settled], () => ir.resize(settled, i64, signed ? "sext" : "zext"));
    });
    if (isKnown && leastWork > 0) writer.require(sizes.isAtLeast(work, leastWork), fallback(longEnough));
    if (isKnown && this.measured)
      writer.require(writer.not(this.measured.isResting(writer, sizes)), exits.blockFor(originalIsFaster(true)));
    ir.ret(ir.call(attempt, entry.parameters));
    exits.close(no);
    return isKnown;
  }

  private emitAttempt(fn: IrFunction, isWorkTested: boolean): void {
    const { provided, captured, trace } = this;
    const { versions, selection } = this.plan;
    const frame = new Frame(this.kernel, fn);
    const { writer, integers } = frame;
    const exits = this.exitsOf(frame, (cause) => boundValues(frame, cause));
    const fallback = this.fallbackTo(exits);

    const tests = bindInputs(frame, fallback);
    const sizes = this.roughSizes(writer, (name) => integers.wrapped(integers.variable(name)));
    if (selection && !isWorkTested && selection.leastWork > 0)
      writer.require(sizes.isAtLeast(selection.work, selection.leastWork), fallback(longEnough));
    const chosen = selection ? this.emitChoice(writer, sizes, selection, exits) : int64(1);
    requireMemoryAsAssumed(frame, tests, fallback);

    const extras = fn.parameters.slice(provided.length);
    const liveOuts = this.kernel.scop.site?.liveOuts.length ?? 0;
    const handover = {
      standIns: extras.slice(0, captured.length),
      results: extras.slice(captured.length).slice(0, liveOuts),
    };
    for (const [index, version] of versions.entries()) {
      const next = index + 1 < versions.length ? writer.ir.addBlock("version") : undefined;
      if (next) writer.require(writer.compare("eq", chosen, int64(index + 1)), next);
      const count = (within: Frame): void => {
        const probe = this.probes?.enter(writer.ir, { kind: "version", name: version.name }, boundValues(frame));
        if (probe) within.values.set("site", probe.site);
        trace?.countPath(writer.ir, "new", exits.calls);
        if (versions.length > 1) trace?.countFate(writer.ir, `ran the ${version.name} version`, exits.calls);
      };
      writer.apart(() => emitVersion(frame, version, { ...this.options, ...handover, fallback, count }));
      if (next) writer.ir.positionAtEnd(next);
    }
    exits.close(no);
    releaseOnReturn(frame);
  }

  private roughSizes(writer: Writer, sizeOf: (name: string) => Value): RoughSizes {
    return new RoughSizes(writer, (name) =>
      isSurveyed(this.kernel.scop, name) ? int64(usualRowLength) : sizeOf(name),
    );
  }

  /** Gives the number of a new version, or leaves for the original loops. */
  private emitChoice(writer: Writer, sizes: RoughSizes, selection: Selection, exits: Exits): Value {
    const { ir } = writer;
    const call = this.measured?.begin(writer, sizes);
    if (call) ir.store(call.ticket, ticketSlotOf(ir.fn));
    if (call && this.trace) {
      const explored = writer.cast("zext", call.isExploring(), i64);
      this.trace.countFate(ir, "more explored another version", explored);
      exits.calls = writer.binary("sub", int64(1), explored);
    }
    const version = call?.version ?? favouriteFor(writer, sizes, selection);
    const isNew =
      version.kind === "integer" && version.value > 0n ? undefined : writer.compare("ne", version, int64(0));
    if (isNew) writer.require(isNew, exits.blockFor(originalIsFaster(call !== undefined)));
    return version;
  }

  private addEpilogue(device: DeviceEntry | undefined): void {
    const fn = addFunction(this.module, epilogueName, functionType(voidType, [ptr]), inlined);
    const writer = new Writer(fn);
    const wordAt = (offset: number): Value => writer.ir.load(i64, writer.ir.offset(fn.parameters[0], offset));
    this.measured?.end(writer, wordAt(0));
    device?.endTiming(writer, fn.parameters[0]);
    if (this.probes) leave(writer.ir, wordAt(8));
    writer.ir.ret();
  }

  private fallbackTo(exits: Exits): Fallback {
    const { claimOf = ({ reason }) => reason } = this.options;
    return (cause) =>
      exits.blockFor(`failed the test that ${typeof cause === "string" ? cause : claimOf(cause)}`, cause);
  }
}

function originalIsFaster(isMeasured: boolean): string {
  return `took the original loops, which were ${isMeasured ? "predicted or measured" : "predicted"} to be faster`;
}

function ticketSlotOf({ parameters }: IrFunction): Value {
  return parameters[parameters.length - 1];
}
