import { spawnSync } from "node:child_process";
import { UserError } from "../user-error.ts";
import { findTool, findToolchain } from "./discovery.ts";

/** Asks LLVM's demangler once for each symbol. `hedron opt` also works without LLVM, and then symbols stay as they are. */
export function demanglerOf(llvm?: string): (symbol: string) => string {
  const names = new Map<string, string>();
  return (symbol) => {
    const name = names.get(symbol) ?? (demangled(symbol, llvm) || symbol);
    names.set(symbol, name);
    return name;
  };
}

function demangled(symbol: string, llvm?: string): string | undefined {
  try {
    const filter = findTool(findToolchain(llvm), "llvm-cxxfilt");
    return filter && spawnSync(filter, ["--no-params", symbol], { encoding: "utf8" }).stdout?.trim();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
