/** What one call keeps on the device and in staging memory, and the copies in each direction. */
import { type Block, i8, i64, integerConstant, ptr, type Value, zeroOf } from "@hedron/ir";
import { arrayNamed, knownBehindGuard, nodesOf, type Offload } from "@hedron/scop";
import type { Buffer } from "../ast/nodes.ts";
import { AliasScopes } from "../emit/alias-scopes.ts";
import type { Frame } from "../emit/frame.ts";
import { constant, type Integer } from "../emit/integers.ts";
import { int64, no } from "../emit/writer.ts";
import { byteRange, spanOf } from "../guard/extents.ts";
import { allocateUntilReturn } from "../guard/scratch.ts";
import {
  arrayForBuffer,
  type DeviceArray,
  denseArray,
  extentAround,
  failureFlag,
  type Stretch,
  sidesOf,
  stretchOf,
  tableFor,
} from "./arrays.ts";
import { cellsOf, cellsToGather, type Traffic, trafficOf } from "./cells.ts";
import { Copies } from "./copies.ts";
import type { DeviceCalls } from "./runtime-calls.ts";

/** One copy over the bus. `host` gives the address that matches the start of the device's array. */
interface Move {
  readonly array: DeviceArray;
  readonly stretch: Stretch;
  host(): Value;
}

export interface Failures {
  readonly tooLarge: Block;
  readonly unreadable: Block;
}

const cacheLine = 64n;

export class Transfers {
  readonly arrays = new Map<string, DeviceArray>();
  private readonly handles = new Map<DeviceArray, Value>();
  private readonly moves: Readonly<Record<"send" | "fetch", Move[]>> = { send: [], fetch: [] };
  private readonly gathers: ((copies: Copies) => void)[] = [];
  private readonly commits: ((copies: Copies) => void)[] = [];
  private readonly results = new Map<string, Move>();
  private stagedBytes: Integer = constant(0);
  private staging: Value = zeroOf(ptr);

  /** Lays everything out and gets the staging memory, or leaves. `buffers` are the temporaries that outlive a kernel. */
  constructor(
    private readonly frame: Frame,
    private readonly device: DeviceCalls,
    offload: Offload,
    buffers: readonly Buffer[],
    private readonly failures: Failures,
  ) {
    const { writer, integers } = frame;
    const { scop } = offload;
    const nodes = nodesOf(...scop.statements.flatMap(({ predicate, value }) => [predicate, value]));
    for (const traffic of trafficOf(offload)) this.addArray(traffic);
    for (const array of new Set(nodes.flatMap((node) => (node.kind === "indirectRead" ? node.array : []))))
      this.addTable(array);
    for (const buffer of buffers) this.arrays.set(buffer.name, arrayForBuffer(frame, buffer, failures.tooLarge));
    if (nodes.some((node) => node.kind === "call" && node.effect === "errno")) this.addFailureFlag();
    for (const { array } of scop.site?.liveOuts ?? []) this.addResult(array);
    this.staging = allocateUntilReturn(frame, integers.wrapped(this.stagedBytes));
    writer.require(writer.compare("ne", this.staging, zeroOf(ptr)), failures.tooLarge);
  }

  bytesMoved(way: "send" | "fetch"): Value {
    return this.moves[way].reduce((sum, { stretch }) => this.frame.writer.binary("add", sum, stretch.bytes), int64(0));
  }

  /** Allocates all arrays on the device, and fills them. */
  send(): void {
    const { frame, device } = this;
    for (const array of this.arrays.values())
      this.handles.set(array, device.allocate(frame.integers.wrapped(array.bytes)));
    const copies = new Copies(frame, new AliasScopes([]));
    frame.writer.when(device.isFine(), () => {
      for (const gather of this.gathers) gather(copies);
    });
    this.move("send");
  }

  fetch(): void {
    this.move("fetch");
  }

  handleOf(array: DeviceArray): Value {
    return this.handles.get(array) ?? int64(0);
  }

  /** After `fetch`: whether a kernel has given up. */
  hasGivenUp(): Value {
    const { writer } = this.frame;
    const flag = this.results.get(failureFlag);
    return flag ? writer.compare("ne", writer.ir.load(i8, flag.host()), integerConstant(i8, 0)) : no;
  }

  /** The only stores to the program's memory. `liveOuts` are the places for the region's results. */
  commit(scopes: AliasScopes, liveOuts: readonly Value[]): void {
    const { writer, kernel } = this.frame;
    const copies = new Copies(this.frame, scopes);
    for (const commit of this.commits) commit(copies);
    for (const [at, { array }] of (kernel.scop.site?.liveOuts ?? []).entries()) {
      const { storage } = arrayNamed(kernel.scop, array);
      const result = this.results.get(array);
      if (storage.kind === "temporary" && result)
        writer.ir.store(writer.ir.load(storage.type, result.host()), liveOuts[at]);
    }
  }

  private move(way: "send" | "fetch"): void {
    for (const { array, host, stretch } of this.moves[way])
      this.device.copy(way, this.handleOf(array), host(), stretch);
  }

  private reserve({ bytes }: DeviceArray): Move["host"] {
    const { writer, integers } = this.frame;
    const offset = integers.wrapped(this.stagedBytes);
    const lines = integers.floorDivide(integers.add(bytes, constant(cacheLine - 1n)), cacheLine);
    this.stagedBytes = integers.add(this.stagedBytes, integers.multiply(lines, constant(cacheLine)));
    return () => writer.offset(this.staging, offset);
  }

  private addArray(traffic: Traffic): void {
    const { frame, failures } = this;
    const { scop } = frame.kernel;
    const { array: source, uses, inward, outward, storesChanges } = traffic;
    const { name, rank, cellBytes, storage } = source;
    const array = denseArray(
      frame,
      name,
      cellBytes,
      sidesOf(frame, extentAround(frame, uses, rank)),
      failures.tooLarge,
    );
    this.arrays.set(name, array);
    const before = this.reserve(array);
    if (inward.length > 0) {
      const extent = extentAround(frame, inward, rank);
      const sent = cellsToGather(scop, traffic);
      if (sent === undefined && storage.kind === "memory" && storage.base.kind === "input") {
        const range = byteRange(frame, extent, storage.offset, storage.strides, cellBytes);
        const span = spanOf(
          frame,
          extent.touched,
          frame.valueFor(`input ${storage.base.name}`),
          range,
          failures.tooLarge,
        );
        this.requireReadable(span.start, frame.writer.select(span.touched, span.length, int64(0)));
      }
      const gather = (copies: Copies): void =>
        copies.gather(source, sent ?? [copies.boxOf(sidesOf(frame, extent))], { array, address: before() });
      this.gathers.push((copies) => (sent ? gather(copies) : frame.writer.when(extent.touched, () => gather(copies))));
      this.moves.send.push({ array, host: before, stretch: stretchOf(frame, array, extent) });
    }
    if (outward.length === 0) return;
    const written = cellsOf(outward, knownBehindGuard(scop));
    const after = storesChanges ? this.reserve(array) : before;
    this.moves.fetch.push({ array, host: after, stretch: stretchOf(frame, array, extentAround(frame, outward, rank)) });
    this.commits.push((copies) =>
      copies.commit(
        source,
        written,
        { array, address: after() },
        storesChanges ? { array, address: before() } : undefined,
      ),
    );
  }

  /** Nothing writes a table, so the driver may read it in place. */
  private addTable(name: string): void {
    const { table, start } = tableFor(this.frame, name, this.failures.tooLarge);
    const stretch = this.whole(table);
    this.requireReadable(this.frame.writer.cast("ptrtoint", start, i64), stretch.bytes);
    this.arrays.set(table.name, table);
    this.moves.send.push({ array: table, host: () => start, stretch });
  }

  private addFailureFlag(): void {
    this.arrays.set(failureFlag, denseArray(this.frame, failureFlag, 1, [], this.failures.tooLarge));
    const move = this.addResult(failureFlag);
    this.gathers.push(() => void this.frame.writer.ir.store(integerConstant(i8, 0), move.host()));
    this.moves.send.push(move);
  }

  private addResult(name: string): Move {
    const array = this.arrays.get(name);
    if (array === undefined) throw new Error(`the result ${name} has no place on the device`);
    const move = { array, host: this.reserve(array), stretch: this.whole(array) };
    this.results.set(name, move);
    this.moves.fetch.push(move);
    return move;
  }

  private whole({ bytes }: DeviceArray): Stretch {
    return { offset: int64(0), bytes: this.frame.integers.wrapped(bytes) };
  }

  private requireReadable(start: Value, bytes: Value): void {
    this.frame.writer.require(this.device.canRead(start, bytes), this.failures.unreadable);
  }
}
