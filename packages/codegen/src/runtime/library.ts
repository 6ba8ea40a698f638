/**
 * Turns clang's IR for a file of the runtime into a library that any module can take in: text that every supported
 * LLVM reads, whose definitions are hidden, and merged by the linker with equal ones from other objects.
 */
import {
  Attributes,
  calleeName,
  definedFunctions,
  flagSet,
  type GlobalVariable,
  generatedFunctionAttribute,
  type IrFunction,
  instructionsOf,
  isDeclaration,
  type Module,
  parseModule,
  printModule,
  stringAttribute,
} from "@hedron/ir";

/** Plain data, which the cache keeps as JSON. */
export interface Library {
  readonly text: string;
  /** By the name in C without `hedron_`. */
  readonly functions: Readonly<Record<string, Definition | undefined>>;
  /** The functions of other files that it calls, named likewise. */
  readonly needs: readonly string[];
  /** What it takes from the C library or the OpenMP runtime. */
  readonly foreignNames: readonly string[];
}

export interface Definition {
  readonly name: string;
  /** The function's type, as text. */
  readonly type: string;
}

/** Definitions merge only if their names are equal, so a name ends in a digest of what decides the definition. */
export interface Versions {
  readonly ofFunctions: string;
  /** It depends on the C source alone: functions that were compiled differently still share their state. */
  readonly ofVariables: string;
}

export interface Safeguards {
  readonly attributes: Attributes;
  /** As in `target-features`. */
  readonly features: readonly string[];
  /** The clause `section "NAME"`: code that must lie there must not call code elsewhere. */
  readonly section?: string;
}

export function libraryFrom(compiled: string, file: string, versions: Versions, safeguards: Safeguards): Library {
  const { text, names } = withVersionedNames(compiled, file, versions);
  const module = parseModule(text, { file: `${file}.c` });
  dropLifetimes(module);
  const functions = [...module.functions.values()];
  const variables = [...module.globals.values()].filter(({ name }) => names.has(name));
  module.namedMetadata.clear();
  for (const fn of functions) dropFacts(fn);
  for (const fn of definedFunctions(module)) fn.attributes = attributesFor(fn, safeguards);
  for (const symbol of [...definedFunctions(module), ...variables]) makeMergeable(module, symbol);
  if (safeguards.section) for (const fn of definedFunctions(module)) fn.suffix = `${safeguards.section} ${fn.suffix}`;
  const declared = functions.filter((fn) => isDeclaration(fn) && !fn.name.startsWith("llvm.")).map(({ name }) => name);
  return {
    text: printModule(module),
    functions: Object.fromEntries(
      definedFunctions(module).map(({ name, functionType }) => [
        names.get(name) ?? name,
        { name, type: functionType.text },
      ]),
    ),
    needs: declared.flatMap((name) => names.get(name) ?? []),
    foreignNames: declared.filter((name) => !names.has(name)),
  };
}

/** Also gives, by each new name, the plain one. A static function's plain name starts with its file's. */
function withVersionedNames(
  compiled: string,
  file: string,
  { ofFunctions, ofVariables }: Versions,
): { text: string; names: Map<string, string> } {
  // LLVM may change the layout of a static variable, and differently in each version.
  const unshared = /^@([\w.]+) = internal .*\bglobal\b/m.exec(compiled);
  if (unshared) throw new Error(`the variable ${unshared[1]} of ${file}.c must not be static`);
  const names = new Map<string, string>();
  const renamed = new Map<string, string>();
  for (const [, head, name] of compiled.matchAll(/^(define [^@]*|declare [^@]*|)@([\w.]+)/gm)) {
    const isShared = name.startsWith("hedron_");
    if (!isShared && !head.startsWith("define")) continue;
    const plain = isShared ? name.slice("hedron_".length) : `${file}_${name}`;
    const versioned = `__hedron_${plain}_${head === "" ? ofVariables : ofFunctions}`;
    renamed.set(name, versioned);
    names.set(versioned, plain);
  }
  const text = compiled
    .replace(/@([\w.]+)/g, (token, name) => (renamed.has(name) ? `@${renamed.get(name)}` : token))
    .replace(/%((?:struct|union)\.[\w.]+)/g, `%hedron.${file}.$1.${ofFunctions}`)
    .replace(/^source_filename.*/m, "");
  return { text, names };
}

/** The inliner adds these markers, whose operands differ between versions of LLVM. */
function dropLifetimes(module: Module): void {
  const isMarker = (name = ""): boolean => name.startsWith("llvm.lifetime.");
  for (const { instructions } of definedFunctions(module).flatMap(({ blocks }) => blocks))
    instructions.splice(
      0,
      Infinity,
      ...instructions.filter((each) => each.opcode !== "call" || !isMarker(calleeName(each))),
    );
  for (const name of [...module.functions.keys()].filter((each) => isMarker(each))) module.functions.delete(name);
}

/** Those that are part of how a value is passed. */
const passing = /^(signext|zeroext|inreg|byval|sret|elementtype|align)$/;

function only(attributes: Attributes, names: RegExp): Attributes {
  return new Attributes(attributes.list.filter(({ name }) => names.test(name)));
}

/** What the optimizer has inferred is spelled in ways that an older LLVM cannot read. */
function dropFacts(fn: IrFunction): void {
  // Whether a library's function is near depends on how the object is linked.
  fn.qualifiers = "";
  fn.attributes = only(fn.attributes, /^(nounwind|noreturn|cold|target-cpu|target-features|tune-cpu)$/);
  fn.resultAttributes = only(fn.resultAttributes, passing);
  for (const parameter of fn.parameters) parameter.attributes = only(parameter.attributes, passing);
  for (const instruction of instructionsOf(fn)) {
    instruction.flags = flagSet([]);
    instruction.metadata.clear();
    if (instruction.opcode !== "call") continue;
    instruction.attributes = Attributes.of("nounwind");
    instruction.resultAttributes = only(instruction.resultAttributes, passing);
    instruction.argumentAttributes = instruction.argumentAttributes.map((each) => only(each, passing));
  }
}

/**
 * The processor stays the target's default: the linker may give the function to an object built for an older one.
 * The IR is optimized already, so `optnone` only makes LLVM choose its instructions in a third of the time.
 */
function attributesFor({ attributes }: IrFunction, safeguards: Safeguards): Attributes {
  const features = [attributes.get("target-features") ?? "", ...safeguards.features].filter(Boolean).join();
  return attributes.with(
    ...["noinline", "noimplicitfloat", attributes.has("cold") ? "optnone" : "optsize"],
    ...[generatedFunctionAttribute, "no-builtins"].map((name) => stringAttribute(name)),
    ...(features ? [stringAttribute("target-features", features)] : []),
    ...safeguards.attributes.list,
  );
}

/** Mach-O and XCOFF have no comdats, and merge such symbols without them. */
function makeMergeable(module: Module, symbol: IrFunction | GlobalVariable): void {
  symbol.linkage = "linkonce_odr";
  symbol.qualifiers = symbol.qualifiers.includes("thread_local") ? "hidden thread_local" : "hidden";
  if (/-apple-|darwin|macho|-aix|-zos/.test(module.triple ?? "")) return;
  symbol.suffix = symbol.kind === "function" ? `comdat ${symbol.suffix}`.trim() : `${symbol.suffix}, comdat`;
  module.opaqueLines.push(`$${symbol.name} = comdat any`);
}
