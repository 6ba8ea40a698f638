import { pluginPath } from "../toolchain/bridge.ts";
import { systemCacheSizes } from "../toolchain/cache-sizes.ts";
import { requireTool, type Toolchain } from "../toolchain/discovery.ts";
import { findLibomp } from "../toolchain/libomp.ts";
import { links, targetsThisMachine, valuesOf } from "./arguments.ts";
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
}

/** The flags that make a stock compiler load the plugin. `linkArgs` are its other arguments, if it links. */
export async function pluginFlags(
  toolchain: Toolchain,
  options: readonly string[],
  linkArgs: readonly string[],
): Promise<string[]> {
  return flagsThatLoad(await pluginPath(toolchain), toolchain, options, linkArgs);
}

function flagsThatLoad(
  plugin: string,
  toolchain: Toolchain,
  options: readonly string[],
  linkArgs: readonly string[],
): string[] {
  const values = valuesOf(options);
  // Any remark flag makes clang keep source lines in the IR. This one matches no pass, and a later one replaces it.
  const needsLines = values["hedron-trace"] || values["hedron-verify"];
  const lines = needsLines ? ["-Rpass-analysis=hedron-trace"] : [];
  return [`-fpass-plugin=${plugin}`, ...lines, ...linkTimeFlags(toolchain, plugin, linkArgs)];
}

export async function hedronInvocation(
  toolchain: Toolchain,
  driver: Driver,
  compilerArgs: readonly string[],
  options: readonly string[],
): Promise<PluginInvocation> {
  const program = requireTool(toolchain, driver);
  const plugin = await pluginPath(toolchain);
  const flags = flagsThatLoad(plugin, toolchain, options, links(compilerArgs) ? compilerArgs : []);
  const values = valuesOf(options);
  const caches = !values["hedron-caches"] && targetsThisMachine(compilerArgs) ? systemCacheSizes() : undefined;
  const wantsLibomp = values["polly-parallel"] && values["polly-omp-backend"] === "LLVM";
  const libomp = wantsLibomp ? findLibomp(requireTool(toolchain, "clang")) : undefined;
  const backend = wantsLibomp && !libomp ? ["-polly-omp-backend=GNU"] : [];
  if (backend.length > 0) console.error("hedron: note: libomp is not installed, so threads use the GNU interface");
  return {
    program,
    plugin,
    // The plugin is unused when the command only assembles or links. flang 19 lacks these brackets.
    before: driver === "flang" ? flags : ["--start-no-unused-arguments", ...flags, "--end-no-unused-arguments"],
    after: runtimeLibraries(compilerArgs, options, libomp),
    env: {
      HEDRON_OPTIONS: optionsText([...(caches ? [`-hedron-caches=${caches.join(",")}`] : []), ...options, ...backend]),
    },
  };
}
