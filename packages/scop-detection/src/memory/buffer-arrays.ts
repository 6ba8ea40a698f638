/** The temporary arrays that stand for the buffers which a region's loops allocate. */
import type { Instruction } from "@hedron/ir";
import { Affine, abs, Polyhedron } from "@hedron/polyhedra";
import { Polynomial } from "../evolution/polynomial.ts";
import type { Base, Need } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";
import { obstacleIn } from "../regions/effects.ts";
import { Declined } from "../rejection.ts";
import type { Reference } from "./references.ts";
import type { Shape } from "./shapes.ts";

/** A request for more is one that may be meant to fail. */
const largestBuffer = 2n ** 32n;

/** The instruction of the region that allocates the base, if one does. */
export function allocationOf({ region }: Modelling, base: Base): Instruction | undefined {
  const source = base.kind === "fixed" ? base.pointer.source : undefined;
  return source?.kind === "host" ? region.definition(source.value) : undefined;
}

/** Where a buffer cannot become a temporary, its allocation is in the way like any other call. */
export function asObstacle(allocation: Instruction): Declined {
  return obstacleIn(allocation) ?? new Declined("call", allocation);
}

/** Assumes that the allocation succeeds. `new` with a negative length throws, and the original loops must do so. */
export function assumeAllocated(modelling: Modelling, allocation: Instruction): void {
  const { region, control, evolution, premises } = modelling;
  if (allocation.opcode !== "call") return;
  const found = evolution.at(allocation.operands[0], region.loopOf(allocation.parent));
  const size = found && evolution.arithmetic(64, allocation.parent).read(found, "signed");
  if (!size) throw asObstacle(allocation);
  const reason = "each buffer that the loops allocate has a moderate size";
  const limits = size.pieces.map(({ where, value }) => ({ where, value, least: 0n, greatest: largestBuffer, reason }));
  premises.require([...size.needs, ...limits], control.reachOf(allocation.parent).domain);
}

/**
 * The subscripts that tell one iteration's buffer from another's. A temporary has no addresses that the guard could
 * compare, so each subscript is assumed to stay within its row.
 */
export function leadingSubscriptsOf(
  { region, premises }: Modelling,
  allocation: Instruction,
  references: readonly Reference[],
  { dimensions, isOneToOne }: Shape,
): Affine[] {
  const [{ type, bytes }] = references;
  const innermost = dimensions.at(-1)?.stride.asConstant ?? (dimensions.length === 0 ? bytes : 0n);
  if (abs(innermost) < bytes || references.some((other) => other.type !== type)) throw asObstacle(allocation);
  for (const [d, { stride, subscripts }] of isOneToOne ? [] : dimensions.slice(1).entries()) {
    const extent = dimensions[d].stride.affineRatio(stride);
    if (!extent) throw asObstacle(allocation);
    const need = (value: Affine): Need => ({
      where: Polyhedron.universe,
      value: Polynomial.from(value),
      least: 0n,
      reason: "the subscripts of a buffer stay within its rows",
    });
    for (const [k, { domain }] of references.entries())
      premises.require([subscripts[k], extent.minus(subscripts[k]).minus(1)].map(need), domain);
  }
  return region.loopsAround(region.loopOf(allocation.parent)).map((loop) => Affine.variable(region.counterOf(loop)));
}
