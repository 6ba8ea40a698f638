import { Runtime, type RuntimeTools } from "@hedron/codegen";
import { functionLevel, type Plugin } from "@hedron/pass-manager";
import type { Demangler, Host } from "./host.ts";
import { ScopLevel } from "./level.ts";
import type { Options } from "./options/table.ts";
import { functionPasses, scopPasses } from "./passes/table.ts";
import { typeScriptHost } from "./typescript-host.ts";

/** Hedron as a plugin of the TypeScript pass builder. Without the tools, it declines a nest that needs the runtime. */
export function hedronPlugin(
  options: Options,
  findTools: () => RuntimeTools | undefined = () => undefined,
  demangle: Demangler = (symbol) => symbol,
): Plugin {
  return pluginFor(options, { ...typeScriptHost(demangle), runtime: new Runtime(findTools) });
}

export function pluginFor(options: Options, host: Host): Plugin {
  return {
    name: "hedron",
    register(builder) {
      const level = new ScopLevel(options, host);
      builder.registerLevel(level, (passes) => level.adaptor(passes));
      for (const analysis of level.analyses) builder.registerAnalysis(analysis);
      const setting = { builder, level, options, host };
      for (const pass of scopPasses(setting)) builder.registerPass(level, pass);
      for (const pass of functionPasses(setting)) builder.registerPass(functionLevel, pass);
      const point = options["polly-position"] === "early" ? "early-as-possible" : "vectorizer-start";
      builder.onExtensionPoint(point, ({ speed, size }) =>
        options.polly && speed >= 2 && size === 0 ? builder.build(functionLevel, "hedron") : [],
      );
    },
  };
}
