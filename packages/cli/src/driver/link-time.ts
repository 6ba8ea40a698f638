/**
 * ThinLTO runs the loop passes in the linker, and clang does not pass `-fpass-plugin` on to it. Of the linkers, only
 * lld can load a pass plugin. Full LTO also runs those passes at compile time, so there any linker will do.
 */
import { basename } from "node:path";
import { findTool, installAdvice, packageOf, type Toolchain } from "../toolchain/discovery.ts";

/** `key` gives hexadecimal digits that differ wherever the optimizer's work may. */
export function linkTimeFlags(
  toolchain: Toolchain,
  plugin: string,
  linkArgs: readonly string[],
  key: () => string,
): string[] {
  const mode = linkArgs.findLast((word) => /^-f(no-lto|lto(=.*)?)$/.test(word));
  if (mode === undefined || mode === "-fno-lto") return [];
  const lastValueOf = (flag: string): string | undefined =>
    linkArgs.findLast((word) => word.startsWith(flag))?.slice(flag.length);
  const linker = lastValueOf("--ld-path=") ?? lastValueOf("-fuse-ld=");
  // The key of the linker's ThinLTO cache leaves out plugins, but holds LLVM's options. No pass uses this one.
  const load = ["-Xlinker", `--load-pass-plugin=${plugin}`, "-Xlinker", `--mllvm=-rng-seed=0x${key()}`];
  if (linker !== undefined && /\blld\b/.test(basename(linker))) return load;
  if (mode !== "-flto=thin") return [];
  if (linker === undefined && findTool(toolchain, "ld.lld")) return ["-fuse-ld=lld", ...load];
  const remedy =
    linker === undefined ? installAdvice([packageOf("ld.lld", toolchain.version)]) : `use it in place of ${linker}`;
  console.error(`hedron: warning: no loop is optimized, since -flto=thin needs the linker lld; ${remedy}`);
  return [];
}
