import type { RuntimeTools } from "@hedron/registration";
import { runtimeSourceFolder } from "../layout.ts";
import { writableCacheFolder } from "./cache.ts";
import { findToolchain, installedToolchains, requireTool } from "./discovery.ts";

/** What `hedron opt` compiles the runtime with, given the value of `--llvm`. Nothing if no LLVM is installed. */
export function runtimeTools(llvm?: string): RuntimeTools | undefined {
  if (installedToolchains().length === 0) return undefined;
  return {
    clang: requireTool(findToolchain(llvm), "clang"),
    sources: runtimeSourceFolder,
    cache: writableCacheFolder(),
  };
}
