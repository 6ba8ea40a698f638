/**
 * Normalization: every spelling of a computation should reach the scheduler as the model of its plainest source.
 * Each pass keeps the bits, adds no access that could fault, and stores only to cells that the original stores to.
 */
import type { Scop } from "@hedron/scop";
import { simplifyCases, splitBorders } from "./cases.ts";
import { moveCompanionsFirst } from "./companions.ts";
import { dropDeadInstances, dropOverwrittenWrites, dropUnreadTemporaries } from "./dead-code.ts";
import { applyRewrites, inSequence, isTemporary, mapStatements, type Rewrite, repeatedly } from "./edits.ts";
import { expandAlongPrivateLoops } from "./expand-scalars.ts";
import { shareNodes } from "./expressions.ts";
import { forwardCases } from "./forward-cases.ts";
import { forwardScalars } from "./forward-operands.ts";
import { fuseUpdates } from "./fuse-updates.ts";
import { alwaysSetGuardedScalars } from "./guarded-scalars.ts";
import { inlineBuffers } from "./inline-buffers.ts";
import { inlineSingleUses } from "./inline-single-uses.ts";
import { mapScalarsToCells } from "./map-scalars.ts";
import { mergeStatements } from "./merge-statements.ts";
import { markReductions } from "./reductions.ts";
import { dropRedundantWrites } from "./redundant-writes.ts";
import { rerollGuardedUpdates } from "./reroll.ts";
import { rerollRows } from "./reroll-rows.ts";
import { reuseStoredValues } from "./reuse-stored-values.ts";
import { untile } from "./untile.ts";
import { dropEmptyStatements, dropUnusedArrays } from "./unused.ts";
import { splitWebs } from "./webs.ts";

/** The other rewrites rely on this: no domain or case is empty, and equal reads are one node. */
const prepare = inSequence(dropEmptyStatements, simplifyCases, (flow) => mapStatements(flow, shareNodes));

const tidy = repeatedly(dropUnreadTemporaries, dropRedundantWrites, dropOverwrittenWrites, mergeStatements);

const forward = repeatedly(reuseStoredValues, forwardScalars, simplifyCases, dropUnreadTemporaries, inlineSingleUses);

const dropDeadScalarInstances: Rewrite = (flow) =>
  dropDeadInstances(flow, ({ write }) => isTemporary(flow.scop, write.array));

function pass(...rewrites: readonly Rewrite[]): (scop: Scop) => Scop {
  return (scop) => applyRewrites(scop, prepare, ...rewrites, dropUnusedArrays);
}

/** Removes empty statements, needless writes and cases, and what is then unused; joins the pieces of a statement. */
export const simplify = pass(tidy);

/** Replaces reads of scalars by the cells or the cheap arithmetic that have their values. */
export const forwardOperands = pass(splitWebs, forward);

/** Moves scalars into the cells that their values end in. */
export const mapScalars = pass(splitWebs, reuseStoredValues, mapScalarsToCells);

/** Removes the instances whose values are never seen. */
export const eliminateDeadCode = pass(dropUnreadTemporaries, (flow) => dropDeadInstances(flow, () => true));

/** Gives the iterations of a loop their own copies of each scalar that carries nothing between them. */
export const expandScalars = pass(splitWebs, expandAlongPrivateLoops);

const withLoops = (isBasic: boolean): ((scop: Scop) => Scop) =>
  pass(
    splitWebs,
    inlineBuffers,
    repeatedly(forward, mapScalarsToCells, tidy, splitWebs), // each exposes work for the others
    ...(isBasic ? [] : [moveCompanionsFirst]),
    forwardCases, // only now: an accumulator that found a cell needs no cases
    dropUnreadTemporaries,
    splitBorders,
    dropRedundantWrites,
    repeatedly(rerollGuardedUpdates), // one loop in each round
    ...(isBasic ? [] : [rerollRows]),
    fuseUpdates,
    repeatedly(untile),
    dropDeadScalarInstances, // leaves one instance to write a live-out
    splitWebs,
    ...(isBasic ? [] : [alwaysSetGuardedScalars]),
    expandAlongPrivateLoops,
    markReductions,
  );

export const normalize = withLoops(false);

/** Gives the statements that JSCoP files, and tuning files of version 1, name. */
export const normalizeBasic = withLoops(true);
