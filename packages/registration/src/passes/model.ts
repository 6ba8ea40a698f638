/** Scop passes that rewrite or judge the model, before it has a schedule. */
import { isSlowOperation } from "@hedron/schedule";
import { counter, depthOf, nodesOf, type Scop } from "@hedron/scop";
import { note } from "../regions/context.ts";
import { declined, type ScopTransform } from "../regions/scop-pass.ts";

/** A schedule names the statements, so a model that has one stays as it is. */
export function rewriting(rewrite: (scop: Scop) => Scop, ofBasicModels = rewrite): ScopTransform {
  return ({ scop, schedule }, context) => {
    if (schedule) {
      note(
        context,
        scop.site.nests[0].parent,
        "Skipped",
        "the model is not rewritten, because it has a schedule already",
      );
      return undefined;
    }
    const result = (context.hasBasicModels ? ofBasicModels : rewrite)(scop);
    return result === scop
      ? undefined
      : { kind: "changed", state: { scop: { ...result, site: result.site ?? scop.site } } };
  };
}

/** Nests that share arrays are compared in pairs. Twice as many can use up the budget, only to be tried apart afterwards. */
const mostAdjacentNests = 32;

export const pruneUnprofitable: ScopTransform = ({ scop, schedule }, { options }) => {
  if (schedule || options["polly-process-unprofitable"]) return undefined;
  // An import does not prune, so it would look for the file of the whole region.
  if (scop.site.nests.length > mostAdjacentNests && !options["polly-export"]) {
    const reason = `${scop.site.nests.length} nests are adjacent, and the limit is ${mostAdjacentNests}`;
    return { kind: "declined", reason, tryParts: true };
  }
  if (options["polly-parallel"]) return undefined;
  const isOneLoop = scop.site.nests.length === 1 && scop.statements.every((statement) => depthOf(statement) <= 1);
  return isOneLoop && !staysScalar(scop) ? declined("a single loop is left to LLVM's vectorizer") : undefined;
};

/** LLVM cannot see that the cells are adjacent, or must keep the order of a real that is carried beside slow operations. */
function staysScalar({ arrays, statements }: Scop): boolean {
  const looped = statements.filter((statement) => depthOf(statement) > 0);
  const nodes = nodesOf(...looped.flatMap(({ predicate, value }) => [predicate, value]));
  const carriesReal = looped.some(
    ({ write, value }) => value.type.kind === "float" && write.subscripts.every((each) => !each.mentions(counter(0))),
  );
  return arrays.some(({ isObscure }) => isObscure) || (carriesReal && nodes.some(isSlowOperation));
}
