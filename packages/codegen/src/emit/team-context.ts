import { arrayType, i8, i32, integerConstant, isLocal, type Type, type Value } from "@hedron/ir";
import type { Frame } from "./frame.ts";
import { int64 } from "./writer.ts";

/** The block of memory through which the caller hands values to the team. */
export class Context {
  /** The first cache line is left to the counter of dynamic sharing, which all members write. */
  static readonly nextIteration = 0;
  static readonly errno = 8;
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

  /** An outlined function gets it as its last pointer. */
  static address({ writer }: Frame): Value {
    return writer.ir.fn.parameters.filter(({ type }) => type.kind === "pointer").slice(-1)[0];
  }

  static field(frame: Frame, place: number): Value {
    return frame.writer.offset(Context.address(frame), int64(place));
  }

  /** Allocates and fills the block in the caller. */
  fill(): Value {
    const { writer } = this.caller;
    const block = writer.ir.alloca(arrayType(i8, this.bytes), { alignment: 64, name: "context" });
    const fields = [
      [int64(0), Context.nextIteration] as const,
      [integerConstant(i32, 0), Context.errno] as const,
      ...this.places,
    ];
    for (const [value, place] of fields) writer.ir.store(value, writer.offset(block, int64(place)), { alignment: 8 });
    return block;
  }

  private reserve(type: Type): number {
    const place = this.bytes;
    this.bytes += Math.ceil(this.caller.kernel.module.dataLayout.sizeOf(type) / 8) * 8;
    return place;
  }
}
