/**
 * What is known of memory in straight-line code. Subscripts that differ by a constant name different cells, which
 * LLVM cannot see through run-time strides; so loads are reused, stored values forwarded and dead stores dropped here.
 */
import { type Instruction, sameType, scalarType, type Type, type Value } from "@hedron/ir";
import { type Access, accessKey } from "@hedron/scop";
import type { Frame } from "./frame.ts";
import { accessInLane, assemble, mayOverlap, upTo, variesByLane } from "./lanes.ts";
import { covers, everyLane, isFull, type Mask, type MaskUnion, maskValue } from "./masks.ts";
import { Transfers } from "./transfers.ts";
import type { Scope } from "./writer.ts";

interface Content {
  readonly access: Access;
  readonly lanes: number;
  readonly value: Value;
  /** The lanes in which `value` is right. */
  readonly valid: MaskUnion;
  readonly scope: Scope;
  /** The instructions that stored the value, for as long as no load may have seen it. */
  unseenStores: readonly Instruction[];
}

export class Memory {
  readonly transfers: Transfers;
  private readonly contents = new Map<string, Content>();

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

  /** The value in the lanes of `needed`. If it has to be loaded, then for all of `allowed`, which covers those. */
  read(access: Access, type: Type, lanes: number, needed: Mask, allowed: MaskUnion = [needed]): Value {
    const known = this.contents.get(keyOf(access, lanes));
    if (known?.scope.open && sameType(scalarType(known.value.type), type)) {
      if (known.valid.some((mask) => covers(mask, needed))) return known.value;
    }
    const value = this.load(access, type, lanes, allowed);
    this.remember(access, lanes, value, allowed, []);
    return value;
  }

  write(access: Access, value: Value, lanes: number, union: MaskUnion): void {
    const key = keyOf(access, lanes);
    const previous = this.contents.get(key);
    const { writer } = this.frame;
    if (previous?.scope === writer.scope && sameType(scalarType(previous.value.type), scalarType(value.type))) {
      if (previous.valid.every((old) => union.some((mask) => covers(mask, old)))) previous.unseenStores.forEach(erase);
    }
    for (const [other] of this.overlapping(access, lanes)) this.contents.delete(other);
    const stores = this.transfers.store(access, value, maskValue(this.frame, union, lanes), lanes);
    if (variesByLane(access) || value.type.kind !== "vector") this.remember(access, lanes, value, union, stores);
    if (stores.length > 1) {
      for (const index of upTo(lanes))
        this.remember(accessInLane(access, index), 1, writer.lane(value, index), union, []);
    }
  }

  /** Scattered lanes are read one by one, as each may be known already. */
  private load(access: Access, type: Type, lanes: number, allowed: MaskUnion): Value {
    if (variesByLane(access) && allowed.some(isFull) && this.transfers.elementStep(access, type) === undefined) {
      return assemble(
        this.frame.writer,
        upTo(lanes).map((index) => this.read(accessInLane(access, index), type, 1, everyLane)),
      );
    }
    for (const [, content] of this.overlapping(access, lanes)) content.unseenStores = [];
    return this.transfers.load(access, type, maskValue(this.frame, allowed, lanes), lanes);
  }

  private remember(access: Access, lanes: number, value: Value, valid: MaskUnion, unseenStores: Instruction[]): void {
    const { scope } = this.frame.writer;
    this.contents.set(keyOf(access, lanes), { access, lanes, value, valid, scope, unseenStores });
  }

  private overlapping(access: Access, lanes: number): [string, Content][] {
    return [...this.contents].filter(([, other]) => mayOverlap(access, other.access, Math.max(lanes, other.lanes)));
  }
}

/** Statements of different tiles may follow each other, so the number of lanes is part of the key. */
function keyOf(access: Access, lanes: number): string {
  return `${accessKey(access)} ${lanes}`;
}

function erase(store: Instruction): void {
  const { instructions } = store.parent;
  instructions.splice(instructions.indexOf(store), 1);
}
