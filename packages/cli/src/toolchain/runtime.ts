import type { RuntimeTools } from "@hedron/registration";
import { runtimeSourceFolder } from "../layout.ts";
import { writableCacheFolder } from "./cache.ts";
import { findToolchain, installedToolchains, requestedVersion, requireTool } from "./discovery.ts";

/** What `hedron opt` compiles the runtime with, given the value of `--llvm`. Nothing if that LLVM is not installed. */
export function runtimeTools(llvm?: string): RuntimeTools | undefined {
  const wanted = requestedVersion(llvm);
  if (!installedToolchains().some(({ version }) => version === (wanted ?? version))) return undefined;
  return {
    clang: requireTool(findToolchain(llvm), "clang"),
    sources: runtimeSourceFolder,
    cache: writableCacheFolder(),
  };
}
