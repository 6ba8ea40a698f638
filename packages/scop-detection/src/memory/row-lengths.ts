import { Affine, atLeast, atMost, IntegerSet, Polyhedron, type Variable } from "@hedron/polyhedra";
import { isCounter, type RowRange } from "@hedron/scop";
import type { RowEnds } from "../evolution/invariants.ts";
import type { Modelling } from "../modelling.ts";
import { neverSee } from "./alias-tags.ts";
import { affinePointer, type Reference } from "./references.ts";

const pointerBytes = 8n;

/**
 * The rows whose ends two loads read, if those are exactly the rows of one whole loop, whatever the data and the late
 * parameters, and if those loads see no write of the region.
 */
export function rowRangeOf(
  modelling: Modelling,
  { start, end, gap }: RowEnds,
  writes: readonly Reference[],
  isLate: (name: Variable) => boolean,
): RowRange | undefined {
  const { region, control, premises, invariants } = modelling;
  const { domain, guarded } = control.reachOf(start.parent);
  const isLeftAlone = neverSee(
    [start, end],
    writes.map(({ instruction }) => instruction),
  );
  const [address, ...others] = affinePointer(modelling, start.operands[0], start)?.pieces ?? [];
  const offset = address?.value.asAffine;
  if (guarded || !isLeftAlone || !offset || offset.hasFloors || others.length > 0 || address.base?.kind !== "fixed")
    return undefined;

  const [counter, ...further] = offset.variables().filter(isCounter);
  const loop = region.loopsAround(region.loopOf(start.parent)).find((around) => region.counterOf(around) === counter);
  const [firsts, lasts] = [loop && control.firstCountOf(loop)?.pieces, loop && control.rangeOf(loop)?.last];
  const [first, last] = [firsts?.[0].value.asAffine, lasts?.[0].value];
  if (further.length > 0 || !first || !last || firsts?.length !== 1 || lasts?.length !== 1) return undefined;
  const used = [domain, offset, first, last].flatMap((part) => part.variables());
  if (used.some(isLate) || [first, last].some((bound) => bound.variables().some(isCounter))) return undefined;

  const read = domain
    .intersect(premises.known)
    .project(domain.variables().filter((name) => isCounter(name) && name !== counter));
  const whole = Polyhedron.of([atLeast(Affine.variable(counter), first), atMost(Affine.variable(counter), last)]);
  const entered = read.project([counter]);
  if (!entered.intersect(whole).isSubsetOf(read) || !read.isSubsetOf(IntegerSet.of(whole))) return undefined;
  return {
    table: invariants.nameOf(address.base.pointer, "base"),
    offset: offset.substitute(new Map([[counter, first]])),
    step: offset.coefficient(counter),
    count: last.minus(first).plus(1),
    gap,
    when: entered.project(entered.variables().filter(isLate)).coalesce(),
  };
}

/** Whether the rows lie between their table and a pointer up to which the function counts elements, as `size()` does. */
export function liesInContainer({ invariants, parameters }: Modelling, range: RowRange): boolean {
  const { table, offset, step, count, gap, when } = range;
  const isInside = (start: Affine, bytes: Affine): boolean =>
    when.isSubsetOf(IntegerSet.of(Polyhedron.of([atLeast(start, 0), atMost(start.plus(gap + pointerBytes), bytes)])));
  const extremes = [offset, offset.plus(count.minus(1).times(step))];
  return parameters
    .containerBytes(invariants.named(table))
    .some((bytes) => extremes.every((row) => isInside(row, bytes)));
}
