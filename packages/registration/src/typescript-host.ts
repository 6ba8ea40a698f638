/** `hedron opt` as a host: it answers from the IR that it holds. */
import {
  asNode,
  callSitesOf,
  type Edit,
  type IrFunction,
  instructionLocation,
  instructionsOf,
  type Module,
  metadataField,
  printModule,
  quote,
  terminatorOf,
  unquote,
  type Value,
  verify,
} from "@hedron/ir";
import { canonicalizationPipeline, functionLevel, messageOf } from "@hedron/pass-manager";
import { type Demangler, type Host, ModuleState } from "./host.ts";

const moduleStates = new WeakMap<Module, ModuleState>();

export const typeScriptHost = (demangle: Demangler): Omit<Host, "runtime"> => ({
  describe(fn, loopAt) {
    const module = moduleStates.get(fn.parent) ?? new ModuleState(fn.parent.sourceFilename ?? "module");
    moduleStates.set(fn.parent, module);
    return {
      module,
      annotations: annotationsOf(fn),
      promising: true,
      locate: (place) =>
        place.kind === "instruction"
          ? instructionLocation(place)
          : (loopAt(place)?.location() ?? instructionLocation(terminatorOf(place))),
      callSites: callSitesOf,
      variableName: (value) => variableIn(fn, value),
      demangle,
      objectionTo,
      text: () => printModule(fn.parent),
    };
  },
  canonicalization: (builder) => builder.build(functionLevel, canonicalizationPipeline),
});

function variableIn(fn: IrFunction, value: Value): string | undefined {
  const records = instructionsOf(fn).flatMap(({ debugRecords }) => debugRecords ?? []);
  const record = records.find(({ operands: [held] }) => held?.kind === "value" && held.value === value);
  const variable = asNode(record?.operands[1]);
  const name = variable && metadataField(variable, "name");
  return name?.kind === "text" ? unquote(name.text) : undefined;
}

function objectionTo(edits: readonly Edit[]): string | undefined {
  try {
    for (const edit of edits) if (edit.kind === "replace-region") verify(edit.kernel);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** `llvm.global.annotations` is an array of `{ ptr @function, ptr @string, … }`. */
function annotationsOf({ name, parent }: IrFunction): string[] {
  const textOf = (global: string): string => {
    const initializer = parent.globals.get(global)?.initializer;
    return initializer?.kind === "constant" ? initializer.text : "";
  };
  const entries = textOf("llvm.global.annotations").matchAll(/\{ ptr @("[^"]*"|[^,]+), ptr @([^,]+),/g);
  return [...entries]
    .filter(([, owner]) => owner === name || owner === quote(name))
    .map(([, , string]) => unquote(textOf(string).slice(1) || '""').replace(/\0$/, ""));
}
