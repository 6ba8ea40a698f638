/**
 * One call on the device: the guard, the copies in, the launches and the copies out. The program's memory is written
 * only after the last call of the driver, so wherever this returns false the CPU finds its data untouched.
 */
import { type Block, printModule, type Value } from "@hedron/ir";
import type { Offload } from "@hedron/scop";
import { buildAst } from "../ast/build.ts";
import { AliasScopes } from "../emit/alias-scopes.ts";
import { RoughSizes, versionIn } from "../emit/choice.ts";
import type { Frame } from "../emit/frame.ts";
import { int64, yes } from "../emit/writer.ts";
import { bindInputs, requireMemoryAsAssumed } from "../guard/inputs.ts";
import type { Fallback } from "../guard/trace.ts";
import { Verification, type Wording } from "../verify/verification.ts";
import { type BackEnd, backEnds, type ImageFormat } from "./back-ends.ts";
import { emitContest, totalOf } from "./contest.ts";
import { Kernels } from "./kernels.ts";
import { emitLaunches, lastingBuffers } from "./launches.ts";
import { DeviceCalls, obstacles } from "./runtime-calls.ts";
import { Transfers } from "./transfers.ts";

export interface DeviceOptions {
  readonly format: ImageFormat;
  /** The function that has the nest. */
  readonly parent: string;
  compile(text: string, backEnd: BackEnd): Uint8Array;
}

export interface Attempt extends DeviceOptions {
  readonly verify?: Wording;
  /** As for a version on the CPU. */
  readonly standIns: readonly Value[];
  readonly results: readonly Value[];
  readonly fallback: Fallback;
  /** The state of a measured contest, and where its ticket goes. */
  readonly timing?: { readonly site: Value; readonly ticket: Value };
  /** The way out for a call that stays on the CPU for this reason. */
  exitFor(reason: string): Block;
  /** Whether to time the kernels, which makes the host wait for them. */
  readonly timesKernels: boolean;
  /** Called once the device is ours, with the bytes that go each way. */
  onBegun(sent: Value, fetched: Value): void;
  /** Called once nothing can fail any more. */
  onDone(sent: Value, fetched: Value, microseconds: Value): void;
}

export const tooShort = "the loops were too short";

/** Ends in a return of true. */
export function emitAttempt(frame: Frame, offload: Offload, attempt: Attempt): void {
  const { writer, integers, kernel } = frame;
  const { exitFor, verify } = attempt;
  const backEnd = backEnds[attempt.format];
  const device = new DeviceCalls(frame, backEnd, exitFor);
  const tests = bindInputs(frame, attempt.fallback);
  // What the guard has yet to find in the data counts as 0.
  const sizes = new RoughSizes(writer, (name) => integers.wrapped(integers.variables.get(name) ?? { value: int64(0) }));
  requireWanted(frame, sizes, offload, device, attempt);
  requireMemoryAsAssumed(frame, tests, attempt.fallback);

  const { body, buffers } = buildAst(offload);
  const transfers = new Transfers(frame, device, offload, lastingBuffers(body, buffers), {
    tooLarge: exitFor(obstacles.memory),
    unreadable: exitFor("cells that data may or may not select could not be read"),
  });
  const moved = [transfers.bytesMoved("send"), transfers.bytesMoved("fetch")] as const;
  if (offload.mostBytes) {
    const isDense = writer.compare("sle", writer.binary("add", ...moved), totalOf(writer, sizes, offload.mostBytes));
    writer.require(isDense, exitFor("its cells lay too far apart to be copied"));
  }
  const kernels = new Kernels(backEnd, `hedron_${attempt.parent.replace(/\W/g, "_").slice(0, 60)}`);
  device.require(device.begin(transfers.arrays.size));
  attempt.onBegun(...moved);
  transfers.send();
  const now = (): Value => (attempt.timesKernels ? device.time() : int64(0));
  const start = now();
  emitLaunches(frame, body, kernels, transfers, device);
  const microseconds = writer.binary("sub", now(), start);
  transfers.fetch();
  device.require(device.end());
  writer.require(writer.not(transfers.hasGivenUp()), exitFor("a square root had to set errno"));
  attempt.onDone(...moved, microseconds);

  const inMemory = offload.scop.arrays.filter(({ storage }) => storage.kind === "memory").map(({ name }) => name);
  const verification = verify && new Verification(offload.scop, kernel.target, inMemory, verify);
  const commit = (): void => transfers.commit(verification?.accesses ?? new AliasScopes([]), attempt.results);
  if (verification) verification.emitAround(frame, attempt.standIns, attempt.results, commit);
  else commit();
  writer.ir.ret(yes);
  device.embed(backEnd.imageOf(attempt.compile(printModule(kernels.module), backEnd)), kernels.names);
}

function requireWanted(
  { writer }: Frame,
  sizes: RoughSizes,
  offload: Offload,
  device: DeviceCalls,
  { exitFor, timing }: Attempt,
): void {
  if (offload.leastWork > 0) writer.require(sizes.isAtLeast(offload.work, offload.leastWork), exitFor(tooShort));
  device.require(device.obstacle());
  if (offload.contest === undefined) return;
  const ticket = emitContest(writer, sizes, offload, offload.contest, device, timing?.site);
  if (timing) writer.ir.store(ticket, timing.ticket);
  const isChosen = writer.compare("ne", versionIn(writer, ticket), int64(0));
  writer.require(isChosen, exitFor(`that was ${timing ? "predicted or measured" : "predicted"} to be faster`));
}
