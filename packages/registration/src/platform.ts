/** What new code may ask of the system that a function will run on. */
import { machine, platform } from "node:os";
import type { IrFunction } from "@hedron/ir";
import type { Target } from "@hedron/scop";

/** Those whose system calls and floating-point registers the runtime knows. */
const knownArchitecture = /^(x86_64h?|amd64|aarch64(_be)?|arm64e?|riscv64|(powerpc|ppc)64(le)?|s390x|loongarch64)-/;
const systemWithThreads = /-(linux|darwin|macos|ios|\w+bsd|dragonfly|solaris|windows|mingw|cygwin)/;
const otherSystem = /-(tvos|watchos|xros|aix|zos|fuchsia|haiku|hurd|wasi|emscripten)/;

export function platformOf(fn: IrFunction): Pick<Target, "hosted" | "hasScratchMemory" | "hasThreads"> {
  // LLVM compiles IR that names no target for the machine that it runs on.
  const triple = fn.parent.triple || `${machine()}-${platform()}`;
  const hosted = !fn.attributes.has("no-builtins") && (systemWithThreads.test(triple) || otherSystem.test(triple));
  const isKnown = hosted && knownArchitecture.test(triple);
  return {
    hosted,
    hasScratchMemory: isKnown && triple.includes("-linux"),
    hasThreads: isKnown && systemWithThreads.test(triple),
  };
}
