/** One version of a region, behind the guard: its buffers, its team, its loops and its results. */
import type { Value } from "@hedron/ir";
import { arrayNamed, nodesOf, type ScheduledScop, type Scop, type Target } from "@hedron/scop";
import { buildAst } from "../ast/build.ts";
import { descendants } from "../ast/nodes.ts";
import { mayRaise } from "../exceptions.ts";
import { allocateHeapBuffers, stackBuffers } from "../guard/scratch.ts";
import type { Fallback } from "../guard/trace.ts";
import { Verification, type Wording } from "../verify/verification.ts";
import { AliasScopes } from "./alias-scopes.ts";
import type { Frame } from "./frame.ts";
import { emitNodes } from "./nodes.ts";
import { emitOutlined } from "./outline.ts";
import { release } from "./runtime.ts";
import { teamSize } from "./threads.ts";
import { yes } from "./writer.ts";

export interface VersionOptions {
  /** The program also runs the original loops, and reports in these words where the results differ. */
  readonly verify?: Wording;
  /** The bytes that a frame should not exceed. The kernel then has its own, and fewer buffers on the stack. */
  readonly frameLimit?: number;
}

interface Surroundings extends VersionOptions {
  /** What a copy of the original loops takes in place of the host's values. */
  readonly standIns: readonly Value[];
  /** Where the live-outs go. */
  readonly results: readonly Value[];
  readonly fallback: Fallback;
  /** Called where nothing can fail any more. */
  count(frame: Frame): void;
}

/** Ends in a return of true. */
export function emitVersion(guard: Frame, scheduled: ScheduledScop, surroundings: Surroundings): void {
  const { verify, frameLimit, standIns, results, fallback } = surroundings;
  const { scop } = scheduled;
  const { target } = guard.kernel;
  const { buffers, body } = buildAst(scheduled);
  const inMemory = [
    ...scop.arrays.filter(({ storage }) => storage.kind === "memory"),
    ...buffers.filter(({ extents }) => extents.length > 0),
  ];
  const names = inMemory.map(({ name }) => name);
  const verification = verify && new Verification(scop, target, names, verify);
  const scopes = verification?.accesses ?? new AliasScopes(names);
  const frame = guard.continuedFor({
    ...guard.kernel,
    scop,
    buffers,
    onStack: stackBuffers(buffers, frameLimit),
    scopes,
  });

  const threaded = descendants(body).flatMap((node) => (node.kind === "loop" && node.threads ? [node.threads] : []));
  if (threaded.length > 0 && target.hasThreads) frame.values.set("team", teamSize(frame, threaded));
  const heap = allocateHeapBuffers(frame, fallback("there is enough scratch memory"));

  surroundings.count(frame);
  const runNewLoops = (within: Frame, liveOuts: readonly Value[]): void => {
    emitNodes(within, body);
    storeLiveOuts(within, liveOuts);
  };
  const hasTiles = descendants(body).some(
    (node) => (node.kind === "run" && node.tile.dimensions.length > 0) || (node.kind === "loop" && node.streamLanes),
  );
  if (verification) verification.emitAround(frame, standIns, results, () => runNewLoops(frame, results));
  else if ((hasTiles && target.hosted) || mustGuardFlags(scop, target)) emitOutlined(frame, results, runNewLoops);
  else runNewLoops(frame, results);
  if (heap) release(frame, heap);
  frame.writer.ir.ret(yes);
}

/**
 * Whether the bridge's `unused-lanes.h` must keep LLVM from computing in lanes whose results go unused. That holds for
 * whole functions, so the new loops need their own.
 */
export function mustGuardFlags({ statements }: Scop, { hosted, architecture }: Target): boolean {
  const roots = statements.flatMap(({ predicate, value }) => [predicate, value]);
  const mayReorder = nodesOf(...roots).some(
    (node) => "flags" in node && node.flags.some((flag) => /^(reassoc|fast)$/.test(flag)),
  );
  return (hosted || architecture !== "other") && mayRaise(...roots) && !mayReorder;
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
