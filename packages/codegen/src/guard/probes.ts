/** The calls by which a program tells `hedron profile` where it is, and at which sizes. See `runtime/profile.c`. */
import {
  addFunction,
  addGlobal,
  arrayType,
  type Builder,
  createModule,
  functionType,
  type IrFunction,
  i64,
  type Module,
  printValue,
  ptr,
  structType,
  textConstant,
  type Value,
  voidType,
} from "@hedron/ir";
import { callRuntime, inlined } from "../emit/runtime.ts";
import { int64, Writer } from "../emit/writer.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { addText } from "./messages.ts";

/** What a value that the program notes stands for. */
export type Label =
  | { readonly kind: "parameter"; readonly name: string }
  /** The bytes from the first array's base to the second's. */
  | { readonly kind: "distance"; readonly arrays: readonly [string, string] }
  /** What a call copies to a device, or back. */
  | { readonly kind: "bytes"; readonly isSent: boolean }
  | { readonly kind: "trips" };

export interface Noted {
  readonly label: Label;
  readonly value: Value;
  readonly signed?: boolean;
}

/** A nest as a whole, or what became of some of its calls: a new version ran, the original loops were chosen, or a test failed. */
export type Station =
  | { readonly kind: "nest" }
  | { readonly kind: "version"; readonly name: string }
  | { readonly kind: "original" | "guard"; readonly fate: string };

export interface Profiling {
  /** The file that the program maps. */
  readonly path: string;
  /** A number of 63 bits, and not 0, by which the profile will know the station. */
  keyOf(station: Station, labels: readonly Label[]): bigint;
}

/** These are `profile.c`'s. */
const [mostValues, wantsValues] = [15, 1n << 32n];

export class Probes {
  private path: Value | undefined;

  constructor(private readonly profiling: Profiling) {}

  /** Time goes to the station from here on. Gives its site, and what `leave` takes to undo that. */
  enter(ir: Builder, station: Station, all: readonly Noted[]): { site: Value; before: Value } {
    const noted = all.slice(0, mostValues);
    const site = this.addSite(ir, station, noted);
    const before = callRuntime({ writer: { ir } }, "profile_enter", i64, [site]);
    const [noting, onward] = [ir.addBlock("note"), ir.addBlock("noted")];
    ir.condBr(ir.icmp("uge", before, int64(wantsValues)), noting, onward);
    ir.positionAtEnd(noting);
    const values = ir.alloca(arrayType(i64, Math.max(1, noted.length)), { alignment: 8 });
    for (const [at, { value, signed = true }] of noted.entries())
      ir.store(ir.resize(value, i64, signed ? "sext" : "zext"), ir.offset(values, 8 * at));
    callRuntime({ writer: { ir } }, "profile_note", voidType, [site, values, int64(noted.length)]);
    ir.br(onward);
    ir.positionAtEnd(onward);
    return { site, before };
  }

  private addSite(ir: Builder, station: Station, noted: readonly Noted[]): Value {
    this.path ??= addText(ir, this.profiling.path);
    const key = this.profiling.keyOf(
      station,
      noted.map(({ label }) => label),
    );
    const type = structType([i64, ptr, ptr, i64]);
    const initializer = textConstant(type, `{ i64 ${key}, ptr ${printValue(this.path)}, ptr null, i64 0 }`);
    return addGlobal(ir.module, `hedron.site.${ir.module.globals.size}`, type, { initializer, alignment: 8 });
  }
}

export function leave(ir: Builder, before: Value): void {
  callRuntime({ writer: { ir } }, "profile_leave", voidType, [before]);
}

/**
 * What the host puts around a loop that stays as it is. It calls `hedron.enter` with the arguments and the trip counts
 * of `countedLoops` loops, and `hedron.leave` with the result.
 */
export interface LoopProbe {
  readonly module: Module;
  readonly arguments: readonly Value[];
  readonly libraries: readonly string[];
}

/** The bridge's `probes.h` has the same number. */
const countedLoops = 4;

export function loopProbe(
  parent: IrFunction,
  sizes: readonly Noted[],
  runtime: Runtime,
  profiling: Profiling,
): LoopProbe {
  const module = createModule(parent.parent);
  const types = [...sizes.map(({ value }) => value.type), ...Array(countedLoops).fill(i64)];
  const enter = addFunction(module, "hedron.enter", functionType(i64, types), inlined);
  const entering = startOf(enter);
  const noted = enter.parameters.map((value, at): Noted => ({ ...(sizes[at] ?? { label: { kind: "trips" } }), value }));
  entering.ret(new Probes(profiling).enter(entering, { kind: "nest" }, noted).before);
  const leaving = startOf(addFunction(module, "hedron.leave", functionType(voidType, [i64]), inlined));
  leave(leaving, leaving.fn.parameters[0]);
  leaving.ret();
  return { module, arguments: sizes.map(({ value }) => value), libraries: runtime.bind(module, parent) };
}

function startOf(fn: IrFunction): Builder {
  return new Writer(fn).ir;
}
