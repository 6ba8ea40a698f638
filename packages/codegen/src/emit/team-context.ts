import { arrayType, i8, isLocal, type Type, type Value } from "@hedron/ir";
import type { Frame } from "./frame.ts";
import { int64 } from "./writer.ts";

/** The block of memory through which the caller hands values to the team. */
export class Context {
  /** The first cache line is left to the counter of dynamic sharing, which all members write. */
  static readonly nextIteration = 0;
  private readonly places = new Map<Value, number>();
  private bytes = 64;

  constructor(private readonly caller: Frame) {}

  /** The caller's value, as seen from a function that got the block's address. */
  pass(value: Value, callee: Frame): Value {
    if (!isLocal(value)) return value;
    const place = this.places.get(value) ?? this.reserve(value.type);
    this.places.set(value, place);
    return callee.writer.ir.load(value.type, Context.field(callee, place), { alignment: 8 });
  }

  /** A member's function gets the block as its first argument. */
  static field({ writer }: Frame, place: number): Value {
    return writer.offset(writer.ir.fn.parameters[0], int64(place));
  }

  /** Allocates and fills the block in the caller. */
  fill(): Value {
    const { writer } = this.caller;
    const block = writer.ir.alloca(arrayType(i8, this.bytes), { alignment: 64, name: "context" });
    const fields = [[int64(0), Context.nextIteration] as const, ...this.places];
    for (const [value, place] of fields) writer.ir.store(value, writer.offset(block, int64(place)), { alignment: 8 });
    return block;
  }

  private reserve(type: Type): number {
    const place = this.bytes;
    this.bytes += Math.ceil(this.caller.kernel.module.dataLayout.sizeOf(type) / 8) * 8;
    return place;
  }
}
