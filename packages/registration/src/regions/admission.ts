/** The regions that the user's options and pragmas rule out, before any pass runs. */

import { type Expression, nodesOf, type Scop } from "@hedron/scop";
import { adviceClause } from "@hedron/scop-detection";
import type { OptionName } from "../options/table.ts";
import { whyRegionIsCold } from "../profile/heat.ts";
import type { FunctionContext } from "./context.ts";
import { explain } from "./explanation.ts";
import { loopsOf, requestOn } from "./hints.ts";
import { declined, type ScopState, type ScopTransform } from "./scop-pass.ts";

/** The bridge puts this on the loops of a function that opts out, so that they stay out after inlining. */
const optedOutProperty = "hedron.off";

/** Each written array is tested against all others, so nests with arrays of their own are better tested apart. */
const mostOverlapTests = 256;

/** Why the bridge's screening passed over a function in which this region has a model. */
function whyUnpromising({ statements, site }: ScopState["scop"], context: FunctionContext): string {
  const [store] = statements.flatMap(({ value }) => (value.kind === "indirectWrite" && value.origin) || []);
  if (!store) return "the function has no nest that can be modelled; single loops are left to LLVM";
  const message =
    "data choose the subscript of a store, and no inner loop, division or root beside it could run in lanes";
  return explain({ nest: site.nests[0], instruction: store.origin ?? store, message }, context);
}

export const admit: ScopTransform = ({ scop }, context) => {
  if (!context.promising) return declined(whyUnpromising(scop, context));
  const cold = whyRegionIsCold(scop.site, context);
  if (cold) return declined(cold);
  const overlapTests = scop.assumptions.filter((assumption) => assumption.kind === "disjoint");
  // Stored tuning files name regions, so tests that only confirm alias tags have no say in where a region ends.
  const counted = overlapTests.filter(({ tagsDiffer }) => !tagsDiffer).length;
  if (counted > mostOverlapTests && scop.site.nests.length > 1) {
    const reason = `adjacent nests need ${counted} tests for overlap together, and the limit is ${mostOverlapTests}`;
    return { kind: "declined", reason, tryParts: true };
  }
  const removal = adviceClause(context.fn, "remove-hint");
  for (const loop of loopsOf(scop.site, context)) {
    const request = requestOn(loop);
    const reason = loop.properties().has(optedOutProperty)
      ? "the loop comes from a function that opts out"
      : request && `a loop carries the hint ${request}, which is left for LLVM to honour${removal}`;
    if (reason) return { kind: "declined", reason, tryParts: true };
  }
  if (!context.options["polly-use-runtime-alias-checks"] && overlapTests.length > 0) {
    const advice = adviceClause(context.fn, "no-overlap");
    return declined(`arrays may overlap, and -polly-use-runtime-alias-checks is off${advice}`);
  }
  const refused = switchable.find(({ option, isIn }) => !context.options[option] && isIn(scop));
  return refused && { kind: "declined", reason: `${refused.feature}, and -${refused.option} is off`, tryParts: true };
};

const hasNode = ({ statements }: Scop, kind: Expression["kind"]): boolean =>
  statements.some(({ predicate, value }) => nodesOf(predicate, value).some((node) => node.kind === kind));

/** What the model can hold, and an option can rule out. */
const switchable: readonly { option: OptionName; feature: string; isIn(scop: Scop): boolean }[] = [
  { option: "polly-allow-nonaffine", feature: "a read is not affine", isIn: (scop) => hasNode(scop, "indirectRead") },
  { option: "polly-allow-nonaffine", feature: "a store is not affine", isIn: (scop) => hasNode(scop, "indirectWrite") },
  {
    option: "polly-allow-nonaffine-branches",
    feature: "a branch depends on data",
    isIn: (scop) => scop.statements.some(({ predicate }) => predicate) || hasNode(scop, "conditional"),
  },
  {
    option: "polly-invariant-load-hoisting",
    feature: "a load must move ahead of the loops",
    isIn: ({ inputs }) =>
      inputs.some(({ source }) =>
        source.kind === "computed"
          ? nodesOf(source.value).some(({ kind }) => kind === "read" || kind === "indirectRead")
          : source.kind === "rowLength",
      ),
  },
];
