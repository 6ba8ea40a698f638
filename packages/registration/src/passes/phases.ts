/** LLVM 22's `polly<…>` and `polly-custom<…>`: phases, switched on and off by name, that run in a fixed order. */
import { suggestion } from "@hedron/pass-manager";

/** Each phase in order, with the pass that it maps to. */
const functionPhases = {
  prepare: "polly-prepare",
  detect: "require<polly-detect>",
  "print-detect": "print<polly-detect>",
  "dot-scops": "polly-scop-printer",
  "dot-scops-only": "polly-scop-only-printer",
  "view-scops": "polly-scop-viewer",
  "view-scops-only": "polly-scop-only-viewer",
  scops: "require<polly-function-scops>",
  "print-scops": "print<polly-function-scops>",
};

const scopPhases = {
  flatten: "polly-flatten-schedule",
  deps: "require<polly-dependences>",
  "print-deps": "print<polly-dependences>",
  "import-jscop": "polly-import-jscop",
  "simplify-0": "polly-simplify",
  optree: "polly-optree",
  delicm: "polly-delicm",
  "simplify-1": "polly-simplify",
  dce: "polly-dce",
  mse: "polly-mse",
  prune: "polly-prune-unprofitable",
  "opt-isl": "polly-opt-isl",
  "export-jscop": "polly-export-jscop",
  ast: "require<polly-ast>",
  codegen: "polly-codegen",
};

const groups = {
  simplify: ["simplify-0", "simplify-1"],
  "default-opts": ["prepare", "simplify-0", "optree", "delicm", "simplify-1", "prune", "opt-isl"],
  end2end: ["detect", "scops", "codegen"],
};

const phases = [...Object.keys(functionPhases), ...Object.keys(scopPhases)];
const members = new Map([...phases.map((phase): [string, string[]] => [phase, [phase]]), ...Object.entries(groups)]);

/** `polly<…>` starts from the default phases, and regenerates only what it reorders; `polly-custom<…>` starts from none. */
export function pipelineOfPhases(form: "polly" | "polly-custom", parameters = ""): string {
  const chosen = new Set(form === "polly" ? [...groups["default-opts"], ...groups.end2end] : []);
  for (const word of parameters.split(";").filter(Boolean)) {
    const name = word.replace(/^no-/, "");
    const named = members.get(name);
    if (named === undefined) throw new Error(`unknown phase '${name}'${suggestion(name, members.keys())}`);
    for (const phase of named) chosen[name === word ? "add" : "delete"](phase);
  }
  const passesOf = (table: Record<string, string>): string[] =>
    Object.entries(table).flatMap(([phase, pass]) => (chosen.has(phase) ? pass : []));
  let inner = passesOf(scopPhases).join(",");
  if (form === "polly") {
    inner = inner
      .replace("polly-simplify,polly-optree,polly-delicm,polly-simplify", "hedron-normalize")
      .replace("polly-codegen", "polly-codegen<if-faster>");
  }
  return [...passesOf(functionPhases), ...(inner ? [`scop(${inner})`] : [])].join(",");
}
