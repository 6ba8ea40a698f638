/** The roundings that a region's new code depends on, or may disturb. */
import { type Block, type Instruction, UseLists, type Value } from "@hedron/ir";
import { type Assumption, printTest, type Scop, type Site } from "@hedron/scop";
import { Declined } from "../rejection.ts";
import { floatsOnBorder, isFloat, tiedByBundles } from "./bundles.ts";
import type { Roundings } from "./roundings.ts";
import { notAllUnits } from "./split-sums.ts";

/**
 * The products to write down as fused or rounded. Declines if the plain build's choice for one cannot be told.
 * The blocks that hand floating-point values to the region or take them count too, and all that bundles tie to
 * those values: LLVM bundles operations into vectors by their users, which change, and a bundle may be fused otherwise.
 */
export function roundingsAround(
  blocks: readonly Block[],
  { fused, rounded, untold, strayed, bundling, unpinned }: Roundings,
): Pick<Site, "fusedProducts" | "roundedProducts"> {
  if (fused.size + rounded.size + untold.size === 0) return {};
  const own = blocks.flatMap(({ instructions }) => instructions);
  const uses = new UseLists(blocks[0].parent);
  const given = own.flatMap(({ operands }) => operands).filter(isComputedFloat);
  const taking = new Set(own.filter(isComputedFloat).flatMap((value) => uses.usersOf(value)));
  for (const user of taking) if (user.opcode === "phi") for (const next of uses.usersOf(user)) taking.add(next);
  const tied = tiedByBundles(floatsOnBorder(blocks, uses), bundling, uses);
  const zone = new Set([...blocks, ...[...given, ...taking, ...tied].map(({ parent }) => parent)]);
  const operations = [...zone].flatMap(({ instructions }) => instructions);
  const obstacle = operations.find((operation) => untold.has(operation)) ?? [...strayed][0];
  if (obstacle) throw new Declined("contraction", obstacle, untold.get(obstacle));
  const loose = tied.find((operation) => unpinned.has(operation));
  if (loose) throw new Declined("contraction", loose, "its choice hangs on which operations share a vector");
  return {
    fusedProducts: operations.filter((operation) => fused.has(operation)),
    roundedProducts: operations.filter((operation) => rounded.has(operation)),
  };
}

/** What keeps new code from the calls in which the plain build takes a multiply-add of the region apart. Declines if nothing does. */
export function unsplitSums(scop: Scop, blocks: readonly Block[], { split }: Roundings): Assumption[] {
  const assumptions = split
    .filter(({ sum }) => blocks.includes(sum.parent))
    .map(({ sum, units }) => {
      const assumption = notAllUnits(scop, units);
      if (!assumption) throw new Declined("contraction", sum, "it may fuse a sum's terms in only some iterations");
      return assumption;
    });
  return [...new Map(assumptions.map((each) => [each.kind === "holds" && printTest(each.test), each])).values()];
}

function isComputedFloat(value: Value): value is Instruction {
  return isFloat(value) && value.opcode !== "load";
}
