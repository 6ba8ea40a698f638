/**
 * Generalized basis reduction (Lovász and Scarf, 1992; Cook, Rutherford, Scarf and Shallcross, 1993).
 *
 * For a polytope P and a lattice basis b₀, b₁, …, let Fᵢ(c) be the greatest c·(x - y) over x, y ∈ P that agree on
 * b₀ … bᵢ₋₁. The basis is reduced if no integer multiple of bᵢ added to bᵢ₊₁ lowers Fᵢ(bᵢ₊₁), and
 * Fᵢ(bᵢ₊₁) ≥ ¾·Fᵢ(bᵢ). Then P is about as thin across b₀ as across any integer direction.
 */
import Fraction from "fraction.js";
import type { System } from "./encoding.ts";
import { combine, narrow, negated, type Row, unitRow, zeros } from "./row.ts";
import { Tableau } from "./tableau.ts";

/** A primitive integer form that varies little over a bounded, rationally non-empty system of inequalities. */
export function thinDirection({ width, inequalities }: System): Row {
  const blank = zeros(width - 1);
  const pairs = Tableau.of(2 * width - 1, [
    ...inequalities.map((row) => [...row, ...blank]),
    ...inequalities.map((row) => [row[0], ...blank, ...row.slice(1)]),
  ]);
  pairs.restore();
  const basis: Row[] = blank.map((_, index) => unitRow(width, index + 1));
  // levels[i] holds the pairs (x, y) that agree on b₀ … bᵢ₋₁.
  const levels = [pairs];
  for (let i = 0; i + 1 < basis.length; ) {
    const current = extent(levels[i], basis[i]);
    if (i === 0 && current.lt(1)) break;
    const multiplier = bestMultiplier(levels[i], basis[i], basis[i + 1]);
    const [down, up] = [multiplier.floor(), multiplier.ceil()].map((factor) => {
      const direction = combine(1, basis[i + 1], narrow(factor.s * factor.n), basis[i]);
      return { direction, extent: extent(levels[i], direction) };
    });
    const next = down.extent.lte(up.extent) ? down : up;
    basis[i + 1] = next.direction;
    if (next.extent.mul(4).lt(current.mul(3))) {
      [basis[i], basis[i + 1]] = [basis[i + 1], basis[i]];
      i = Math.max(i - 1, 0);
    } else {
      levels[i + 1] = levels[i].clone();
      levels[i + 1].pin(difference(basis[i]));
      levels[i + 1].restore();
      i++;
    }
  }
  return basis[0];
}

/** direction·(x - y), as a form on pairs. */
function difference(direction: Row): Row {
  return [...direction, ...negated(direction).slice(1)];
}

function extent(pairs: Tableau, direction: Row): Fraction {
  const tableau = pairs.clone();
  const objective = tableau.add(difference(direction), "free");
  tableau.minimize(objective);
  return tableau.value(objective).neg();
}

/** The rational α that minimizes the extent of `next + α·current`: the dual value of current·(x - y) = 0. */
function bestMultiplier(pairs: Tableau, current: Row, next: Row): Fraction {
  const tableau = pairs.clone();
  const column = tableau.pin(difference(current));
  tableau.restore();
  const objective = tableau.add(difference(next), "free");
  tableau.minimize(objective);
  const row = tableau.rows[objective];
  return column === 0 ? new Fraction(0) : new Fraction(-BigInt(row[column]), BigInt(row[tableau.width]));
}
