/** The kernel: `i1 entry(host inputs…, one pointer per live-out)`, which is the guard and then the new loops. */

import { addFunction, functionType, i1, type Module, ptr, type Value } from "@hedron/ir";
import { type Assumption, arrayNamed, type ScheduledScop, type Target } from "@hedron/scop";
import { buildAst } from "./ast/build.ts";
import { descendants } from "./ast/nodes.ts";
import { Decline } from "./decline.ts";
import { AliasScopes } from "./emit/alias-scopes.ts";
import { Frame, type Kernel, type Threading } from "./emit/frame.ts";
import { emitNodes } from "./emit/nodes.ts";
import { emitOutlined } from "./emit/outline.ts";
import { generatedAttributes, release } from "./emit/runtime.ts";
import { teamSize } from "./emit/threads.ts";
import { no, yes } from "./emit/writer.ts";
import { emitGuard } from "./guard/inputs.ts";
import { allocateHeapBuffers, stackBuffers } from "./guard/scratch.ts";
import { type Fallback, Trace } from "./guard/trace.ts";
import { Verification, type Wording } from "./verify/verification.ts";

export interface GenerateOptions extends Threading {
  /** `FILE:LINE` of each nest. At exit the program prints, for each, how often the new code and the fallback ran. */
  readonly trace?: string | readonly string[];
  /** How the trace words an assumption that failed. By default, by its reason. */
  readonly claimOf?: (assumption: Assumption) => string;
  /** The program also runs the original loops, and reports in these words where the results differ. */
  readonly verify?: Wording;
  /** The bytes that a frame should not exceed. The kernel then has its own, and fewer buffers on the stack. */
  readonly frameLimit?: number;
}

export interface BuiltKernel {
  /** The host's values that the entry takes. */
  readonly arguments: readonly Value[];
}

export const entryName = "hedron.kernel";

/** Fills the empty `module`. Nothing in the program's memory is written before the last test has passed. */
export function buildKernel(
  module: Module,
  scheduled: ScheduledScop,
  target: Target,
  { trace, claimOf = ({ reason }) => reason, verify, frameLimit, ...threading }: GenerateOptions,
): BuiltKernel {
  if (module.dataLayout.pointerBits() !== 64) throw new Decline("the target's pointers do not have 64 bits");
  const { scop } = scheduled;
  const { buffers, body } = buildAst(scheduled);
  const onStack = stackBuffers(buffers, frameLimit);
  const inMemory = [
    ...scop.arrays.filter(({ storage }) => storage.kind === "memory"),
    ...buffers.filter(({ extents }) => extents.length > 0),
  ];
  const names = inMemory.map(({ name }) => name);
  const verification = verify && new Verification(scop, target, names, verify);
  const scopes = verification?.accesses ?? new AliasScopes(names);
  const kernel: Kernel = { scop, target, module, buffers, onStack, scopes, threading };
  const frame = entryFrame(kernel, verification?.captured ?? []);
  const { ir } = frame.writer;
  if (frameLimit !== undefined) ir.fn.attributes = ir.fn.attributes.with("noinline");
  const counts = trace === undefined ? undefined : new Trace(kernel, ir);
  const fallback = ir.addBlock("fallback");
  const exit: Fallback = (cause) => counts?.exitFor(typeof cause === "string" ? cause : claimOf(cause)) ?? fallback;

  emitGuard(frame, exit);
  const threaded = descendants(body).flatMap((node) => (node.kind === "loop" && node.threads ? [node.threads] : []));
  if (threaded.length > 0 && target.hasThreads) frame.values.set("team", teamSize(frame, threaded));
  const heap = allocateHeapBuffers(frame, exit("there is enough scratch memory"));

  counts?.countNewRun();
  const results = ir.fn.parameters.slice(ir.fn.parameters.length - (scop.site?.liveOuts.length ?? 0));
  const runNewLoops = (within: Frame, liveOuts: readonly Value[]): void => {
    emitNodes(within, body);
    storeLiveOuts(within, liveOuts);
  };
  const hasTiles = descendants(body).some((node) => node.kind === "run" && node.tile.dimensions.length > 0);
  if (verification) verification.emitAround(frame, () => runNewLoops(frame, results));
  else if (hasTiles && target.hosted) emitOutlined(frame, results, runNewLoops);
  else runNewLoops(frame, results);
  if (heap) release(frame, heap);
  ir.ret(yes);

  counts?.finish([trace ?? []].flat(), fallback);
  ir.positionAtEnd(fallback).ret(no);
  const provided = scop.inputs.flatMap(({ source }) => (source.kind === "host" ? [source.value] : []));
  return { arguments: [...provided, ...(verification?.captured ?? [])] };
}

function entryFrame(kernel: Kernel, captured: readonly Value[]): Frame {
  const { inputs, site } = kernel.scop;
  const provided = inputs.filter(({ source }) => source.kind === "host");
  const types = [...[...provided, ...captured].map(({ type }) => type), ...(site?.liveOuts.map(() => ptr) ?? [])];
  const options = {
    linkage: "internal",
    attributes: generatedAttributes,
    parameterNames: provided.map(({ name }) => name),
  };
  return new Frame(kernel, addFunction(kernel.module, entryName, functionType(i1, types), options));
}

function storeLiveOuts(frame: Frame, results: readonly Value[]): void {
  const { scop } = frame.kernel;
  const { ir } = frame.writer;
  const liveOuts = scop.site?.liveOuts ?? [];
  for (const [index, { array }] of liveOuts.entries()) {
    const { storage } = arrayNamed(scop, array);
    if (storage.kind !== "temporary") throw new Error(`the live-out ${array} is not a temporary`);
    ir.store(ir.load(storage.type, frame.valueFor(`buffer ${array}`)), results[index]);
  }
}
