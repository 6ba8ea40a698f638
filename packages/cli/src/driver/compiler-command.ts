/** What a command of clang or flang asks for. */

/** Compiler flags whose value is the next argument, which may look like anything. */
export const takesValue: RegExp = new RegExp(
  `^(${[
    "-[oxDUILlBFJTuez]|-M[FTQJ]|-X[\\w-]+|-mllvm|-mmlir|-target|-arch|-rpath|-resource-dir|-working-directory|-dumpdir",
    "-include(-pch)?|-imacros|-i(quote|system|system-after|dirafter|sysroot|prefix|withprefix(before)?|vfsoverlay)",
    "-cxx-isystem|-module-dir|-fintrinsic-modules-path|-dependency-(file|dot)|--?serialize-diagnostics",
    "--(output|language|include|include-directory|define-macro|sysroot|param|config)",
  ].join("|")})$`,
);

const stopsBeforeLinking =
  /^(-[cSEMr]|-MM|-fsyntax-only|-emit-ast|--(analyze|precompile|compile|assemble|preprocess|emit-static-lib))$/;
const namesLinkerInput = /^(-l|-Wl,|-Xlinker$)/;
const namesHeader = /\.(h|H|hh|hpp|hxx)$/;

interface Parts {
  /** Without their separate values. */
  readonly flags: readonly string[];
  /** With the language that `-x` gives, or `none`. */
  readonly inputs: readonly { readonly name: string; readonly language: string }[];
  /** The position of `--`, after which every argument is an input; else the number of arguments. */
  readonly endOfFlags: number;
}

export function partsOf(args: readonly string[]): Parts {
  const flags: string[] = [];
  const inputs: Parts["inputs"][number][] = [];
  let language = "none";
  let at = 0;
  for (; at < args.length && args[at] !== "--"; at++) {
    const word = args[at];
    if (word === "-" || !word.startsWith("-")) inputs.push({ name: word, language });
    else flags.push(word);
    const value = takesValue.test(word) ? args.at(++at) : undefined;
    const joined = /^(?:-x|--language=?)(.*)/.exec(word)?.[1];
    if (joined !== undefined) language = value ?? joined;
  }
  return { flags, inputs: [...inputs, ...args.slice(at + 1).map((name) => ({ name, language }))], endOfFlags: at };
}

/** A library would make clang link where it only answers a question (`-v`) or precompiles headers. */
export function links(args: readonly string[]): boolean {
  const { flags, inputs } = partsOf(args);
  if (runsFrontEnd(args) || flags.some((flag) => stopsBeforeLinking.test(flag))) return false;
  const isHeader = ({ name, language }: Parts["inputs"][number]): boolean =>
    language === "none" ? namesHeader.test(name) : language.includes("header");
  return !inputs.every(isHeader) || flags.some((flag) => namesLinkerInput.test(flag));
}

export function onlyPreprocesses(args: readonly string[]): boolean {
  return !runsFrontEnd(args) && partsOf(args).flags.includes("-E");
}

/** `-cc1` and its like bypass the driver, and must come first. */
export function runsFrontEnd(args: readonly string[]): boolean {
  return /^-[cf]c1/.test(args[0] ?? "");
}

export function targetsThisMachine(args: readonly string[]): boolean {
  return args.findLast((word) => /^-m(arch|cpu)=/.test(word))?.endsWith("=native") ?? false;
}

/** The same command without `--`, so that flags can follow its inputs. */
export function withOpenEnd(args: readonly string[]): string[] {
  const { endOfFlags } = partsOf(args);
  return [...args.slice(0, endOfFlags), ...args.slice(endOfFlags + 1).map((name) => name.replace(/^(?=-.)/, "./"))];
}
