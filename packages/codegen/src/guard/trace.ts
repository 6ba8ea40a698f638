/** Counters of how often each path ran and each test failed, which the program prints as it exits. */
import {
  addGlobal,
  arrayType,
  type Block,
  type Builder,
  functionType,
  i32,
  i64,
  ptr,
  structType,
  textConstant,
  type Value,
  voidType,
} from "@hedron/ir";
import type { Assumption } from "@hedron/scop";
import { atomically } from "../emit/atomics.ts";
import type { Kernel } from "../emit/frame.ts";
import { addOutlined, callRuntime } from "../emit/runtime.ts";
import { int64, Writer } from "../emit/writer.ts";
import { addText } from "./messages.ts";

/** What a test in the guard stands for: an assumption, or a claim in words. */
export type Cause = Assumption | string;

/** The block to leave to if the test of this cause fails. Without a trace, all causes have the same. */
export type Fallback = (cause: Cause) => Block;

export class Trace {
  /** By claim. */
  private readonly exits = new Map<string, Block>();
  private readonly runs: Value;

  constructor(
    private readonly kernel: Kernel,
    private readonly ir: Builder,
  ) {
    this.runs = this.addCounter("new");
  }

  exitFor(claim: string): Block {
    const block = this.exits.get(claim) ?? this.ir.addBlock("failed");
    this.exits.set(claim, block);
    return block;
  }

  countNewRun(): void {
    atomically(this.ir, "add", this.runs, int64(1));
  }

  /** Leads each exit to the empty block `fallback`, and adds the function that prints. */
  finish(labels: readonly string[], fallback: Block): void {
    const { ir } = this;
    const countIn = (block: Block, name: string): Value => {
      const counter = this.addCounter(name);
      atomically(ir.positionAtEnd(block), "add", counter, int64(1));
      return counter;
    };
    const failures = [...this.exits].map(([claim, block], index) => {
      const counter = countIn(block, `failure.${index}`);
      ir.br(fallback);
      return { claim, counter };
    });
    addReport(this.kernel, labels, [this.runs, countIn(fallback, "fallback")], failures);
  }

  private addCounter(name: string): Value {
    return addGlobal(this.kernel.module, `hedron.${name}.count`, i64, { initializer: int64(0), alignment: 8 });
  }
}

function addReport(
  kernel: Kernel,
  labels: readonly string[],
  paths: readonly Value[],
  failures: readonly { readonly claim: string; readonly counter: Value }[],
): void {
  const { module } = kernel;
  const report = addOutlined(kernel, "hedron.report", functionType(voidType, []));
  const writer = new Writer(report);
  const { ir } = writer;
  for (const label of labels) callRuntime({ writer }, "report_runs", voidType, [addText(ir, label), ...paths]);
  for (const { claim, counter } of failures)
    callRuntime({ writer }, "report_failures", voidType, [addText(ir, claim), counter]);
  ir.ret();
  const entry = structType([i32, ptr, ptr]);
  const list = arrayType(entry, 1);
  const initializer = textConstant(list, `[${entry.text} { i32 65535, ptr @${report.name}, ptr null }]`);
  addGlobal(module, "llvm.global_dtors", list, { linkage: "appending", initializer });
}
