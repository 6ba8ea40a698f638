import { arrayType, i8, isLocal, type Type, type Value } from "@hedron/ir";
import type { Frame } from "./frame.ts";
import { upTo } from "./lanes.ts";
import { int64 } from "./writer.ts";

const lineBytes = 64;

/** The block of memory through which the caller hands values to the team. */
export class Context {
  /** The first cache lines hold the counters from which the members take their iterations, one to a line. */
  static readonly mostCounters = 8;
  private readonly places = new Map<Value, number>();
  private bytes = Context.mostCounters * lineBytes;

  constructor(private readonly caller: Frame) {}

  /** The caller's value, as seen from a function that got the block's address. */
  pass(value: Value, callee: Frame): Value {
    if (!isLocal(value)) return value;
    const place = this.places.get(value) ?? this.reserve(value.type);
    this.places.set(value, place);
    return callee.writer.ir.load(value.type, Context.field(callee, place), { alignment: 8 });
  }

  /** A member's function gets the block as its first argument. */
  private static field({ writer }: Frame, place: number): Value {
    return writer.offset(writer.ir.fn.parameters[0], int64(place));
  }

  static counter({ writer }: Frame, index: Value): Value {
    return writer.offset(writer.ir.fn.parameters[0], writer.binary("mul", index, int64(lineBytes)));
  }

  /** Allocates and fills the block in the caller. */
  fill(counters: number): Value {
    const { writer } = this.caller;
    const block = writer.ir.alloca(arrayType(i8, this.bytes), { alignment: 64, name: "context" });
    const fields = [...upTo(counters).map((index) => [int64(0), index * lineBytes] as const), ...this.places];
    for (const [value, place] of fields) writer.ir.store(value, writer.offset(block, int64(place)), { alignment: 8 });
    return block;
  }

  private reserve(type: Type): number {
    const place = this.bytes;
    this.bytes += Math.ceil(this.caller.kernel.module.dataLayout.sizeOf(type) / 8) * 8;
    return place;
  }
}
