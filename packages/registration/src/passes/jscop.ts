import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withStorage } from "@hedron/schedule";
import { exportJscop, importJscop, JscopError, type Site } from "@hedron/scop";
import { regionName } from "@hedron/scop-detection";
import { type FunctionContext, warn } from "../regions/context.ts";
import { declined, type ScopResult, type ScopState, type ScopTransform, scheduledOf } from "../regions/scop-pass.ts";
import { causeOf, fileName, writeOutput } from "./files.ts";
import { violationIn } from "./legality.ts";

function nameOf(site: Site): string {
  return regionName(site).replace(" => ", "---");
}

function pathOf(site: Site, { fn, options }: FunctionContext): string {
  return join(options["polly-import-jscop-dir"], `${fileName(`${fn.name}___${nameOf(site)}`)}.jscop`);
}

function locationOf({ nests, blocks }: Site, context: FunctionContext): string | undefined {
  const first = context.locate(nests[0].parent);
  const stores = blocks.flatMap(({ instructions }) => instructions.filter(({ opcode }) => opcode === "store"));
  const places = stores.flatMap((store) => context.locate(store) ?? []).filter(({ file }) => file === first?.file);
  return first && `${first.file}:${first.line}-${Math.max(first.line, ...places.map(({ line }) => line))}`;
}

export const exportRegion: ScopTransform = (state, context) => {
  const { site } = state.scop;
  const text = exportJscop(scheduledOf(state), { name: nameOf(site), location: locationOf(site, context) });
  writeOutput(context, pathOf(site, context), text);
  return undefined;
};

export const importRegion: ScopTransform = ({ scop }, context) => {
  const postfix = context.options["polly-import-jscop-postfix"];
  const path = pathOf(scop.site, context) + (postfix && `.${postfix}`);
  const refuse = (cause: string): ScopResult => {
    warn(context, `${path}: ${cause}; the nest stays as it was`);
    return declined(`${path} was not imported: ${cause}`);
  };
  try {
    const { tree, changedAccesses, scop: model } = importJscop(scop, readText(path));
    const summary = `imported the schedule${changedAccesses > 0 ? ` and ${changedAccesses} changed access${changedAccesses > 1 ? "es" : ""}` : ""} from ${path}`;
    const state: ScopState = {
      scop: { ...model, site: scop.site },
      schedule: { tree: withStorage(model, tree), summary },
    };
    const violation = violationIn(scheduledOf(state));
    return violation ? refuse(violation) : { kind: "changed", state };
  } catch (error) {
    if (error instanceof JscopError) return refuse(error.message);
    throw error;
  }
};

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new JscopError("", causeOf(error));
  }
}
