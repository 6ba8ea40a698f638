/** Finds the installed LLVM versions. It starts no process, since every `hedron cc` pays for it. */
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { UserError } from "../user-error.ts";

/** In the order of preference. The whole suite runs on the first two, and the traps on all. */
export const testedVersions: readonly number[] = [19, 22, 21, 20, 18];
export const testedRange = `${Math.min(...testedVersions)} to ${Math.max(...testedVersions)}`;

export interface Toolchain {
  /** LLVM's major version. */
  readonly version: number;
  /** The folder that holds its `bin`, `include` and `lib`. */
  readonly prefix: string;
}

export type Tool = "clang" | "clang++" | "flang" | "opt" | "ld.lld" | "llvm-cxxfilt";

/** The installed toolchains, the preferred one first: that of plain `clang` if tested, then tested, then newest. */
export function installedToolchains(): Toolchain[] {
  const found = clangsOnPath().flatMap(({ path, versionInName }) => {
    const toolchain = toolchainOf(path, versionInName);
    return toolchain ? [{ toolchain, isDefault: versionInName === undefined }] : [];
  });
  const rank = ({ toolchain: { version }, isDefault }: (typeof found)[number]): number => {
    if (!testedVersions.includes(version)) return 1000 - version;
    return isDefault ? -1 : testedVersions.indexOf(version);
  };
  const ranked = found.sort((a, b) => rank(a) - rank(b)).map(({ toolchain }) => toolchain);
  return ranked.filter((toolchain, at) => ranked.findIndex(({ version }) => version === toolchain.version) === at);
}

/**
 * The choice of a toolchain stands while these and the folders on the PATH stay as they are. A folder changes when a
 * file in it is added or replaced, but not when a link in it comes to lead elsewhere, as after `update-alternatives`.
 */
export function filesBehindChoice(): string[] {
  return [...clangsOnPath().map(({ path }) => path), ...installedToolchains().map(headerOf)];
}

/** The version that `--llvm` or else `HEDRON_LLVM` asks for. */
export function requestedVersion(option?: string): number | undefined {
  const text = option ?? (process.env.HEDRON_LLVM || undefined);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  const source = option === undefined ? "HEDRON_LLVM" : "--llvm";
  throw new UserError(`${source} takes a major version such as ${testedVersions[0]}, not '${text}'`);
}

/** The toolchain to use, given the value of `--llvm` if there was one. */
export function findToolchain(option?: string): Toolchain {
  const version = requestedVersion(option);
  const installed = installedToolchains();
  const chosen =
    version === undefined
      ? (installed.find(hasHeaders) ?? installed[0])
      : installed.find((toolchain) => toolchain.version === version);
  if (chosen) return chosen;
  const others = installed.length > 0 ? ` (found: ${installed.map((each) => each.version).join(", ")})` : "";
  const wanted = version === undefined ? "clang" : `clang ${version}`;
  const isUntested = version !== undefined && !testedVersions.includes(version);
  const remedy = isUntested ? useTestedVersion(installed) : installAdvice(llvmPackages(version));
  throw new UserError(`${wanted} is not on the PATH${others}; ${remedy}`);
}

function useTestedVersion(installed: readonly Toolchain[]): string {
  const present = installed.find(({ version }) => testedVersions.includes(version));
  const step = present ? `use --llvm ${present.version}` : installAdvice(llvmPackages());
  return `Hedron is tested with LLVM ${testedRange} only; ${step}`;
}

export function hasHeaders(toolchain: Toolchain): boolean {
  return existsSync(headerOf(toolchain));
}

function headerOf({ prefix }: Toolchain): string {
  return join(prefix, "include/llvm/Passes/PassBuilder.h");
}

export function findTool({ prefix }: Toolchain, tool: Tool): string | undefined {
  // Until LLVM 20 the Fortran driver was called flang-new.
  const names = tool === "flang" ? ["flang-new", "flang"] : [tool];
  return names.map((name) => join(prefix, "bin", name)).find((path) => existsSync(path));
}

export function requireTool(toolchain: Toolchain, tool: Tool): string {
  const path = findTool(toolchain, tool);
  if (path) return path;
  const advice = installAdvice([packageOf(tool, toolchain.version)]);
  throw new UserError(`${tool} ${toolchain.version} is not installed; ${advice}`);
}

export function packageOf(tool: Tool, version: number): string {
  return `${{ clang: "clang", "clang++": "clang", flang: "flang", opt: "llvm", "ld.lld": "lld", "llvm-cxxfilt": "llvm" }[tool]}-${version}`;
}

export function llvmPackages(version: number = testedVersions[0]): string[] {
  return [`clang-${version}`, `llvm-${version}`, `llvm-${version}-dev`];
}

/** The Debian packages that a toolchain lacks for C and C++. */
export function missingPackages(toolchain: Toolchain): string[] {
  const [, tools, headers] = llvmPackages(toolchain.version);
  return [...(findTool(toolchain, "opt") ? [] : [tools]), ...(hasHeaders(toolchain) ? [] : [headers])];
}

export function installAdvice(packages: readonly string[]): string {
  return `on Debian or Ubuntu, run: sudo apt-get install ${packages.join(" ")}`;
}

export function foldersOnPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter((folder) => folder !== "");
}

function clangsOnPath(): { path: string; versionInName: string | undefined }[] {
  return foldersOnPath().flatMap((folder) =>
    entriesOf(folder).flatMap((name) => {
      const match = /^clang(?:-(\d+))?$/.exec(name);
      return match ? [{ path: join(folder, name), versionInName: match[1] }] : [];
    }),
  );
}

function toolchainOf(clang: string, versionInName: string | undefined): Toolchain | undefined {
  if (!existsSync(clang)) return undefined;
  const program = realpathSync(clang);
  // A wrapper such as ccache stands in for clang by a link. LLVM may be built as one program, `llvm`.
  if (!/^(clang|llvm)/.test(basename(program))) return undefined;
  const prefix = dirname(dirname(program));
  // clang keeps its own headers in lib/clang/<version>.
  const versions = entriesOf(join(prefix, "lib/clang"))
    .map((name) => Number.parseInt(name, 10))
    .filter((version) => (versionInName === undefined ? version > 0 : version === Number(versionInName)));
  if (versions.length === 0 || !existsSync(join(prefix, "bin/clang"))) return undefined;
  return { version: Math.max(...versions), prefix };
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
