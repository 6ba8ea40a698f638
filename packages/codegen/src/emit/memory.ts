/**
 * What is known of memory in straight-line code. Subscripts that differ by a constant name different cells, which
 * LLVM cannot see through run-time strides; so loads are reused, stored values forwarded and dead stores dropped here.
 */
import { type Instruction, sameType, scalarType, type Type, type Value } from "@hedron/ir";
import { type Access, accessKey } from "@hedron/scop";
import { Cells } from "./cells.ts";
import type { Frame } from "./frame.ts";
import { accessInLane, assemble, upTo } from "./lanes.ts";
import { covers, everyLane, isFull, type Mask, type MaskUnion, maskValue } from "./masks.ts";
import { Transfers } from "./transfers.ts";
import type { Scope } from "./writer.ts";

interface Content {
  readonly cells: Cells;
  readonly value: Value;
  /** The lanes in which `value` is right. */
  readonly valid: MaskUnion;
  readonly scope: Scope;
  /** The instructions that stored the value, for as long as no load may have seen it. */
  unseenStores: readonly Instruction[];
}

export class Memory {
  readonly transfers: Transfers;
  /** By array, then by `keyOf`. */
  private readonly contents = new Map<string, Map<string, Content>>();

  constructor(
    readonly frame: Frame,
    scoped: boolean,
  ) {
    this.transfers = new Transfers(frame, scoped);
  }

  /** At the start and the end of a loop's body. */
  forget(): void {
    this.contents.clear();
  }

  /** Records that the cells hold `value`, in all lanes. */
  assume(access: Access, lanes: number, value: Value): void {
    this.remember(access, lanes, value, [everyLane], []);
  }

  /** The value in the lanes of `needed`. If it has to be loaded, then for all of `allowed`, which covers those. */
  read(access: Access, type: Type, lanes: number, needed: Mask, allowed: MaskUnion = [needed]): Value {
    const known = this.of(access).get(keyOf(access, lanes));
    if (known && isUsable(known, type, needed)) return known.value;
    const value = this.fetch(new Cells(access, lanes), type, lanes, allowed);
    this.remember(access, lanes, value, allowed, []);
    return value;
  }

  write(access: Access, value: Value, lanes: number, union: MaskUnion): void {
    const cells = new Cells(access, lanes);
    const contents = this.of(access);
    const previous = contents.get(keyOf(access, lanes));
    if (previous?.scope === this.frame.writer.scope && isUsable(previous, scalarType(value.type))) {
      if (previous.valid.every((old) => union.some((mask) => covers(mask, old)))) previous.unseenStores.forEach(erase);
    }
    for (const [key, content] of contents) if (cells.mayMeet(content.cells)) contents.delete(key);
    const stores = this.transfers.store(access, value, maskValue(this.frame, union, lanes), lanes);
    if (cells.count > 1 || value.type.kind !== "vector") this.remember(access, lanes, value, union, stores);
  }

  /**
   * If the last stores to the accesses wrote all lanes and nothing has loaded from there since, removes them and
   * gives their values, which the caller must store in some other way.
   */
  withdrawStores(accesses: readonly Access[], lanes: number): Value[] | undefined {
    const pending = accesses
      .flatMap((access) => this.of(access).get(keyOf(access, lanes)) ?? [])
      .filter(
        ({ scope, valid, unseenStores }) =>
          scope === this.frame.writer.scope && valid.some(isFull) && unseenStores.length > 0,
      );
    if (pending.length < accesses.length) return undefined;
    for (const content of pending) {
      content.unseenStores.forEach(erase);
      content.unseenStores = [];
    }
    return pending.map(({ value }) => value);
  }

  /** Scattered lanes are read one by one, as each may be known already, perhaps as a lane of another vector. */
  private fetch(cells: Cells, type: Type, lanes: number, allowed: MaskUnion): Value {
    const { writer } = this.frame;
    const { access } = cells;
    if (cells.count > 1 && allowed.some(isFull) && this.transfers.isScattered(access, type)) {
      return assemble(
        writer,
        upTo(lanes).map((index) => this.read(accessInLane(access, index), type, 1, everyLane)),
      );
    }
    const meeting = [...this.of(access).values()].filter((content) => cells.mayMeet(content.cells));
    for (const content of meeting) {
      const index = isUsable(content, type, everyLane) ? cells.laneIn(content.cells) : undefined;
      if (index !== undefined) return writer.lane(content.value, index);
    }
    for (const content of meeting) content.unseenStores = [];
    return this.transfers.load(access, type, maskValue(this.frame, allowed, lanes), lanes);
  }

  private remember(access: Access, lanes: number, value: Value, valid: MaskUnion, unseenStores: Instruction[]): void {
    const { scope } = this.frame.writer;
    this.of(access).set(keyOf(access, lanes), { cells: new Cells(access, lanes), value, valid, scope, unseenStores });
  }

  private of({ array }: Access): Map<string, Content> {
    const contents = this.contents.get(array) ?? new Map<string, Content>();
    this.contents.set(array, contents);
    return contents;
  }
}

function isUsable({ scope, value, valid }: Content, type: Type, needed?: Mask): boolean {
  return (
    scope.open && sameType(scalarType(value.type), type) && (!needed || valid.some((mask) => covers(mask, needed)))
  );
}

/** Statements of different tiles may follow each other, so the number of lanes is part of the key. */
function keyOf(access: Access, lanes: number): string {
  return `${accessKey(access)} ${lanes}`;
}

function erase(store: Instruction): void {
  const { instructions } = store.parent;
  instructions.splice(instructions.indexOf(store), 1);
}
