import { capture } from "../processes.ts";
import { findTool, type Toolchain } from "../toolchain/discovery.ts";

const cxxSymbol = /\b_Z[\w.$]+/g;

/** The messages, with each function named as in C++ or Fortran and not as the linker knows it. */
export async function withPlainSymbols(toolchain: Toolchain, messages: readonly string[]): Promise<string[]> {
  const symbols: string[] = [...new Set(messages.join(" ").match(cxxSymbol))];
  const filter = findTool(toolchain, "llvm-cxxfilt");
  const demangled =
    filter && symbols.length > 0
      ? (await capture(filter, ["--no-params", ...symbols])).stdout.toString().split("\n")
      : [];
  return messages.map((message) =>
    message
      .replace(cxxSymbol, (symbol) => withoutTemplateArguments(demangled[symbols.indexOf(symbol)] || symbol))
      .replace(/\b_Q\w*[A-Z]([a-z0-9_]+)\b/g, "$1")
      .replace(/\b_FortranA(?:io)?(\w+)/g, "$1, in Fortran's run-time library"),
  );
}

function withoutTemplateArguments(name: string): string {
  const shorter = name.replace(/(?<!operator<?)<[^<>]*>|__cxx11::|\[abi:\w+\]/g, "");
  return shorter === name ? name : withoutTemplateArguments(shorter);
}
