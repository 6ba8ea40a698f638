/**
 * Checks are the branches of `assert`, `at()` and the like, whose other side never returns. A model assumes that they
 * pass. If one would fail, the original loops run, and fail at the same iteration and with the same memory.
 */

import { type Block, terminatorOf, type Value } from "@hedron/ir";
import { Affine, atLeast, type Constraint, type IntegerSet, negations, type Variable } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import { marginOf } from "../evolution/inequalities.ts";
import type { Modelling } from "../modelling.ts";
import { blaming, Declined } from "../rejection.ts";
import type { Check } from "./edges.ts";

export const checksPass = "no assertion or bounds check fails";

/** Assumes that the block's branch does not go to `failure` anywhere in the domain. */
export function assumePassed(modelling: Modelling, from: Block, failure: Block, domain: IntegerSet): Check[] {
  const branch = terminatorOf(from);
  const assume = (test: Value, outcome: boolean): Check[] => {
    const condition = modelling.conditions.of(test, from);
    if (condition) {
      modelling.premises.require(condition.needs, domain);
      const failing = domain.intersect(outcome ? condition.holds.complement() : condition.holds);
      return [{ branch, parameters: ruleOut(modelling, failing) }];
    }
    const parts = conjunctsOf(test, outcome);
    if (parts) return parts.flatMap((part) => assume(part, outcome));
    const margin = marginOf(modelling, test, outcome, from);
    if (!margin && modelling.region.facts.isBasic) throw new Declined("check-on-data");
    if (!margin) return [{ branch, parameters: undefined, failure }];
    const passes = margin.pieces.map(({ where, value }) => ({ where, value, least: 0n, reason: checksPass }));
    modelling.premises.require([...margin.needs, ...passes], domain);
    return [{ branch, parameters: undefined }];
  };
  return blaming(branch, () => assume(branch.operands[0], branch.blocks[0] !== failure));
}

/** Assumes what a respelling requires in the block. */
export function assumeRequired({ region, conditions, premises }: Modelling, block: Block, domain: IntegerSet): void {
  for (const { holds, reason } of region.facts.obligations.requirements.filter((each) => each.block === block)) {
    const condition = conditions.of(holds, block);
    if (!condition) throw new Declined("unknown-trip-count");
    premises.require(condition.needs, domain);
    premises.exclude(domain.subtract(condition.holds), reason);
  }
}

/** The values that all have the outcome exactly if the test has it. */
function conjunctsOf(test: Value, outcome: boolean): readonly Value[] | undefined {
  if (test.kind !== "instruction") return undefined;
  if (test.opcode === "freeze" || test.opcode === (outcome ? "and" : "or")) return test.operands;
  if (test.opcode !== "select") return undefined;
  const [first, ifTrue, ifFalse] = test.operands;
  const [second, cutShort] = outcome ? [ifTrue, ifFalse] : [ifFalse, ifTrue];
  return cutShort.kind === "integer" && (cutShort.value === 0n) === outcome ? [first, second] : undefined;
}

/**
 * Each piece of the set is emptied by one constraint on the parameters. LLVM spells `j >= size` as `j == size`, which
 * a negative size would also avoid, and so would an empty loop; ordinary sizes satisfy neither.
 */
function ruleOut({ premises }: Modelling, failing: IntegerSet): Variable[] | undefined {
  const isOrdinary = (constraint: Constraint): boolean => {
    const positive = constraint.expression.variables().map((name) => atLeast(Affine.variable(name), 2));
    return !premises.known.and(constraint, ...positive).isEmpty();
  };
  for (const piece of failing.pieces) {
    if (premises.isEmpty(piece)) continue;
    const possible = piece.intersect(premises.known);
    const values = possible.shadow(possible.variables().filter(isCounter)).gist(premises.known);
    const ways = values.constraints.flatMap(negations).filter(isOrdinary);
    if (ways.length === 1) premises.assume(ways[0], checksPass);
  }
  premises.exclude(failing, checksPass);
  return premises.isEmpty(failing) ? failing.variables().filter((name) => !isCounter(name)) : undefined;
}
