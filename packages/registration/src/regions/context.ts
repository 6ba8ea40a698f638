import type { Runtime } from "@hedron/codegen";
import type { Block, IrFunction, LoopInfo } from "@hedron/ir";
import type { PassContext } from "@hedron/pass-manager";
import type { Target } from "@hedron/scop";
import type { HostFunction, Place } from "../host.ts";
import type { Options } from "../options/table.ts";

/** What the passes know of one function and can do about it, the same in LLVM and in `hedron opt`. */
export interface FunctionContext extends HostFunction, Pick<PassContext, "remark" | "print" | "submit"> {
  readonly fn: IrFunction;
  readonly loops: LoopInfo;
  readonly options: Options;
  readonly target: Target;
  readonly runtime: Runtime;
  /** A stored file describes the function's nests, as `DetectionOptions.basic` gives them. */
  readonly hasBasicModels: boolean;
  /** The region runs only where another's guard has failed. No tuned entry is for it. */
  readonly isBehind?: boolean;
}

/** What `-Rpass=` matches. */
export const remarkPass = "polly";

/** The place that stands for a nest. The copies of loops that flang makes have no line, but their stores do. */
export function placeOfNest(context: FunctionContext, header: Block): Place {
  if (context.locate(header)?.line) return header;
  const instructions = context.loops.loopAt(header)?.blocks.flatMap((block) => block.instructions) ?? [];
  return instructions.find((each) => each.opcode === "store" && context.locate(each)?.line) ?? header;
}

/** `FILE:LINE`; the line is 0 if the IR has no locations. */
export function fileAndLine(context: FunctionContext, place: Place): string {
  const location = context.locate(place);
  return `${location?.file ?? context.fn.parent.sourceFilename ?? context.module.name}:${location?.line ?? 0}`;
}

/** Each distinct warning is given once for a module. */
export function warn({ module, remark }: Pick<FunctionContext, "module" | "remark">, message: string): void {
  if (!module.warnings.has(message)) remark({ kind: "warning", pass: remarkPass, message });
  module.warnings.add(message);
}

/** A note on a nest besides its verdict, for `-Rpass-analysis=polly`. */
export function note(context: FunctionContext, at: Place, name: string, message: string): void {
  context.remark({ kind: "analysis", pass: remarkPass, name, at, message });
}
