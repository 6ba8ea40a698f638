/**
 * How far a change to a region can reach. LLVM grows a bundle along its operands, through phis and across blocks, and
 * weighs the other users of each lane. So a new user of one value may make or break the bundles of distant code.
 */
import {
  type Block,
  type Instruction,
  instructionsOf,
  scalarType,
  successors,
  type UseLists,
  type Value,
} from "@hedron/ir";
import type { PlainBuild } from "./plain-build.ts";

export function isFloat(value: Value): value is Instruction {
  return value.kind === "instruction" && scalarType(value.type).kind === "float";
}

/** The host's blocks of which the plain build bundles floating-point values. */
export function blocksWithBundles(build: PlainBuild): Set<Block> {
  const bundles = instructionsOf(build.fn).filter((each) => isFloat(each) && build.isBundle(each));
  return new Set(bundles.flatMap((bundle) => build.originOf(bundle)?.parent ?? []));
}

/** The values that get new users or sources with a new version of the region: all that enter it, leave it or pass by. */
export function floatsOnBorder(blocks: readonly Block[], uses: UseLists): Instruction[] {
  const inside = new Set(blocks);
  const isOutside = ({ parent }: Instruction): boolean => !inside.has(parent);
  const own = blocks.flatMap(({ instructions }) => instructions);
  const entering = own.flatMap(({ operands }) => operands.filter(isFloat).filter(isOutside));
  const leaving = own.filter((value) => isFloat(value) && uses.usersOf(value).some(isOutside));
  const following = blocks.flatMap(successors).flatMap(({ instructions }) => instructions);
  const merged = following.filter((value) => value.opcode === "phi" && isFloat(value) && isOutside(value));
  return [...entering, ...leaving, ...merged];
}

/** The operations that hang together with the values by bundles. A phi has no origin, so any with a peer may be in one. */
export function tiedByBundles(
  values: readonly Instruction[],
  bundling: ReadonlySet<Block>,
  uses: UseLists,
): Instruction[] {
  const mayBeBundled = (value: Instruction): boolean =>
    value.opcode === "phi"
      ? value.parent.instructions.some((peer) => peer !== value && peer.opcode === "phi" && isFloat(peer))
      : bundling.has(value.parent);
  const neighboursOf = (value: Instruction): Instruction[] =>
    [...value.operands, ...uses.usersOf(value)].filter(isFloat);
  const tied = new Set(values.filter(mayBeBundled));
  for (const value of tied) for (const next of neighboursOf(value).filter(mayBeBundled)) tied.add(next);
  return [...tied].filter(({ opcode }) => opcode !== "phi").flatMap((value) => [value, ...neighboursOf(value)]);
}
