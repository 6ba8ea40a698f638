/** Finds the libraries that a kernel's calls need. The function `NAME_…` of the runtime is defined in `NAME.c`. */
import { Attributes, type IrFunction, type Module, sectionClauseOf, symbolNamed } from "@hedron/ir";
import { Decline } from "../decline.ts";
import { compileForDevice, type DeviceTarget, digestOf, RuntimeCompiler, type RuntimeTools } from "./compile.ts";
import { type Definition, type Library, libraryFrom, type Safeguards } from "./library.ts";

/** A kernel declares a function of the runtime under this prefix, until it is bound. */
export const unboundPrefix = "hedron.runtime.";

/** The attributes and features that protect a program, or that its debuggers and its other code rely on. */
const safeguardAttribute = new RegExp(
  [
    "speculative_load_hardening|fn_ret_thunk_extern|zero-call-used-regs|shadowcallstack|ssp.*|stack-protector-.*",
    "branch-target-enforcement|branch-protection-.*|sign-return-address.*|guarded-control-stack|ptrauth-.*",
    "probe-stack|stack-probe-size|noredzone|stackrealign|backchain|frame-pointer|uwtable",
  ]
    .map((names) => `^(${names})$`)
    .join("|"),
);
const safeguardFeature = /^(\+(retpoline|lvi-|harden-sls|seses|reserve-|pauth$|strict-align|backchain)|-relax$)/;

type Parent = Pick<IrFunction, "attributes" | "suffix" | "parent">;

function safeguardsOf({ attributes: parent, suffix }: Parent): Safeguards {
  return {
    section: sectionClauseOf(suffix),
    attributes: new Attributes(parent.list.filter(({ name }) => safeguardAttribute.test(name))),
    features: (parent.get("target-features") ?? "").split(",").filter((feature) => safeguardFeature.test(feature)),
  };
}

export class Runtime {
  private compiler: RuntimeCompiler | undefined;
  private readonly libraries = new Map<string, Library>();

  /** The tools are sought only once a kernel needs them. */
  constructor(private readonly findTools: () => RuntimeTools | undefined) {}

  /** Whether there is a clang to compile it. */
  get isAvailable(): boolean {
    return this.compiler !== undefined || this.findTools() !== undefined;
  }

  /** Gives the kernel's declarations their real names. Returns the text of each library, after those that it needs. */
  bind(kernel: Module, parent: Parent): string[] {
    const needed = new Set<Library>();
    const definitionOf = (name: string): Definition => {
      const library = this.library(name.split("_")[0], kernel.triple, parent);
      if (!needed.has(library)) for (const other of library.needs) definitionOf(other);
      needed.add(library);
      const definition = library.functions[name];
      if (!definition) throw new Error(`the runtime has no function hedron_${name}`);
      return definition;
    };
    for (const declared of [...kernel.functions.values()].filter(({ name }) => name.startsWith(unboundPrefix))) {
      const { name, type } = definitionOf(declared.name.slice(unboundPrefix.length));
      if (type !== declared.functionType.text)
        throw new Error(`${name} has type ${type}, but is called as ${declared.functionType.text}`);
      kernel.functions.delete(declared.name);
      kernel.functions.set(name, Object.assign(declared, { name }));
    }
    for (const { foreignNames } of needed) requireVisible(foreignNames, parent.parent);
    return [...needed].map(({ text }) => text);
  }

  /** The image of the kernels in the IR. */
  compileForDevice(text: string, backEnd: DeviceTarget): Uint8Array {
    return compileForDevice((this.findTools() ?? declineWithoutClang()).clang, text, backEnd);
  }

  private library(file: string, triple: string | undefined, parent: Parent): Library {
    const safeguards = safeguardsOf(parent);
    const defines = parent.attributes.has("sanitize_thread") ? ["-DHEDRON_THREAD_SANITIZER"] : [];
    const variant = [defines, `${safeguards.attributes}`, safeguards.features, safeguards.section];
    const key = JSON.stringify([file, triple, variant]);
    const known = this.libraries.get(key);
    if (known) return known;
    this.compiler ??= new RuntimeCompiler(this.findTools() ?? declineWithoutClang());
    const { compiler } = this;
    const make = (): string => {
      const { version } = compiler;
      const compiled = compiler.compile(file, [...(triple ? [`--target=${triple}`] : []), ...defines]);
      const clangVersion = /"[^"]*clang version [^"]*"/.exec(compiled)?.[0];
      const versions = { ofFunctions: digestOf(version, clangVersion, variant), ofVariables: version };
      return JSON.stringify(libraryFrom(compiled, file, versions, safeguards));
    };
    const library: Library = JSON.parse(compiler.derived(file, key, make));
    this.libraries.set(key, library);
    return library;
  }
}

function declineWithoutClang(): never {
  throw new Decline("the new code needs Hedron's runtime, and there is no clang to compile it");
}

/** LLVM shows no symbol as static, and renames one that is in the way. `hedron opt` may have written it out already. */
function requireVisible(names: readonly string[], host: Module): void {
  const hidden = names.find((name) => /^(internal|private)$/.test(symbolNamed(host, name)?.linkage ?? ""));
  if (hidden)
    throw new Decline(`the new code must call the library's ${hidden}, which a static symbol hides; rename it`);
}
