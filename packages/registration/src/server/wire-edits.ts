/** Restates edits, which name the function's values by object, in the bridge's numbers. */
import type { LoopProbe } from "@hedron/codegen";
import {
  type Block,
  createModule,
  definedFunctions,
  type Edit,
  type IrFunction,
  inheritAttributes,
  instructionsOf,
  isLocal,
  type Local,
  loopPropertyName,
  type Module,
  printModule,
  printValue,
  type Value,
} from "@hedron/ir";
import { markContents } from "./contents.ts";
import type { WireArgument, WireDefinitions, WireEdit } from "./protocol.ts";

export class Numbering {
  readonly locals: readonly Local[];
  private readonly numbers: ReadonlyMap<Local, number>;

  constructor(readonly fn: IrFunction) {
    this.locals = [...fn.parameters, ...fn.blocks.flatMap((block): Local[] => [block, ...block.instructions])];
    this.numbers = new Map(this.locals.map((local, index) => [local, index]));
  }

  readonly of = (local: Local): number => {
    const number = this.numbers.get(local);
    if (number === undefined) throw new Error(`${printValue(local)} is not in the function that LLVM sent`);
    return number;
  };
}

export function toWire(edit: Edit, numbering: Numbering): WireEdit {
  const { of } = numbering;
  switch (edit.kind) {
    case "replace-region": {
      const { start, end } = edit;
      return {
        kind: edit.kind,
        ...(start.kind === "before"
          ? { startBefore: of(start.instruction) }
          : { startFrom: of(start.from), startTo: of(start.to) }),
        ...(end.kind === "before" ? { endBefore: of(end.instruction) } : { endTo: of(end.to) }),
        ...definitions(edit.kernel, numbering),
        blocks: edit.blocks.map((block: Block) => of(block)),
        entry: edit.entry,
        epilogue: edit.epilogue,
        arguments: edit.arguments.map((value) => argument(value, numbering)),
        liveOuts: edit.liveOuts.map(of),
        libraries: edit.libraries,
        addsCalls: edit.addsCalls,
        fusedProducts: (edit.fusedProducts ?? []).map(of),
        roundedProducts: (edit.roundedProducts ?? []).map(of),
      };
    }
    case "set-loop-metadata": {
      const holder = createModule();
      holder.namedMetadata.set(
        "properties",
        edit.properties.filter((property) => property.kind === "node"),
      );
      return {
        kind: edit.kind,
        header: of(edit.header),
        module: printModule(holder),
        remove: [...(edit.remove ?? []), ...edit.properties.flatMap((property) => loopPropertyName(property) ?? [])],
        parallelAccesses: edit.parallelAccesses?.map(of),
      };
    }
    case "split-block":
      return { kind: edit.kind, before: of(edit.before), name: edit.name ?? "" };
    case "add-definitions":
      return { kind: edit.kind, ...definitions(edit.module, numbering) };
  }
}

export function probeToWire(header: Block, probe: LoopProbe, numbering: Numbering): WireEdit {
  return {
    kind: "probe-loop",
    header: numbering.of(header),
    ...definitions(probe.module, numbering),
    arguments: probe.arguments.map((value) => argument(value, numbering)),
    libraries: probe.libraries,
  };
}

function argument(value: Value, numbering: Numbering): WireArgument {
  if (isLocal(value)) return numbering.of(value);
  if (value.kind === "global" || value.kind === "function") return { global: value.name };
  return `${value.type.text} ${printValue(value)}`;
}

function definitions(module: Module, numbering: Numbering): WireDefinitions {
  inheritAttributes(module, numbering.fn);
  markContents(module);
  const origins = definedFunctions(module).map((fn) => [
    fn.name,
    instructionsOf(fn).map(({ origin }) => (origin ? numbering.of(origin) : null)),
  ]);
  return { module: printModule(module), origins: Object.fromEntries(origins) };
}
