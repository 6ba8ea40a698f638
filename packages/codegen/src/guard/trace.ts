/** Counters of how often each path ran and each test failed, which the program prints as it exits. */
import {
  addGlobal,
  arrayType,
  type Block,
  type Builder,
  functionType,
  i32,
  i64,
  type Module,
  ptr,
  structType,
  textConstant,
  type Value,
  voidType,
} from "@hedron/ir";
import type { Assumption } from "@hedron/scop";
import { atomically } from "../emit/atomics.ts";
import { addOutlined, callRuntime } from "../emit/runtime.ts";
import { int64, Writer } from "../emit/writer.ts";
import { addText } from "./messages.ts";
import type { Noted, Probes } from "./probes.ts";

/** The claim of the test on a selection's work. */
export const longEnough = "the loops are long enough to gain";

/** What a test in the guard stands for: an assumption, or a claim in words. */
export type Cause = Assumption | string;

/** The block to leave to if the test of this cause fails. Without a trace, all causes have the same. */
export type Fallback = (cause: Cause) => Block;

export class Trace {
  /** By the words that follow the number in the report. */
  private readonly fates = new Map<string, Value>();
  private readonly paths: Readonly<Record<"new" | "fallback", Value>>;

  constructor(private readonly module: Module) {
    this.paths = { new: this.addCounter("new"), fallback: this.addCounter("fallback") };
  }

  /** `calls` is 1, or 0 for a call that is counted elsewhere. */
  countPath(ir: Builder, path: "new" | "fallback", calls: Value): void {
    atomically(ir, "add", this.paths[path], calls);
  }

  countFate(ir: Builder, fate: string, calls: Value): void {
    const counter = this.fates.get(fate) ?? this.addCounter(`fate.${this.fates.size}`);
    this.fates.set(fate, counter);
    atomically(ir, "add", counter, calls);
  }

  /** Adds the function that prints, and lets `addMore` append to it. */
  finish(labels: readonly string[], addMore?: (writer: Writer) => void): void {
    const { module } = this;
    const report = addOutlined({ module }, "hedron.report", functionType(voidType, []));
    const writer = new Writer(report);
    const { ir } = writer;
    const paths = [this.paths.new, this.paths.fallback];
    for (const label of labels) callRuntime({ writer }, "report_runs", voidType, [addText(ir, label), ...paths]);
    for (const [fate, counter] of this.fates)
      callRuntime({ writer }, "report_calls", voidType, [addText(ir, fate), counter]);
    addMore?.(writer);
    ir.ret();
    const entry = structType([i32, ptr, ptr]);
    const list = arrayType(entry, 1);
    const initializer = textConstant(list, `[${entry.text} { i32 65535, ptr @${report.name}, ptr null }]`);
    addGlobal(module, "llvm.global_dtors", list, { linkage: "appending", initializer });
  }

  private addCounter(name: string): Value {
    return addGlobal(this.module, `hedron.${name}.count`, i64, { initializer: int64(0), alignment: 8 });
  }
}

/** The ways in which one function gives up a call, all of which return false. */
export class Exits {
  /** What a call adds to the counts from here on. It is 0 if the call explores. */
  calls: Value = int64(1);
  readonly common: Block;
  private readonly counted = new Map<string, { readonly block: Block; readonly calls: Value }>();

  constructor(
    private readonly ir: Builder,
    private readonly trace: Trace | undefined,
    /** Under a profile. `known` gives the values that can be noted at the current place. */
    private readonly profile?: { readonly probes: Probes; known(cause?: Cause): Noted[] },
    /** False if other new code may yet take the call. */
    private readonly isLast = true,
  ) {
    this.common = ir.addBlock("fallback");
  }

  /** `fate` completes a sentence about a number of calls. */
  blockFor(fate: string, cause?: Cause): Block {
    const { trace, profile, calls, ir } = this;
    if (trace === undefined && profile === undefined) return this.common;
    const known = this.counted.get(fate);
    if (known?.calls === calls && profile === undefined) return known.block;
    const [here, block] = [ir.block, ir.addBlock("failed")];
    ir.positionAtEnd(block);
    trace?.countFate(ir, fate, calls);
    if (this.isLast) trace?.countPath(ir, "fallback", calls);
    profile?.probes.enter(
      ir,
      { kind: cause === undefined || cause === longEnough ? "original" : "guard", fate },
      profile.known(cause),
    );
    ir.br(this.common);
    ir.positionAtEnd(here);
    this.counted.set(fate, { block, calls });
    return block;
  }

  close(result: Value): void {
    this.ir.positionAtEnd(this.common).ret(result);
  }
}
