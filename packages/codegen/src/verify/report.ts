/** The message about a difference, which the program prints on stderr. */
import { addGlobal, type Instruction, i1, i64, type Value, voidType } from "@hedron/ir";
import { Affine } from "@hedron/polyhedra";
import { arrayNamed, knownBehindGuard } from "@hedron/scop";
import { addressOf, plainRowLoader } from "../emit/addresses.ts";
import type { Frame, Kernel } from "../emit/frame.ts";
import { callRuntime } from "../emit/runtime.ts";
import { int64, no, type Writer, yes } from "../emit/writer.ts";
import { extentOf, forEachPoint } from "../guard/extents.ts";
import { boxesOf, usesOf } from "../guard/footprint.ts";
import { printMessage } from "../guard/messages.ts";
import { asDouble } from "./agreement.ts";

/** The user's words for a region. Places are `FILE:LINE`. */
export interface Wording {
  readonly nest: string;
  nameOf(array: string): string;
  variableOf(value: Instruction): string | undefined;
  placeOf(instruction: Instruction): string;
}

export class Report {
  private readonly hasReported: Value;

  /** Unless the comparison `isExact`, the program goes on, and a region reports only once. */
  constructor(
    { module }: Kernel,
    private readonly wording: Wording,
    private readonly isExact: boolean,
  ) {
    this.hasReported =
      module.globals.get("hedron.reported") ?? addGlobal(module, "hedron.reported", i1, { initializer: no });
  }

  /** A fault that no rounding explains. */
  abort(frame: Frame, format: string, ...operands: readonly (Value | string)[]): void {
    printMessage(frame.writer.ir, `hedron: %s: wrong result: ${format}\n`, this.wording.nest, ...operands);
    callRuntime(frame, "report_abort", voidType, []);
  }

  /** Reports, if it `differs`, a sentence that `describe` prints. */
  difference(frame: Frame, differs: Value, describe: () => void): void {
    const { writer } = frame;
    const { ir } = writer;
    writer.when(writer.all([differs, writer.not(ir.load(i1, this.hasReported))]), () => {
      printMessage(ir, "hedron: %s: %s result: ", this.wording.nest, this.isExact ? "wrong" : "suspect");
      describe();
      const advice = "; fast-math may explain it, so compare under -fno-fast-math";
      printMessage(ir, "%s\n", this.isExact ? "" : advice);
      ir.store(yes, this.hasReported);
      if (this.isExact) callRuntime(frame, "report_abort", voidType, []);
    });
  }

  /** `source` gave the original's value. */
  printValues(writer: Writer, expected: Value, actual: Value, source: Instruction): void {
    const { type } = expected;
    const format =
      type.kind === "float" ? (type.format === "float" ? "%.9g" : "%.17g") : type.kind === "pointer" ? "%p" : "%lld";
    const passed = (value: Value): Value => {
      if (type.kind === "integer") return writer.ir.resize(value, i64, type.bits === 1 ? "zext" : "sext");
      return type.kind === "float" ? asDouble(writer, value) : value;
    };
    const sentence = ` is ${format}, but the original loops give ${format} at %s`;
    printMessage(writer.ir, sentence, passed(actual), passed(expected), this.wording.placeOf(source));
  }

  /** Finds the array and the subscripts of an address by trying the cells that the model writes. */
  printCell(frame: Frame, address: Value): void {
    const { writer, kernel } = frame;
    const { scop } = kernel;
    const isFound = writer.cell(no);
    for (const array of new Set([...scop.statements, ...(scop.idleWrites ?? [])].map(({ write }) => write.array))) {
      const { storage, cellBytes } = arrayNamed(scop, array);
      if (storage.kind !== "memory") continue;
      forEachCell(frame, array, (cell, subscripts) => {
        const [from, to] = [cell, address].map((each) => writer.cast("ptrtoint", each, i64));
        const isInCell = writer.compare("ult", writer.binary("sub", to, from), int64(cellBytes));
        writer.when(writer.all([isInCell, writer.not(isFound.get())]), () => {
          printMessage(writer.ir, `%s${"[%lld]".repeat(subscripts.length)}`, this.wording.nameOf(array), ...subscripts);
          // The model keeps a subscript that never changes, or a member of a structure, in the offset.
          const offset = frame.integers.wrapped(frame.integers.formula(storage.offset));
          writer.when(writer.compare("ne", offset, int64(0)), () =>
            printMessage(writer.ir, " at byte offset %lld", offset),
          );
          isFound.set(yes);
        });
      });
    }
    writer.when(writer.not(isFound.get()), () => printMessage(writer.ir, "the cell at %p", address));
  }
}

/** Visits a box around the cells that the region uses. */
function forEachCell(frame: Frame, array: string, visit: (address: Value, subscripts: readonly Value[]) => void): void {
  const { scop } = frame.kernel;
  const boxes = boxesOf(usesOf(scop, array), knownBehindGuard(scop), "loose");
  const extent = extentOf(frame, boxes, arrayNamed(scop, array).rank);
  const names = extent.sides.map((_, d) => `#cell${d}`);
  forEachPoint(frame, extent, names, (subscripts) =>
    visit(addressOf(frame, { array, subscripts: names.map(Affine.variable) }, plainRowLoader(frame)), subscripts),
  );
}
