/** Source text to the IR that a plugin sees at vectorizer-start, with stock tools only. */
import { execFileSync } from "node:child_process";
import { llvmVersion } from "./environment.ts";

export interface CompileOptions {
  readonly language?: "c" | "c++" | "f95";
  /** Further compiler flags. Without `-march`, the IR does not depend on the machine's CPU. */
  readonly flags?: readonly string[];
  readonly llvm?: string;
}

const marker = "no-op-function";
const heads = new Map<string, string>();

function run(program: string, args: readonly string[], input: string | Buffer): Buffer {
  return execFileSync(program, args, { input, maxBuffer: 1 << 28, stdio: "pipe" });
}

/** The passes of `-O3` that come before vectorizer-start. */
function pipelineHead(llvm: string): string {
  const known = heads.get(llvm);
  if (known !== undefined) return known;
  const args = ["-passes=default<O3>", `-passes-ep-vectorizer-start=${marker}`, "-print-pipeline-passes"];
  const pipeline = run(`opt-${llvm}`, [...args, "-disable-output"], "").toString();
  const head = pipeline.slice(0, pipeline.indexOf(marker) + marker.length);
  const closed = head + ")".repeat(head.split("(").length - head.split(")").length);
  heads.set(llvm, closed);
  return closed;
}

function frontEnd(source: string, llvm: string, { language = "c", flags = [] }: CompileOptions): Buffer {
  const output = ["-o", "-", "-x", language, "-"];
  if (language === "f95") {
    const flang = Number(llvm) < 20 ? `flang-new-${llvm}` : `flang-${llvm}`;
    return run(flang, ["-O3", ...flags, "-mllvm", "-opt-bisect-limit=0", "-S", "-emit-llvm", ...output], source);
  }
  const raw = ["-O3", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c"];
  return run(`clang-${llvm}`, [...raw, ...flags, ...output], source);
}

/** The module's text. Values keep their names from the source. */
export function vectorizerStartIr(source: string, options: CompileOptions = {}): string {
  const llvm = options.llvm ?? llvmVersion;
  return run(`opt-${llvm}`, [`-passes=${pipelineHead(llvm)}`, "-S"], frontEnd(source, llvm, options)).toString();
}
