import { adaptor, functionLevel, type PassBuilder, type Plugin } from "@hedron/pass-manager";
import { type Host, typeScriptHost } from "./host.ts";
import { ScopLevel } from "./level.ts";
import type { Options } from "./options/table.ts";
import { functionPasses, scopPasses } from "./passes/table.ts";

/** Hedron as a plugin of the TypeScript pass builder. */
export function hedronPlugin(options: Options): Plugin {
  return pluginFor(options, typeScriptHost);
}

export function pluginFor(options: Options, host: Host): Plugin {
  return {
    name: "hedron",
    register(builder) {
      const level = new ScopLevel(options, host);
      registerLevel(builder, level);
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

/** The first callback to claim an element gets it, so ours go before those that `registerLevel` adds. */
function registerLevel(builder: PassBuilder, level: ScopLevel): void {
  builder.onParsePass(functionLevel, ({ name, inner }) =>
    name === level.name && inner ? level.adaptor(builder.build(level, inner)) : undefined,
  );
  builder.onParseTopLevel((elements) =>
    builder.levelOf(elements[0]) === level
      ? [adaptor(functionLevel, [level.adaptor(builder.build(level, elements))])]
      : undefined,
  );
  builder.registerLevel(level);
  builder.registerAnalysis(level.detection);
  builder.registerAnalysis(level.source);
  builder.registerAnalysis(level.loopDependences);
  builder.registerAnalysis(level.dependences);
  builder.registerAnalysis(level.ast);
}
