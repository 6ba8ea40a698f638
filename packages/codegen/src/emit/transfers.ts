/** Loads and stores of one access in all lanes. No inactive lane touches memory. */
import {
  addGlobal,
  arrayType,
  type Instruction,
  i8,
  i32,
  i64,
  integerConstant,
  intrinsicSuffix,
  ptr,
  scalarType,
  type Type,
  textConstant,
  type Value,
  type VectorType,
  vectorType,
  voidType,
  zeroOf,
} from "@hedron/ir";
import { type Access, widestLaneGap } from "@hedron/scop";
import { addressOf, distance, fixedDistance, layoutOf, type RowLoader } from "./addresses.ts";
import type { Frame } from "./frame.ts";
import { accessInLane, assemble, laneSteps, progression, upTo, variesByLane } from "./lanes.ts";
import { anyLane } from "./masks.ts";
import { truthOf, yes } from "./writer.ts";

/** Enough for the largest scalar type. */
const zeroBytes = 64;

export class Transfers {
  private mappedByte: Value | undefined;

  constructor(
    private readonly frame: Frame,
    /** Whether accesses name their array's alias scope, which is only right behind the guard. */
    private readonly scoped: boolean,
  ) {}

  /** A scalar if all lanes name the same cell. Inactive lanes get some harmless value. */
  load(access: Access, type: Type, active: Value, lanes: number): Value {
    const { writer } = this.frame;
    const { array } = access;
    if (!variesByLane(access)) {
      const any = anyLane(writer, active);
      return this.loadAt(this.address(access, any), type, array, any);
    }
    const vector = vectorType(type, lanes);
    const step = this.elementStep(access, type);
    if (step === 1n || step === -1n) {
      const address = this.startOf(accessInLane(access, step > 0n ? 0 : lanes - 1), active);
      const value = truthOf(active)
        ? this.loadAt(address, vector, array)
        : this.masked("load", vector, array, [address], this.oriented(writer.splat(active, lanes), step));
      return this.oriented(value, step);
    }
    // Another thread may be writing the gaps. Their values are dropped, but ThreadSanitizer would report the race.
    const mayReadGaps = this.frame.kernel.target.sanitizer !== "thread";
    if (hasNarrowGaps(step) && (truthOf(active) ? mayReadGaps : this.masksGaps(type, step))) {
      const address = this.startOf(accessInLane(access, 0), active);
      const wide = truthOf(active)
        ? this.loadAt(address, vectorType(type, Number(step) * (lanes - 1) + 1), array)
        : this.masked(
            "load",
            vectorType(type, Number(step) * lanes),
            array,
            [address],
            this.spread(active, lanes, step),
          );
      return writer.shuffle(
        wide,
        undefined,
        upTo(lanes).map((index) => index * Number(step)),
      );
    }
    if (!truthOf(active)) {
      return this.masked("gather", vector, array, [this.addresses(access, active, lanes)], writer.splat(active, lanes));
    }
    return assemble(
      writer,
      upTo(lanes).map((index) => this.load(accessInLane(access, index), type, yes, 1)),
    );
  }

  /** Gives the instructions that store. */
  store(access: Access, value: Value, active: Value, lanes: number): Instruction[] {
    const { writer } = this.frame;
    const { array } = access;
    if (lanes === 1 || (!variesByLane(access) && value.type.kind !== "vector")) {
      const stores: Instruction[] = [];
      writer.when(anyLane(writer, active), () => stores.push(this.storeAt(this.address(access, yes), value, array)));
      return stores;
    }
    const vector = writer.splat(value, lanes);
    const mask = truthOf(active) ? undefined : writer.splat(active, lanes);
    const step = this.elementStep(access, scalarType(value.type));
    if (step === 1n || step === -1n) {
      const address = this.startOf(accessInLane(access, step > 0n ? 0 : lanes - 1), active);
      const stored = this.oriented(vector, step);
      if (mask === undefined) return [this.storeAt(address, stored, array)];
      return [this.masked("store", stored.type, array, [stored, address], this.oriented(mask, step))];
    }
    if (mask && hasNarrowGaps(step) && this.masksGaps(scalarType(value.type), step)) {
      const address = this.startOf(accessInLane(access, 0), active);
      const wide = this.spread(vector, lanes, step);
      return [this.masked("store", wide.type, array, [wide, address], this.spread(mask, lanes, step))];
    }
    if (mask)
      return [this.masked("scatter", vector.type, array, [vector, this.addresses(access, active, lanes)], mask)];
    return upTo(lanes).flatMap((index) => this.store(accessInLane(access, index), writer.lane(value, index), yes, 1));
  }

  /** From one address, or from a vector of them. */
  loadAt(address: Value, type: Type, array: string, active: Value = yes, alignment?: number): Value {
    const { writer } = this.frame;
    if (address.type.kind === "vector") {
      const { length } = address.type;
      if (truthOf(active)) {
        return assemble(
          writer,
          upTo(length).map((index) => this.loadAt(writer.lane(address, index), type, array, yes, alignment)),
        );
      }
      return this.masked("gather", vectorType(type, length), array, [address], writer.splat(active, length), alignment);
    }
    const safe = truthOf(active) ? address : writer.select(anyLane(writer, active), address, this.zeros());
    return this.annotated(writer.ir.load(type, safe, { alignment: alignment ?? this.alignmentOf(array) }), array);
  }

  /** The cells from the address on, in the active lanes. */
  loadAdjacent(address: Value, vector: VectorType, array: string, active: Value): Value {
    if (truthOf(active)) return this.loadAt(address, vector, array);
    return this.masked("load", vector, array, [address], this.frame.writer.splat(active, vector.length));
  }

  /** The cells from `first` on, as one vector. */
  loadRow(first: Access, type: Type): Value {
    return this.loadAt(this.address(first, yes), type, first.array);
  }

  storeRow(first: Access, value: Value): void {
    this.storeAt(this.address(first, yes), value, first.array);
  }

  /** Whether the lanes, which name different cells, are too far apart for one load. */
  isScattered(access: Access, type: Type): boolean {
    const step = this.elementStep(access, type);
    return step === undefined || step < -1n || step > widestLaneGap;
  }

  private elementStep(access: Access, type: Type): bigint | undefined {
    const steps = laneSteps(access);
    return steps && this.elementsBetween(access.array, steps, type);
  }

  /** The distance between cells whose subscripts differ by `steps`, in elements of `type`, if that is a whole constant. */
  elementsBetween(array: string, steps: readonly bigint[], type: Type): bigint | undefined {
    const bytes = fixedDistance(this.frame.kernel, array, steps);
    const { dataLayout } = this.frame.kernel.module;
    const size = BigInt(dataLayout.sizeOf(type));
    const isDense = BigInt(dataLayout.bitsOf(type)) === 8n * size;
    return bytes !== undefined && isDense && bytes % size === 0n ? bytes / size : undefined;
  }

  storeAt(address: Value, value: Value, array: string): Instruction {
    return this.annotated(this.frame.writer.ir.store(value, address, { alignment: this.alignmentOf(array) }), array);
  }

  /**
   * Where a masked vector begins. With no lane active its row pointer is not loaded, and a masked access to an unmapped
   * page takes hundreds of cycles. So it then lies on the stack.
   */
  private startOf(first: Access, active: Value): Value {
    const { writer, kernel } = this.frame;
    const any = anyLane(writer, active);
    const address = this.address(first, any);
    if (truthOf(any) || layoutOf(kernel, first.array).base.kind !== "rows") return address;
    this.mappedByte ??= writer.ir.alloca(i8, { alignment: 16, name: "idle" });
    return writer.select(any, address, this.mappedByte);
  }

  /** A table of rows is never written, so each of its cells is loaded once. */
  private address(access: Access, active: Value): Value {
    const loadRow: RowLoader = (cell) => {
      const address = addressOf(this.frame, cell, loadRow);
      return this.frame.writer.pure("row", [address, active], () => this.loadAt(address, ptr, cell.array, active));
    };
    return addressOf(this.frame, access, loadRow);
  }

  private addresses(access: Access, active: Value, lanes: number): Value {
    const { writer, kernel } = this.frame;
    const { base } = layoutOf(kernel, access.array);
    const steps = laneSteps(access);
    if (steps === undefined || base.kind === "rows") {
      return assemble(
        writer,
        upTo(lanes).map((index) => this.address(accessInLane(access, index), writer.lane(active, index))),
      );
    }
    const step = writer.splat(distance(this.frame, access.array, steps), lanes);
    return writer.offset(
      this.address(accessInLane(access, 0), yes),
      writer.binary("mul", step, progression(i64, 0n, 1n, lanes)),
    );
  }

  /** In the form of LLVM 19, with the alignment as an argument; later versions upgrade it as they read it. */
  private masked(
    operation: "load" | "store" | "gather" | "scatter",
    vector: Type,
    array: string,
    operands: readonly Value[],
    mask: Value,
    alignment = this.alignmentOf(array),
  ): Instruction {
    const address = operands[operands.length - 1];
    const name = `llvm.masked.${operation}.${intrinsicSuffix(vector)}.${intrinsicSuffix(address.type)}`;
    const loads = operands.length === 1;
    const args = [...operands, integerConstant(i32, alignment), mask, ...(loads ? [zeroOf(vector)] : [])];
    return this.annotated(this.frame.writer.ir.callNamed(name, loads ? vector : voidType, args), array);
  }

  /** Whether a masked access that spans the gaps is a few whole instructions. LLVM takes any other apart, gaps and all. */
  private masksGaps(type: Type, step: bigint): boolean {
    const { target, module } = this.frame.kernel;
    // Only AVX-512 masks bytes and words.
    const masksType = module.dataLayout.bitsOf(type) >= 32 || target.vectorRegisters === 32;
    return target.maskedMemory && masksType && step % 2n === 0n;
  }

  /** The lanes `step` apart, with zeros between them. */
  private spread(value: Value, lanes: number, step: bigint): Value {
    const { writer } = this.frame;
    const [vector, gap] = [writer.splat(value, lanes), Number(step)];
    const picks = upTo(lanes * gap).map((index) => (index % gap === 0 ? index / gap : lanes));
    return writer.shuffle(vector, zeroOf(vector.type), picks);
  }

  private oriented(vector: Value, step: bigint): Value {
    if (step > 0n || vector.type.kind !== "vector") return vector;
    return this.frame.writer.shuffle(vector, undefined, upTo(vector.type.length).reverse());
  }

  private alignmentOf(array: string): number {
    return layoutOf(this.frame.kernel, array).alignment;
  }

  private annotated(access: Instruction, array: string): Instruction {
    const { kernel, accessGroup } = this.frame;
    if (this.scoped) kernel.scopes.annotate(access, array);
    if (accessGroup) access.metadata.set("llvm.access.group", accessGroup);
    return access;
  }

  /** What an inactive point reads instead. */
  private zeros(): Value {
    const { module } = this.frame.kernel;
    const type = arrayType(i8, zeroBytes);
    const options = {
      keyword: "constant",
      initializer: textConstant(type, "zeroinitializer"),
      alignment: zeroBytes,
    } as const;
    return module.globals.get("hedron.zeros") ?? addGlobal(module, "hedron.zeros", type, options);
  }
}

function hasNarrowGaps(step: bigint | undefined): step is bigint {
  return step !== undefined && step > 1n && step <= widestLaneGap;
}
