/** The file that a profiled program maps. `codegen/runtime/profile.c` has the same layout. */
import { closeSync, ftruncateSync, openSync, readSync } from "node:fs";

const [mostSites, mostThreads, mostValues, line] = [1 << 15, 1 << 16, 15, 64];
const recordBytes = 8 * (1 + mostValues);
const threadsAt = 8;
const keysAt = threadsAt + 4 * mostThreads;
const recordsAt = Math.ceil((keysAt + 8 * mostSites) / line) * line;
const notesAt = recordsAt + recordBytes * mostSites;

export interface SiteRecord {
  readonly calls: number;
  readonly values: readonly number[];
}

export class Board {
  private readonly file: number;
  private arrivals = 0;

  constructor(path: string) {
    this.file = openSync(path, "w+");
    ftruncateSync(this.file, notesAt + line * mostThreads);
  }

  /** The threads that have met their first loop since the last call. */
  newThreads(): number[] {
    const [count] = new BigUint64Array(this.read(0, 8));
    const threads: number[] = [];
    for (; this.arrivals < count; this.arrivals++) {
      const [thread] = new Uint32Array(this.read(threadsAt + 4 * (this.arrivals % mostThreads), 4));
      // It has its place, and is about to fill it.
      if (thread === 0) break;
      threads.push(thread);
    }
    return threads;
  }

  /** The index of the record that the thread's time goes to, or -1 outside all loops. */
  siteOf(thread: number): number {
    return new Uint32Array(this.read(notesAt + line * (thread % mostThreads), 8))[1] - 1;
  }

  record(index: number): SiteRecord {
    const [calls, ...values] = new BigInt64Array(this.read(recordsAt + recordBytes * index, recordBytes));
    return { calls: Number(calls), values: values.map(Number) };
  }

  /** Of the sites that have run, by the index of the record. */
  keys(): Map<number, string> {
    const keys = [...new BigUint64Array(this.read(keysAt, 8 * mostSites)).entries()];
    return new Map(keys.flatMap(([index, key]) => (key === 0n ? [] : [[index, `${key}`]])));
  }

  close(): void {
    closeSync(this.file);
  }

  private read(offset: number, bytes: number): ArrayBuffer {
    const buffer = new ArrayBuffer(bytes);
    readSync(this.file, new Uint8Array(buffer), 0, bytes, offset);
    return buffer;
  }
}
