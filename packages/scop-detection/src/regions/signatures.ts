import { type Call, callArguments, calleeName, type Invoke, type Type } from "@hedron/ir";

/** The model's calls take and give numbers, and carry no calling convention and no extension attributes. */
export function hasPlainSignature(call: Call | Invoke): boolean {
  const isIntrinsic = calleeName(call)?.startsWith("llvm.") ?? false;
  const isPlain = (type: Type): boolean =>
    type.kind === "float" || (type.kind === "integer" && (type.bits >= 32 || isIntrinsic));
  const types = [call.type, ...callArguments(call).map(({ type }) => type)];
  return types.every(isPlain) && call.convention === "" && !call.functionType.variadic && call.bundles.length === 0;
}
