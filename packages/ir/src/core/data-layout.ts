import type { StructType, Type } from "./types.ts";

interface StructLayout {
  readonly offsets: readonly number[];
  readonly size: number;
  readonly alignment: number;
}

function roundUp(size: number, alignment: number): number {
  return Math.ceil(size / alignment) * alignment;
}

function naturalAlignment(bits: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(1, bits / 8)));
}

/** Sizes and alignments, in bytes, from a `target datalayout` string. */
export class DataLayout {
  readonly bigEndian: boolean = false;
  /** ABI alignments by specifier (`i64`, `f80`, `v128`, `p0`, `a`), starting from LLVM's defaults. */
  private readonly alignments = new Map(Object.entries({ i1: 1, i8: 1, i16: 2, i32: 4, i64: 4, p0: 8, a: 1 }));
  private readonly pointerWidths = new Map([[0, 64]]);
  private readonly structs = new WeakMap<StructType, StructLayout>();
  private readonly sizes = new WeakMap<Type, number>();

  constructor(readonly text: string) {
    for (const specification of text.split("-")) {
      const [head, first, second] = specification.split(":");
      if (head === "E") this.bigEndian = true;
      else if (/^p\d*$/.test(head)) {
        const addressSpace = Number(head.slice(1));
        this.pointerWidths.set(addressSpace, Number(first));
        this.alignments.set(`p${addressSpace}`, Number(second) / 8);
      } else if (/^(?:[ifv]\d+|a)$/.test(head)) this.alignments.set(head, Math.max(1, Number(first) / 8));
    }
  }

  pointerBits(addressSpace = 0): number {
    return this.pointerWidths.get(addressSpace) ?? this.pointerBits();
  }

  /** Whether the type has a size known at compile time. The methods below throw for one that has not. */
  isSized(type: Type): boolean {
    if (type.kind === "vector") return !type.scalable;
    if (type.kind === "array") return this.isSized(type.element);
    if (type.kind === "struct") return type.fields?.every((field) => this.isSized(field)) ?? false;
    return type.kind === "integer" || type.kind === "float" || type.kind === "pointer";
  }

  /** The distance between neighbours in an array, padding included: 16 for `x86_fp80`. */
  sizeOf(type: Type): number {
    const size = this.sizes.get(type) ?? roundUp(this.storeSizeOf(type), this.alignOf(type));
    this.sizes.set(type, size);
    return size;
  }

  /** The bytes that a store writes: 10 for `x86_fp80`. */
  storeSizeOf(type: Type): number {
    return Math.ceil(this.bitsOf(type) / 8);
  }

  bitsOf(type: Type): number {
    if (type.kind === "integer" || type.kind === "float") return type.bits;
    if (type.kind === "pointer") return this.pointerBits(type.addressSpace);
    if (type.kind === "vector" && !type.scalable) return type.length * this.bitsOf(type.element);
    if (type.kind === "array") return type.length * this.sizeOf(type.element) * 8;
    if (type.kind === "struct") return this.layOut(type).size * 8;
    throw new Error(`type ${type.text} has no size`);
  }

  alignOf(type: Type): number {
    if (type.kind === "integer") return this.integerAlignment(type.bits);
    if (type.kind === "pointer") return this.alignments.get(`p${type.addressSpace}`) ?? this.alignments.get("p0") ?? 8;
    if (type.kind === "array") return this.alignOf(type.element);
    if (type.kind === "struct") {
      return type.packed ? 1 : Math.max(this.layOut(type).alignment, this.alignments.get("a") ?? 1);
    }
    const bits = this.bitsOf(type);
    return this.alignments.get(`${type.kind === "float" ? "f" : "v"}${bits}`) ?? naturalAlignment(bits);
  }

  offsetOf(type: StructType, field: number): number {
    return this.layOut(type).offsets[field];
  }

  /** That of the narrowest listed integer that is wide enough, or else of the widest. */
  private integerAlignment(bits: number): number {
    const widths = [...this.alignments.keys()].filter((key) => key[0] === "i").map((key) => Number(key.slice(1)));
    const wideEnough = widths.filter((width) => width >= bits);
    return this.alignments.get(`i${wideEnough.length > 0 ? Math.min(...wideEnough) : Math.max(...widths)}`) ?? 1;
  }

  private layOut(type: StructType): StructLayout {
    const known = this.structs.get(type);
    if (known) return known;
    if (!type.fields) throw new Error(`type ${type.text} has no size`);
    const offsets: number[] = [];
    let end = 0;
    let alignment = 1;
    for (const field of type.fields) {
      const fieldAlignment = type.packed ? 1 : this.alignOf(field);
      const offset = roundUp(end, fieldAlignment);
      offsets.push(offset);
      end = offset + this.sizeOf(field);
      alignment = Math.max(alignment, fieldAlignment);
    }
    const layout = { offsets, size: roundUp(end, alignment), alignment };
    this.structs.set(type, layout);
    return layout;
  }
}
