/**
 * `-hedron-verify`. Behind the guard, a copy of the original loops runs and keeps a journal of its stores. They are
 * undone, the new loops run, and memory, the live-outs and `errno` are compared with what the original left.
 * The journal is the kernel's only one, so callers take turns.
 */
import { Attributes, arrayType, functionType, i1, i8, i64, ptr, type Value, voidType, zeroOf } from "@hedron/ir";
import { nodesOf, type Scop, type Site, type Target } from "@hedron/scop";
import { Decline } from "../decline.ts";
import { layoutOf } from "../emit/addresses.ts";
import { Frame, type Kernel } from "../emit/frame.ts";
import { addOutlined } from "../emit/runtime.ts";
import { int64, no, type Writer, yes } from "../emit/writer.ts";
import { addText, printMessage } from "../guard/messages.ts";
import { Agreement } from "./agreement.ts";
import { Journal, largestCell, mostStores } from "./journal.ts";
import { mayBeUndefined, Original } from "./original.ts";
import { Report, type Wording } from "./report.ts";
import { roundedAsPlain } from "./roundings.ts";
import { NewAccesses, type OriginalStore, originalStores } from "./stores.ts";

export type { Wording };

interface Tools {
  readonly stores: readonly OriginalStore[];
  readonly journal: Journal;
  readonly agreement: Agreement;
  readonly report: Report;
}

export class Verification {
  readonly accesses: NewAccesses;
  private readonly site: Site;
  private readonly original: Original;

  constructor(
    private readonly scop: Scop,
    { hosted }: Target,
    arrays: readonly string[],
    private readonly wording: Wording,
  ) {
    if (!hosted) throw new Decline("-hedron-verify needs the C library, which freestanding code lacks");
    if (!scop.site) throw new Decline("the model has no original loops to be compared with");
    this.site = scop.site;
    this.original = new Original(scop.site);
    this.accesses = new NewAccesses(arrays);
  }

  /** `standIns` are the values that the original loops capture, and `results` the places of the live-outs. */
  emitAround(frame: Frame, standIns: readonly Value[], results: readonly Value[], runNewLoops: () => void): void {
    const { writer, kernel } = frame;
    const { ir } = writer;
    // Inlined, the journal's accesses would break what the host's attributes say of its pointers.
    ir.fn.attributes = Attributes.of("noinline").with(...ir.fn.attributes.list);
    const tools = this.toolsFor(kernel);

    const errno = tools.journal.open(writer);
    const errnoBefore = errno.get();
    const expected = this.runOriginal(frame, standIns, tools);
    const expectedErrno = errno.get();
    tools.journal.exchange(writer);
    errno.set(errnoBefore);

    runNewLoops();
    this.forbidOtherStores(kernel, tools);

    const actualErrno = errno.get();
    compareMemory(frame, tools);
    this.compareLiveOuts(frame, expected, results, tools);
    if (setsErrno(this.scop)) {
      tools.report.difference(frame, writer.compare("ne", expectedErrno, actualErrno), () =>
        printMessage(ir, "errno is %d, but the original loops give %d", actualErrno, expectedErrno),
      );
    }
    tools.journal.close(writer);
  }

  private toolsFor(kernel: Kernel): Tools {
    const { instructions } = this.original;
    const stores = originalStores(this.scop, instructions, kernel.module.dataLayout);
    if (stores.length > mostStores) throw new Decline(`-hedron-verify takes at most ${mostStores} stores in a nest`);
    const agreement = new Agreement(kernel.module, instructions);
    return {
      stores,
      agreement,
      journal: new Journal(kernel),
      report: new Report(kernel, this.wording, agreement.isExact),
    };
  }

  /** In a function of its own, so that LLVM shares no computation between the versions. Gives the live-outs. */
  private runOriginal(
    caller: Frame,
    standIns: readonly Value[],
    { stores, journal, agreement, report }: Tools,
  ): Value[] {
    const { kernel } = caller;
    const slots = this.site.liveOuts.map(({ instruction }) => caller.writer.ir.alloca(instruction.type));
    const types = [...standIns, ...slots].map(({ type }) => type);
    const fn = addOutlined(kernel, "hedron.original", functionType(voidType, types));
    const frame = new Frame(kernel, fn);
    const { writer } = frame;
    const { ir } = writer;
    agreement.reset(writer);
    const liveOuts = this.original.copyTo(ir, fn.parameters, {
      before(original, operands) {
        agreement.observe(writer, original, operands);
        const number = stores.findIndex(({ instruction }) => instruction === original);
        if (number < 0) return;
        const sizeOf = ({ type }: Pick<Value, "type">): number => kernel.module.dataLayout.storeSizeOf(type);
        const [address, length] =
          original.opcode === "store"
            ? [operands[1], int64(sizeOf(operands[0]))]
            : [operands[0], ir.resize(operands[2], i64, "zext")];
        journal.record(writer, address, length, number, sizeOf(stores[number]));
      },
      substitute: (original, copyOf) => roundedAsPlain(frame, original, copyOf),
      onFailedCheck() {
        report.abort(frame, "the new code was entered, but a check in the original loops fails");
        ir.unreachable();
      },
    });
    for (const [index, value] of liveOuts.entries()) ir.store(value, fn.parameters[standIns.length + index]);
    ir.ret();
    caller.writer.ir.call(fn, [...standIns, ...slots]);
    return slots.map((slot, index) => caller.writer.ir.load(liveOuts[index].type, slot));
  }

  /** The comparison sees only the journal's cells, so each store of the new loops first checks that it hits one. */
  private forbidOtherStores(kernel: Kernel, { journal, report }: Tools): void {
    const check = addOutlined(kernel, "hedron.check", functionType(voidType, [ptr, i1, ptr]));
    const frame = new Frame(kernel, check);
    const { writer } = frame;
    const [address, isActive, name] = check.parameters;
    writer.when(isActive, () =>
      writer.when(writer.not(journal.has(writer, address)), () =>
        report.abort(frame, "the new code writes %s at %p, which the original loops leave alone", name, address),
      ),
    );
    writer.ir.ret();
    const names = new Map<string, Value>();
    this.accesses.beforeEachStore((ir, array, cell, isStored) => {
      if (layoutOf(kernel, array).base.kind === "buffer") return;
      const text = names.get(array) ?? addText(ir, this.wording.nameOf(array));
      names.set(array, text);
      ir.call(check, [cell, isStored, text]);
    });
  }

  private compareLiveOuts(frame: Frame, expected: readonly Value[], results: readonly Value[], tools: Tools): void {
    const { writer } = frame;
    for (const [index, { instruction }] of this.site.liveOuts.entries()) {
      const [wanted, found] = [expected[index], writer.ir.load(instruction.type, results[index])];
      const isUnset = mayBeUndefined(instruction) ? isZero(writer, wanted) : no;
      const agrees = writer.any([isUnset, tools.agreement.holds(writer, wanted, found)]);
      tools.report.difference(frame, writer.not(agrees), () => {
        printMessage(writer.ir, "%s, which is used after the nest,", this.wording.variableOf(instruction) ?? "a value");
        tools.report.printValues(writer, wanted, found, instruction);
      });
    }
  }
}

function compareMemory(frame: Frame, { stores, journal, agreement, report }: Tools): void {
  const { writer, kernel } = frame;
  const { ir } = writer;
  const wanted = ir.alloca(arrayType(i8, largestCell), { alignment: largestCell });
  journal.forEachDifference(writer, (cell) => {
    const forItsStore = (action: (store: OriginalStore, expected: () => Value, actual: Value) => void): void => {
      for (const [number, store] of stores.entries()) {
        writer.when(writer.compare("eq", cell.store, int64(number)), () =>
          action(store, () => ir.load(store.type, wanted), ir.load(store.type, cell.address, { alignment: 1 })),
        );
      }
    };
    const differs = writer.cell(yes);
    forItsStore(({ type }, expected, actual) => {
      journal.copySaved(writer, wanted, cell.address, kernel.module.dataLayout.storeSizeOf(type));
      differs.set(writer.not(agreement.holds(writer, expected(), actual)));
    });
    report.difference(frame, differs.get(), () => {
      report.printCell(frame, cell.address);
      forItsStore(({ instruction }, expected, actual) => report.printValues(writer, expected(), actual, instruction));
    });
  });
}

function isZero(writer: Writer, value: Value): Value {
  const zero = zeroOf(value.type);
  return value.type.kind === "float" ? writer.ir.fcmp("oeq", value, zero) : writer.compare("eq", value, zero);
}

function setsErrno({ statements }: Scop): boolean {
  const nodes = nodesOf(...statements.flatMap(({ predicate, value }) => [predicate, value]));
  return nodes.some((node) => node.kind === "call" && node.effect === "errno");
}
