/** Calls in the body of a statement. */
import {
  Attributes,
  callArgumentAttributes,
  declareFunction,
  type Flag,
  flagSet,
  floatConstant,
  functionType,
  intrinsicSuffix,
  type Value,
  zeroOf,
} from "@hedron/ir";
import type { Call } from "@hedron/scop";
import { assemble, upTo } from "./lanes.ts";
import { anyLane } from "./masks.ts";
import { no, truthOf, type Writer } from "./writer.ts";

/** Intrinsics whose vector form gives, in each lane, the bits of the scalar form, and that cannot fault. */
const elementwise = new Set(
  `fmuladd fma sqrt fabs copysign minnum maxnum minimum maximum floor ceil trunc rint nearbyint round roundeven
   smin smax umin umax abs ctpop ctlz cttz bswap bitreverse fshl fshr sadd.sat uadd.sat ssub.sat usub.sat`
    .split(/\s+/)
    .map((name) => `llvm.${name}`),
);

/** Their last argument is a flag, which stays a scalar. */
const flagged = new Set(["llvm.abs", "llvm.ctlz", "llvm.cttz"]);

/** The name without its type, if the call is to an elementwise intrinsic. */
export function elementwiseName({ callee, type }: Call): string | undefined {
  const name = callee.slice(0, callee.lastIndexOf("."));
  return elementwise.has(name) && callee === `${name}.${intrinsicSuffix(type)}` ? name : undefined;
}

/** `activeLanes` is asked for only if the call must not run in the other lanes. */
export function emitCall(writer: Writer, node: Call, operands: readonly Value[], activeLanes: () => Value): Value {
  const flags = node.flags as readonly Flag[];
  const shape = operands.find(({ type }) => type.kind === "vector" && node.type.kind !== "vector");
  const name = elementwiseName(node);
  if (name !== undefined) {
    const widen = (operand: Value, index: number): Value =>
      shape && !(flagged.has(name) && index === 1) ? writer.shapedLike(shape, operand) : operand;
    return writer.intrinsic(name, operands.map(widen), flags);
  }
  const callIf = (condition: Value, args: readonly Value[]): Value =>
    writer.choose(
      condition,
      () => scalarCall(writer, node, args),
      () => zeroOf(node.type),
    );
  const active = activeLanes();
  if (shape?.type.kind !== "vector") return callIf(anyLane(writer, active), operands);
  if (node.callee === (node.type.text === "float" ? "sqrtf" : "sqrt") && ["float", "double"].includes(node.type.text)) {
    // The library's root differs from the instruction only in setting errno, which any negative argument does.
    const negative = writer.ir.fcmp("olt", shape, zeroOf(shape.type));
    const failing = truthOf(active) ? negative : writer.select(active, negative, writer.shapedLike(shape, no));
    if (node.effect === "errno")
      writer.when(anyLane(writer, failing), () => scalarCall(writer, node, [floatConstant(node.type, -1)]));
    return writer.intrinsic("llvm.sqrt", operands, flags);
  }
  const inLane = (index: number): Value =>
    callIf(
      writer.lane(active, index),
      operands.map((operand) => writer.lane(operand, index)),
    );
  return assemble(writer, upTo(shape.type.length).map(inLane));
}

function scalarCall(writer: Writer, { callee, type, flags, effect, origin }: Call, args: readonly Value[]): Value {
  const create = (): Value => {
    const signature = functionType(
      type,
      args.map((argument) => argument.type),
    );
    const call = writer.ir.call(declareFunction(writer.ir.module, callee, signature), args);
    call.flags = flagSet(flags as readonly Flag[]);
    call.attributes = Attributes.of("nounwind", "willreturn", ...(effect === "none" ? ["memory(none)"] : []));
    if (origin?.opcode === "call" && origin.argumentAttributes.length === args.length) {
      call.convention = origin.convention;
      call.argumentAttributes = args.map((_, index) => {
        const original = callArgumentAttributes(origin, index);
        return Attributes.of(...["signext", "zeroext", "inreg"].filter((name) => original.has(name)));
      });
    }
    return call;
  };
  return effect === "none" ? writer.pure(`${callee} ${flags}`, args, create) : create();
}
