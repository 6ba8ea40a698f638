/** What the plugin needs from its host besides the pass manager. LLVM answers through the bridge; `hedron opt` from the IR. */
import {
  asNode,
  type Block,
  type Edit,
  type Instruction,
  type IrFunction,
  instructionLocation,
  instructionsOf,
  type Loop,
  type Module,
  metadataField,
  printModule,
  quote,
  type SourceLocation,
  terminatorOf,
  unquote,
  type Value,
  verify,
} from "@hedron/ir";
import {
  canonicalizationPipeline,
  functionLevel,
  messageOf,
  type PassBuilder,
  type Pipeline,
} from "@hedron/pass-manager";
import type { VectorFacts } from "./target.ts";

/** An instruction, or the header of a loop, which stands for that loop. */
export type Place = Instruction | Block;

/** What is counted or said once for a whole module. */
export class ModuleState {
  regionsTransformed = 0;
  hasFault = false;
  hasRunOut = false;
  readonly warnings = new Set<string>();

  constructor(readonly name: string) {}
}

export interface HostFunction {
  readonly module: ModuleState;
  readonly vectors?: VectorFacts;
  /** The strings of `__attribute__((annotate(…)))`. */
  readonly annotations: readonly string[];
  /** False if the host shows the function only for the sake of remarks. Then it must not change. */
  readonly promising: boolean;
  locate(place: Place): SourceLocation | undefined;
  /** The name in the source of the variable that holds the value, if debug information gives one. */
  variableName(value: Value): string | undefined;
  /** What would be wrong with the function after these edits, if anything. */
  objectionTo(edits: readonly Edit[]): string | undefined;
  /** IR text that holds the function and can be read on its own. */
  text(): string;
}

export interface Host {
  describe(fn: IrFunction, loopAt: (header: Block) => Loop | undefined): HostFunction;
  /** The passes that turn a front end's IR into loops that detection can read. */
  canonicalization(builder: PassBuilder): Pipeline<IrFunction>;
}

const moduleStates = new WeakMap<Module, ModuleState>();

export const typeScriptHost: Host = {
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
      variableName: (value) => variableIn(fn, value),
      objectionTo,
      text: () => printModule(fn.parent),
    };
  },
  canonicalization: (builder) => builder.build(functionLevel, canonicalizationPipeline),
};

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
