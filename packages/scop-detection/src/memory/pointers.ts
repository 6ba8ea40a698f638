import type { DataLayout, Instruction, Type, Value } from "@hedron/ir";

/** pointer + bytes + Σ index·scale, where each index is read as signed. */
export interface AddressStep {
  readonly pointer: Value;
  readonly bytes: bigint;
  readonly indices: readonly { readonly index: Value; readonly scale: bigint }[];
}

/** What a `getelementptr` adds to its base. */
export function addressStep(value: Value, layout: DataLayout): AddressStep | undefined {
  if (value.kind !== "constant-gep" && (value.kind !== "instruction" || value.opcode !== "getelementptr")) {
    return undefined;
  }
  const [pointer, ...operands] = value.operands;
  let type = value.sourceType;
  if (!layout.isSized(type)) return undefined;
  let bytes = 0n;
  const indices: { index: Value; scale: bigint }[] = [];
  for (const [position, index] of operands.entries()) {
    if (position > 0 && type.kind === "struct" && type.fields && index.kind === "integer") {
      bytes += BigInt(layout.offsetOf(type, Number(index.value)));
      type = type.fields[Number(index.value)];
      continue;
    }
    if (position > 0 && (type.kind === "array" || type.kind === "vector")) type = type.element;
    const scale = BigInt(layout.sizeOf(type));
    if (index.kind === "integer") bytes += index.value * scale;
    else indices.push({ index, scale });
  }
  return { pointer, bytes, indices };
}

/** The sizes in bytes of the array types through which a load or store is addressed. */
export function declaredRowsOf(access: Instruction, layout: DataLayout): bigint[] {
  const rows: bigint[] = [];
  let address = access.opcode === "store" ? access.operands[1] : access.operands[0];
  while (address?.kind === "instruction" && address.opcode === "getelementptr") {
    for (let type = address.sourceType; type.kind === "array"; type = type.element)
      rows.push(BigInt(layout.sizeOf(type)));
    [address] = address.operands;
  }
  return rows;
}

export interface Cell {
  readonly pointer: Value;
  readonly bytes: bigint;
}

/** The same, through all constant offsets in the function. */
export function cellAt(address: Value, layout: DataLayout): Cell {
  const step = addressStep(address, layout);
  if (!step || step.indices.length > 0) return { pointer: address, bytes: 0n };
  const { pointer, bytes } = cellAt(step.pointer, layout);
  return { pointer, bytes: bytes + step.bytes };
}

/** The pointer that the address is derived from by offsets alone. */
export function underlyingPointer(address: Value, layout: DataLayout): Value {
  const step = addressStep(address, layout);
  return step ? underlyingPointer(step.pointer, layout) : address;
}

/** The number of bytes, from the pointer on, that can be read anywhere in the function. */
export function readableBytes(pointer: Value, layout: DataLayout): bigint {
  if (pointer.kind === "argument") return BigInt(pointer.attributes.get("dereferenceable") ?? 0);
  return sizeOf(variableTypeOf(pointer), layout) ?? 0n;
}

/** The size of the variable that starts at the pointer. One with a flexible array member is larger than its type. */
export function objectBytes(pointer: Value, layout: DataLayout): bigint | undefined {
  const type = variableTypeOf(pointer);
  return type && !hasOpenArray(type) ? sizeOf(type, layout) : undefined;
}

function variableTypeOf(pointer: Value): Type | undefined {
  const isFixedSlot = pointer.kind === "instruction" && pointer.opcode === "alloca" && pointer.operands.length === 0;
  const isVariable =
    pointer.kind === "global" && ["global", "constant"].includes(pointer.keyword) && !pointer.linkage.includes("weak");
  return isFixedSlot ? pointer.allocatedType : isVariable ? pointer.valueType : undefined;
}

function sizeOf(type: Type | undefined, layout: DataLayout): bigint | undefined {
  return type && layout.isSized(type) && layout.sizeOf(type) > 0 ? BigInt(layout.sizeOf(type)) : undefined;
}

function hasOpenArray(type: Type): boolean {
  if (type.kind === "array") return type.length === 0 || hasOpenArray(type.element);
  return type.kind === "struct" && (type.fields ?? []).some(hasOpenArray);
}
