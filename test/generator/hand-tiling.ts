/** Cuts loops into tiles, as programmers do by hand. The same instances run, though not in the same order. */
import { type Affine, variable } from "./affine.ts";
import { allStatements, isRegular, type Loop, type Statement } from "./syntax.ts";

const widths = [12, 7];

export function tiledByHand(body: readonly Statement[]): readonly Statement[] {
  // In another order, a cell of a local array might be read before it is set.
  if (allStatements(body).some((each) => each.kind === "loop" && each.local)) return body;
  return body.map((statement) => (statement.kind === "loop" ? tiled(statement) : statement));
}

/** The loop, and with it the one that it holds if the two span a rectangle. */
function tiled(outer: Loop): Loop {
  if (outer.isCollapsed) return outer;
  if (!canTile(outer)) return { ...outer, body: tiledByHand(outer.body) };
  const [inner, ...others] = outer.body;
  const slides = ({ terms }: Affine): boolean => terms.some(([name]) => name === outer.counter);
  const isRectangle =
    others.length === 0 && inner?.kind === "loop" && canTile(inner) && !slides(inner.lower) && !slides(inner.upper);
  if (!isRectangle) return tiles(outer, 0, points(outer, 0));
  return tiles(outer, 0, tiles(inner, 1, points({ ...outer, body: [points(inner, 1)] }, 0)));
}

function canTile(loop: Loop): boolean {
  return loop.step === 1 && !loop.rotated && isRegular(loop);
}

function tiles(loop: Loop, level: number, inside: Loop): Loop {
  return { ...loop, counter: tileCounter(loop), step: widths[level], body: [inside] };
}

function points(loop: Loop, level: number): Loop {
  return { ...loop, lower: variable(tileCounter(loop)), mostTrips: widths[level] };
}

function tileCounter({ counter }: Loop): string {
  return counter + counter;
}
