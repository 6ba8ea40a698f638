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
import type { Frame } from "./frame.ts";
import { assemble, upTo } from "./lanes.ts";
import { anyLane } from "./masks.ts";
import { concealed } from "./opaque.ts";
import { multiplyAdd } from "./rounding.ts";
import { truthOf, type Writer } from "./writer.ts";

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

export function isLibraryRoot({ callee, type }: Call): boolean {
  return callee === (type.text === "float" ? "sqrtf" : "sqrt") && ["float", "double"].includes(type.text);
}

/** Other calls are made lane by lane. */
export function hasVectorForm(node: Call): boolean {
  return elementwiseName(node) !== undefined || isLibraryRoot(node);
}

/** `activeLanes` is asked for only if the call must not run in the other lanes. */
export function emitCall(frame: Frame, node: Call, operands: readonly Value[], activeLanes: () => Value): Value {
  const { writer } = frame;
  const flags = node.flags as readonly Flag[];
  const shape = operands.find(({ type }) => type.kind === "vector" && node.type.kind !== "vector");
  const name = elementwiseName(node);
  if (name !== undefined) {
    const widen = (operand: Value, index: number): Value =>
      shape && !(flagged.has(name) && index === 1) ? writer.shapedLike(shape, operand) : operand;
    const alike = operands.map(widen);
    return name === "llvm.fmuladd" ? multiplyAdd(frame, alike, flags) : writer.intrinsic(name, alike, flags);
  }
  const callIf = (condition: Value, args: readonly Value[]): Value =>
    writer.choose(
      condition,
      () => scalarCall(writer, node, args),
      () => zeroOf(node.type),
    );
  if (shape?.type.kind !== "vector") {
    const isActive = anyLane(writer, activeLanes());
    // The back end makes an instruction of a root, and may run that ahead of the branch. LLVM must not learn from the
    // branch that the operand's filling is needless.
    const mayRunAhead = isLibraryRoot(node) && truthOf(isActive) === undefined;
    return callIf(mayRunAhead ? concealed(writer, isActive) : isActive, operands);
  }
  if (isLibraryRoot(node)) {
    // The library's root differs from the instruction only in setting errno, which any negative argument does.
    // Idle lanes hold NaN, on which an ordered comparison with zero would raise a flag. LLVM 22 makes that
    // comparison of the test below, unless a fence hides the root.
    const root = writer.intrinsic("llvm.sqrt", operands, flags);
    if (node.effect === "errno") {
      const hidden = writer.intrinsic("llvm.arithmetic.fence", [root]);
      const failing = writer.all([writer.ir.fcmp("uno", hidden, hidden), writer.ir.fcmp("ord", shape, shape)]);
      writer.when(anyLane(writer, failing), () => scalarCall(writer, node, [floatConstant(node.type, -1)]));
    }
    return root;
  }
  const active = activeLanes();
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
