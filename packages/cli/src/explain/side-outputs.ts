/**
 * Takes from a compile all that would write outside the folder of a last `-o`. An output that is named after `-o`, such
 * as a `.dwo` or `.su` file, moves with it and may stay.
 */
import { takesValue } from "../driver/compiler-command.ts";

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^--?(${patterns.join("|")})$`, "s");

/** The driver's, the front end's and LLVM's flags whose path is the next word, or follows `=`. */
const withPath = [
  "o|output|M[FTQJ]|dumpdir|gen-cdb-fragment-path|serialize-diagnostics?(-file)?|index-store-path",
  "dependency-(file|dot)|module-dependency-dir|header-include-file|diagnostic-log-file|opt-record-file",
  "split-dwarf-(output|file)|stack-usage-file|coverage-notes-file|stats-file|symbol-graph-dir|module-dir|J",
  "(info|(lto-)?pass-remarks)-output(-file)?|ir-dump-directory|module-summary-dot-file|crash-diagnostics-dir",
].join("|");
const namesOutputNext = anyOf(withPath);
const namesOutput = anyOf(
  `(${withPath})=.*|M[FTQJ].+|M{1,2}D?|MP|write-(user-)?dependencies`,
  "save-(temps|stats).*|coverage|ftest-coverage|ftime-trace.*|fproc-stat-report.*|fcrash-diagnostics-dir=.*",
  "fmodule-output.*|fmodules-cache-path=.*|fthin-link-bitcode=.*|fsave-optimization-record.*|foptimization-record-.*",
  "fdeps-.*|fdiagnostics-add-output=.*|Wp,-M.*|Wa,(.*,)?(-a[a-z]*=|--MD).*",
);

/** These hand their next word to a part of the compiler, which may need another for its value. */
const forwards = /^-(X(clang|flang|preprocessor|assembler|arch_\w+)|mllvm)$/;

export function withoutOutputs(args: readonly string[]): string[] {
  const kept: string[] = [];
  for (let at = 0; at < args.length; ) {
    const { word, isForwarded, end } = wordAt(args, at);
    const isOutput = namesOutputNext.test(word) || (args[at] === "-Xpreprocessor" && /^-M{1,2}D$/.test(word));
    const hasValue = isOutput || (!isForwarded && takesValue.test(word));
    const next = !hasValue ? end : isForwarded ? wordAt(args, end).end : end + 1;
    // Fortran's modules are also looked for in the folder that they are written to.
    const modules = /^-(?:J|module-dir)(.*)/s.exec(word)?.[1];
    if (modules !== undefined && !isForwarded) kept.push(`-I${modules || args[end]}`);
    else if (!isOutput && !namesOutput.test(word)) kept.push(...args.slice(at, next));
    at = next;
  }
  return kept;
}

/** The word that starts at this position, without the flags that hand it on. */
function wordAt(args: readonly string[], start: number): { word: string; isForwarded: boolean; end: number } {
  let at = start;
  while (forwards.test(args[at] ?? "")) at++;
  const word = (args[at] ?? "").replace(/^-(Xclang|mllvm)=/, "");
  return { word, isForwarded: at > start || word !== args[at], end: at + 1 };
}
