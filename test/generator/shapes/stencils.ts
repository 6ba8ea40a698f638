/** Averages of neighbours in one to three dimensions: in place or between two arrays, once or over time steps. */
import { affine } from "../affine.ts";
import type { Random } from "../random.ts";
import {
  assign,
  binary,
  branch,
  type Cell,
  cell,
  compare,
  constant,
  loop,
  type Statement,
  sizeNames,
} from "../syntax.ts";

/** The cell of one time level at these coordinates. */
type Grid = (subscripts: readonly string[]) => Cell;

export function stencilLike(random: Random): Statement[] {
  const counters = ["i", "j", "k"].slice(0, random.pick([1, 2, 2, 2, 3]));
  const grid =
    (array: string): Grid =>
    (subscripts) =>
      cell(array, ...subscripts);
  const sweep = (target: string, source: string): Statement[] => average(random, counters, grid(target), grid(source));
  const levels = random.pick(["named", "named", "named", "rotated", "rotated", "remainder"] as const);
  if (levels === "rotated") {
    const rotated = ["A", "B", "C"].slice(0, random.integer(2, 3));
    const step = [...sweep("B", "A"), ...(rotated.length === 3 ? sweep("C", "B") : [])];
    return [{ ...loop("t", "0", "p", step), rotated }];
  }
  if (levels === "remainder" && counters.length < 3) {
    const level =
      (time: string): Grid =>
      (subscripts) => ({
        ...cell("A", time, ...subscripts),
        folds: [{ kind: "remainder", modulus: 2 }],
      });
    return [loop("t", "0", "p", average(random, counters, level("t + 1"), level("t")))];
  }
  const copyBack = (): Statement[] =>
    overGrid(random, counters, 1, assign(cell("A", ...counters), cell("B", ...counters)));
  const step = random.pick([
    () => sweep("A", "A"),
    () => [...sweep("B", "A"), ...sweep("A", "B")],
    () => [...sweep("B", "A"), ...copyBack()],
    () => [...sweep("B", "A"), ...sweep("C", "B")],
  ])();
  const timed = counters.length === 1 || random.chance(0.7);
  return timed ? [loop("t", "0", random.pick(["p", "p", "4"]), step)] : step;
}

function average(random: Random, counters: readonly string[], target: Grid, source: Grid): Statement[] {
  const variant = random.pick(["interior", "interior", "interior", "clamped", "padded", "red-black"] as const);
  const radius = random.pick([1, 1, 1, 2]);
  const neighbours = random.several(2, 5, () =>
    source(counters.map((counter) => `${counter} + ${random.chance(0.4) ? 0 : random.integer(-radius, radius)}`)),
  );
  const centre = target(counters);
  const work = assign(
    centre,
    binary(
      "multiply",
      constant(neighbours.length > 3 ? 1 : 2),
      binary(
        "add",
        source(counters),
        ...(variant === "clamped" ? neighbours.map((each) => clamped(each, counters.length)) : neighbours),
      ),
    ),
  );
  if (variant === "clamped") return overGrid(random, counters, 0, work);
  if (variant === "interior") return overGrid(random, counters, radius, work);
  if (variant === "red-black") {
    return overGrid(
      random,
      counters,
      radius,
      branch({ kind: "multiple", value: affine(counters.join("+")), modulus: 2 }, [work]),
    );
  }
  // The whole grid is visited, and tests keep the neighbours inside it.
  const border = random.maybe(0.5, () => assign(centre, constant(1)));
  const guarded = counters.reduce<Statement>(
    (inner, counter, at) =>
      branch(
        compare(`${counter} - ${radius}`, ">="),
        [branch(compare(`${counter} + ${radius} - ${sizeNames[at]}`, "<"), [inner])],
        border,
      ),
    work,
  );
  return overGrid(random, counters, 0, guarded);
}

/** The last `rank` subscripts stay inside the grid. */
function clamped(neighbour: Cell, rank: number): Cell {
  const clamps = sizeNames.slice(0, rank).map((size) => ({ kind: "clamp", size }) as const);
  return { ...neighbour, folds: [...(neighbour.folds ?? []), ...clamps] };
}

function overGrid(random: Random, counters: readonly string[], margin: number, work: Statement): Statement[] {
  return (random.chance(0.8) ? counters : random.shuffle(counters)).reduceRight(
    (body, counter) => [
      loop(
        counter,
        `${margin}`,
        `${sizeNames[counters.indexOf(counter)]} - ${margin}`,
        body,
        random.chance(0.9) ? 1 : -1,
      ),
    ],
    [work],
  );
}
