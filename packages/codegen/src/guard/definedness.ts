/** The guard decides by values that the original may never look at, and which therefore need not be defined. */
import { Attributes, type Block, declareFunction, functionType, i64, ptr, type Value, zeroOf } from "@hedron/ir";
import type { Frame } from "../emit/frame.ts";
import { int64 } from "../emit/writer.ts";

/** The value, or any fixed one in place of `undef` and `poison`: safe to branch on. */
export function defined(frame: Frame, value: Value, fallback: Block): Value {
  const { writer, kernel } = frame;
  if (value.kind === "integer") return value;
  return writer.pure("defined", [value], () =>
    writer.ir.unary("freeze", kernel.target.sanitizer === "memory" ? initialized(frame, value, fallback) : value),
  );
}

/**
 * MemorySanitizer takes a frozen value for initialized, so `freeze` alone would hide the program's own faults. An
 * uninitialized value goes to the original loops instead, which report it if they use it.
 */
function initialized(frame: Frame, value: Value, fallback: Block): Value {
  const { writer, kernel } = frame;
  const slot = writer.ir.alloca(value.type);
  writer.ir.store(value, slot);
  // The sanitizer's runtime for the Linux kernel lacks this function.
  const test = declareFunction(
    kernel.module,
    "__msan_test_shadow",
    functionType(i64, [ptr, i64]),
    Attributes.of("nounwind"),
  );
  test.linkage = "extern_weak";
  writer.when(writer.compare("ne", test, zeroOf(ptr)), () => {
    const bytes = int64(kernel.module.dataLayout.storeSizeOf(value.type));
    const firstUninitialized = writer.ir.call(test, [slot, bytes]);
    writer.require(writer.compare("slt", firstUninitialized, int64(0)), fallback);
  });
  return writer.ir.load(value.type, slot);
}
