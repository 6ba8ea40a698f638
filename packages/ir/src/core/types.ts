/**
 * LLVM's types. Integers, floats, pointers, `void` and `label` are interned, as are vectors and arrays of them, so
 * `===` compares those; `sameType` compares any two.
 */
import { printName } from "./names.ts";

export type FloatFormat = "half" | "bfloat" | "float" | "double" | "x86_fp80" | "fp128" | "ppc_fp128";

interface Spelled {
  /** The type as LLVM prints it. */
  readonly text: string;
}

export interface IntegerType extends Spelled {
  readonly kind: "integer";
  readonly bits: number;
}

export interface FloatType extends Spelled {
  readonly kind: "float";
  readonly format: FloatFormat;
  readonly bits: number;
}

export interface PointerType extends Spelled {
  readonly kind: "pointer";
  readonly addressSpace: number;
}

export interface VectorType extends Spelled {
  readonly kind: "vector";
  readonly element: Type;
  readonly length: number;
  readonly scalable: boolean;
}

export interface ArrayType extends Spelled {
  readonly kind: "array";
  readonly element: Type;
  readonly length: number;
}

export interface StructType extends Spelled {
  readonly kind: "struct";
  /** Absent for a literal struct. */
  readonly name?: string;
  /** Absent for `type opaque`. */
  fields: readonly Type[] | undefined;
  packed: boolean;
}

export interface FunctionType extends Spelled {
  readonly kind: "function";
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly variadic: boolean;
}

/** `void`, `label`, and as `opaque` any type of which only the text is known (`token`, `metadata`, `target(…)`). */
export type SimpleType =
  | (Spelled & { readonly kind: "void" })
  | (Spelled & { readonly kind: "label" })
  | (Spelled & { readonly kind: "opaque" });

export type Type =
  IntegerType | FloatType | PointerType | VectorType | ArrayType | StructType | FunctionType | SimpleType;

function interned<K, T>(table: Map<K, T>, key: K, create: () => T): T {
  let type = table.get(key);
  if (type === undefined) {
    type = create();
    table.set(key, type);
  }
  return type;
}

const integers = new Map<number, IntegerType>();
const floats = new Map<FloatFormat, FloatType>();
const pointers = new Map<number, PointerType>();
const opaques = new Map<string, Type>();
const sequences = new WeakMap<Type, Map<string, VectorType | ArrayType>>();

export const floatBits: Readonly<Record<FloatFormat, number>> = {
  half: 16,
  bfloat: 16,
  float: 32,
  double: 64,
  x86_fp80: 80,
  fp128: 128,
  ppc_fp128: 128,
};

export function integerType(bits: number): IntegerType {
  return interned(integers, bits, () => ({ kind: "integer", bits, text: `i${bits}` }));
}

export function floatType(format: FloatFormat): FloatType {
  return interned(floats, format, () => ({ kind: "float", format, bits: floatBits[format], text: format }));
}

export function pointerType(addressSpace = 0): PointerType {
  const text = addressSpace === 0 ? "ptr" : `ptr addrspace(${addressSpace})`;
  return interned(pointers, addressSpace, () => ({ kind: "pointer", addressSpace, text }));
}

export function opaqueType(text: string): Type {
  return interned(opaques, text, () => ({ kind: "opaque", text }));
}

function internSequence<T extends VectorType | ArrayType>(type: T): T {
  const table = sequences.get(type.element) ?? new Map();
  sequences.set(type.element, table);
  return interned(table, type.text, () => type);
}

export function vectorType(element: Type, length: number, scalable = false): VectorType {
  const text = `<${scalable ? "vscale x " : ""}${length} x ${element.text}>`;
  return internSequence({ kind: "vector", element, length, scalable, text });
}

export function arrayType(element: Type, length: number): ArrayType {
  return internSequence({ kind: "array", element, length, text: `[${length} x ${element.text}]` });
}

export function printStructBody(fields: readonly Type[], packed: boolean): string {
  const body = fields.length === 0 ? "{}" : `{ ${fields.map(printType).join(", ")} }`;
  return packed ? `<${body}>` : body;
}

export function structType(fields: readonly Type[], packed = false): StructType {
  return { kind: "struct", fields, packed, text: printStructBody(fields, packed) };
}

/** A named struct, opaque until its `fields` are set. */
export function namedStructType(name: string): StructType {
  return { kind: "struct", name, fields: undefined, packed: false, text: `%${printName(name)}` };
}

export function functionType(result: Type, parameters: readonly Type[], variadic = false): FunctionType {
  const list = [...parameters.map(printType), ...(variadic ? ["..."] : [])].join(", ");
  return { kind: "function", result, parameters, variadic, text: `${result.text} (${list})` };
}

export const voidType: Type = { kind: "void", text: "void" };
export const labelType: Type = { kind: "label", text: "label" };
export const metadataType = opaqueType("metadata");
/** The type of an opaque instruction's result until a use spells it. */
export const unknownType = opaqueType("<unknown>");
export const i1 = integerType(1);
export const i8 = integerType(8);
export const i16 = integerType(16);
export const i32 = integerType(32);
export const i64 = integerType(64);
export const i128 = integerType(128);
export const f32 = floatType("float");
export const f64 = floatType("double");
export const ptr = pointerType();

export function printType(type: Type): string {
  return type.text;
}

export function sameType(a: Type, b: Type): boolean {
  return a === b || a.text === b.text;
}

/** The element of a vector; any other type is its own scalar. */
export function scalarType(type: Type): Type {
  return type.kind === "vector" ? type.element : type;
}

/** `scalar`, or a vector of it if `shape` is a vector. */
export function withShapeOf(shape: Type, scalar: Type): Type {
  return shape.kind === "vector" ? vectorType(scalar, shape.length, shape.scalable) : scalar;
}

/** The type's part in the name of an overloaded intrinsic: `v4f64` in `llvm.fmuladd.v4f64`. */
export function intrinsicSuffix(type: Type): string {
  if (type.kind === "vector") return `${type.scalable ? "nx" : ""}v${type.length}${intrinsicSuffix(type.element)}`;
  if (type.kind === "pointer") return `p${type.addressSpace}`;
  if (type.kind !== "float") return type.text;
  if (type.format === "bfloat") return "bf16";
  return type.format === "ppc_fp128" ? "ppcf128" : `f${type.bits}`;
}
