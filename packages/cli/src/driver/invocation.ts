import { fingerprintHeader } from "../layout.ts";
import { pluginPath } from "../toolchain/bridge.ts";
import { systemCacheSizes } from "../toolchain/cache-sizes.ts";
import { requireTool, type Toolchain } from "../toolchain/discovery.ts";
import { cacheKey, type Fingerprint, fingerprint } from "../toolchain/fingerprint.ts";
import { findLibomp } from "../toolchain/libomp.ts";
import { pluginAlias } from "../toolchain/plugin-alias.ts";
import { valuesOf, withAbsoluteInputs, withEnvironmentOptions } from "./arguments.ts";
import { links, onlyPreprocesses, runsFrontEnd, targetsThisMachine, withOpenEnd } from "./compiler-command.ts";
import { linkTimeFlags } from "./link-time.ts";
import { runtimeLibraries } from "./openmp.ts";
import { optionsText } from "./option-text.ts";

export type Driver = "clang" | "clang++" | "flang";

/** What turns a compiler's command into the same command with Hedron. */
export interface Invocation {
  readonly program: string;
  /** These go before the user's arguments. */
  readonly before: readonly string[];
  /** Libraries go after them. */
  readonly after: readonly string[];
  readonly env: { readonly HEDRON_OPTIONS: string };
}

export interface PluginInvocation extends Invocation {
  readonly plugin: string;
  /** If the command preprocesses, as ccache makes it do. */
  readonly fingerprint?: Fingerprint;
}

/**
 * The flags that make a stock compiler load the plugin with these options, besides those in `HEDRON_OPTIONS`.
 * `linkArgs` are its other arguments, if it links.
 */
export async function pluginFlags(
  toolchain: Toolchain,
  givenOptions: readonly string[],
  linkArgs: readonly string[],
): Promise<string[]> {
  const ownOptions = withAbsoluteInputs(givenOptions);
  const options = withEnvironmentOptions(ownOptions);
  const key = cacheKey(fingerprint(toolchain, options));
  const inherited = withAbsoluteInputs(withEnvironmentOptions([]));
  const plugin = await pluginAlias(await pluginPath(toolchain), key, optionsText(ownOptions), optionsText(inherited));
  return [...flagsThatLoad(plugin, options), ...linkTimeFlags(toolchain, plugin, linkArgs, () => key)];
}

function flagsThatLoad(plugin: string, options: readonly string[]): string[] {
  const values = valuesOf(options);
  // Any remark flag makes clang keep source lines in the IR. This one matches no pass, and a later one replaces it.
  const needsLines = values["hedron-trace"] || values["hedron-verify"];
  return [`-fpass-plugin=${plugin}`, ...(needsLines ? ["-Rpass-analysis=hedron-trace"] : [])];
}

export async function hedronInvocation(
  toolchain: Toolchain,
  driver: Driver,
  compilerArgs: readonly string[],
  options: readonly string[],
): Promise<PluginInvocation> {
  const program = requireTool(toolchain, driver);
  const plugin = await pluginPath(toolchain);
  const values = valuesOf(options);
  const caches = !values["hedron-caches"] && targetsThisMachine(compilerArgs) ? systemCacheSizes() : undefined;
  const wantsLibomp = values["polly-parallel"] && values["polly-omp-backend"] === "LLVM";
  const libomp = wantsLibomp ? findLibomp(requireTool(toolchain, "clang")) : undefined;
  const backend = wantsLibomp && !libomp ? ["-polly-omp-backend=GNU"] : [];
  if (backend.length > 0) console.error("hedron: note: libomp is not installed, so threads use the GNU interface");
  const allOptions = [...(caches ? [`-hedron-caches=${caches.join(",")}`] : []), ...options, ...backend];

  // ccache does not cache Fortran.
  const shown = driver !== "flang" && onlyPreprocesses(compilerArgs) ? fingerprint(toolchain, allOptions) : undefined;
  const linkKey = (): string => cacheKey(fingerprint(toolchain, allOptions));
  const flags = [
    ...flagsThatLoad(plugin, options),
    // The names of sizes come from debug information. That changes the code of OpenMP's regions, though.
    ...(values["hedron-profile"] && !compilerArgs.some((word) => word.startsWith("-fopenmp")) ? ["-g"] : []),
    ...(shown ? flagsThatShow(cacheKey(shown)) : []),
    ...linkTimeFlags(toolchain, plugin, links(compilerArgs) ? compilerArgs : [], linkKey),
  ];
  // The plugin is unused when the command only assembles or links. flang 19 lacks these brackets.
  const isBare = driver === "flang" || runsFrontEnd(compilerArgs);
  return {
    program,
    plugin,
    fingerprint: shown,
    before: isBare ? flags : ["--start-no-unused-arguments", ...flags, "--end-no-unused-arguments"],
    after: runtimeLibraries(compilerArgs, options, libomp),
    env: { HEDRON_OPTIONS: optionsText(allOptions) },
  };
}

/** Puts the key in the preprocessor's output. The driver would take a precompiled header only for a first `-include`. */
function flagsThatShow(key: string): string[] {
  return [`-DHEDRON_FINGERPRINT="<hedron ${key}>"`, "-include", fingerprintHeader].flatMap((word) => ["-Xclang", word]);
}

/** The compiler's whole command line. */
export function argumentsWith({ before, after }: Invocation, args: readonly string[]): string[] {
  // The other tools of this kind, such as the assembler -cc1as, run no passes.
  if (runsFrontEnd(args)) return /^-[cf]c1$/.test(args[0]) ? [args[0], ...before, ...args.slice(1)] : [...args];
  return [...before, ...(after.length > 0 ? withOpenEnd(args) : args), ...after];
}
