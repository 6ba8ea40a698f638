/** Nests whose iterations feed one another: substitutions, factorizations, sweeps and dynamic programming. */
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
  type Expression,
  loop,
  root,
  type Statement,
  scalar,
  update,
} from "../syntax.ts";

export function solverLike(random: Random): Statement[] {
  return random.pick([
    substitution,
    elimination,
    leftLooking,
    lineSweeps,
    closure,
    table,
    intervals,
    intervalsByLength,
    orthogonalization,
    nearest,
  ])(random);
}

/** Damped, so that long chains of them stay finite. */
const product = (a: Expression, b: Expression): Expression => binary("multiply", constant(1), a, b);

/** `target -= Σ term` over lower ≤ k < upper, in the cell or through a scalar. */
function subtractSum(random: Random, target: Cell, lower: string, upper: string, term: Expression): Statement[] {
  if (random.chance(0.5)) return [loop("k", lower, upper, [update(target, "subtract", term)])];
  const rest = scalar("rest");
  return [assign(rest, target), loop("k", lower, upper, [update(rest, "subtract", term)]), assign(target, rest)];
}

function substitution(random: Random): Statement[] {
  const [backward, manySides] = [random.chance(0.4), random.chance(0.6)];
  const unknown = (row: string): Cell => (manySides ? cell("X", row, "j") : cell("X", row));
  const [lower, upper] = backward ? ["i + 1", "n"] : ["0", "i"];
  const coefficient = random.pick([cell("A", "i", "k"), cell("A", "k", "i")]);
  const solve = [
    ...subtractSum(random, unknown("i"), lower, upper, product(coefficient, unknown("k"))),
    update(unknown("i"), "divide", cell("A", "i", "i")),
  ];
  const rows = (body: Statement[]): Statement[] => [loop("i", "0", "n", body, backward ? -1 : 1)];
  const sides = (body: Statement[]): Statement[] => (manySides ? [loop("j", "0", "m", body)] : body);
  return random.chance(0.5) ? rows(sides(solve)) : sides(rows(solve));
}

function elimination(random: Random): Statement[] {
  const symmetric = random.chance(0.4);
  const scaleColumn = update(cell("A", "i", "k"), "divide", cell("A", "k", "k"));
  const pivotRow = symmetric ? cell("A", "j", "k") : cell("A", "k", "j");
  const updateRow = loop("j", "k + 1", symmetric ? "i + 1" : random.pick(["n", "m"]), [
    update(cell("A", "i", "j"), "subtract", product(cell("A", "i", "k"), pivotRow)),
  ]);
  const below = (...body: Statement[]): Statement => loop("i", "k + 1", "n", body);
  const step = random.chance(0.5) ? [below(scaleColumn, updateRow)] : [below(scaleColumn), below(updateRow)];
  return [loop("k", "0", "n", [...random.maybe(0.5, swapWithPivot), ...step])];
}

function swapWithPivot(): Statement {
  const [own, held] = [cell("A", "k", "j"), scalar("held")];
  const chosen: Cell = { ...own, folds: [{ kind: "pivot", size: "n" }] };
  return loop("j", "0", "n", [assign(held, own), assign(own, chosen), assign(chosen, held)]);
}

/** For each point, the least distance to a centre, and the first centre that has it. */
function nearest(random: Random): Statement[] {
  const [distance, least, place] = ["distance", "least", "place"].map(scalar);
  const gap = binary("subtract", cell("A", "i", "k"), random.pick([cell("B", "j", "k"), cell("B", "k", "j")]));
  const improve = branch({ kind: "data", relation: "<", left: distance, right: least }, [
    assign(least, distance),
    assign(place, { kind: "index", value: affine("j") }),
  ]);
  const measure = [assign(distance, constant(0)), loop("k", "0", "p", [update(distance, "add", product(gap, gap))])];
  return [
    loop("i", "0", "n", [
      assign(least, constant(1 << 30)),
      assign(place, constant(0)),
      loop("j", "0", "m", [...measure, improve]),
      assign(cell("X", "i"), least),
      assign(cell("Y", "i"), place),
    ]),
  ];
}

function leftLooking(random: Random): Statement[] {
  const symmetric = random.chance(0.5);
  const entry = cell("A", "i", "j");
  const term = product(cell("A", "i", "k"), symmetric ? cell("A", "j", "k") : cell("A", "k", "j"));
  const left = loop("j", "0", "i", [
    ...subtractSum(random, entry, "0", "j", term),
    update(entry, "divide", cell("A", "j", "j")),
  ]);
  const diagonal = cell("A", "i", "i");
  const rest = symmetric
    ? [
        ...subtractSum(random, diagonal, "0", "i", product(cell("A", "i", "k"), cell("A", "i", "k"))),
        assign(diagonal, root(diagonal)),
      ]
    : [loop("j", "i", "n", subtractSum(random, entry, "0", "i", term))];
  return [loop("i", "0", "n", [left, ...rest])];
}

function lineSweeps(random: Random): Statement[] {
  const alongRows = random.chance(0.5);
  const at = (array: string, position: string): Cell =>
    alongRows ? cell(array, "i", position) : cell(array, position, "i");
  const state = scalar("state");
  const forward = random.chance(0.5)
    ? [loop("j", "1", "m", [assign(at("B", "j"), binary("divide", at("A", "j"), at("B", "j - 1")))])]
    : [
        assign(state, constant(0)),
        loop("j", "0", "m", [
          assign(state, binary("add", product(state, constant(7)), at("A", "j"))),
          assign(at("B", "j"), state),
        ]),
      ];
  const backward = loop("j", "0", "m - 1", [update(at("C", "j"), "add", product(at("B", "j"), at("C", "j + 1")))], -1);
  return [loop("i", "0", "n", [...forward, ...random.maybe(0.7, () => backward)])];
}

function closure(random: Random): Statement[] {
  const entry = cell("A", "i", "j");
  const [through, best] = random.pick([
    ["add", "min"],
    ["min", "max"],
  ] as const);
  const [toPivot, held] = [cell("A", "i", "k"), random.chance(0.3) ? scalar("held") : undefined];
  const detour = binary(through, held ?? toPivot, cell("A", "k", "j"));
  const record = random.maybe(0.4, () => assign(cell("B", "i", "j"), cell("B", "k", "j")));
  const relax = random.pick([
    update(entry, best, detour),
    update(entry, "subtract", product(held ?? toPivot, cell("A", "k", "j"))),
    branch({ kind: "data", relation: "<", left: detour, right: entry }, [assign(entry, detour), ...record]),
  ]);
  const row = [...(held ? [assign(held, toPivot)] : []), loop("j", "0", random.pick(["n", "n", "m"]), [relax])];
  return [loop("k", "0", "n", [loop("i", "0", "n", random.chance(0.2) ? [branch(compare("i - k", "!="), row)] : row)])];
}

function table(random: Random): Statement[] {
  const entry = cell("A", "i", "j");
  const match = binary("add", cell("A", "i - 1", "j - 1"), binary("multiply", cell("X", "i"), cell("Y", "j")));
  const gaps = [cell("A", "i - 1", "j"), cell("A", "i", "j - 1")].map((gap) => binary("subtract", gap, constant(1)));
  const second = random.maybe(0.3, () => cell("B", "i", "j"));
  const fill = [
    ...second.map((own) => assign(own, binary("max", cell("B", "i", "j - 1"), gaps[0]))),
    assign(entry, binary(random.pick(["min", "max"]), match, ...gaps, ...second)),
    ...random.maybe(0.4, () => update(scalar("best"), "max", entry)),
  ];
  return [loop("i", "1", "n", [loop("j", "1", "m", fill)])];
}

function intervalsByLength(random: Random): Statement[] {
  const entry = cell("A", "i", "i + j");
  const total = binary("add", cell("A", "i", "k"), cell("A", "k + 1", "i + j"));
  const split = random.chance(0.6)
    ? update(entry, "min", total)
    : branch({ kind: "data", relation: "<", left: total, right: entry }, [
        assign(entry, total),
        assign(cell("B", "i", "i + j"), { kind: "index", value: affine("k") }),
      ]);
  return [loop("j", "1", "n", [loop("i", "0", "n - j", [loop("k", "i", "i + j", [split])])])];
}

function intervals(random: Random): Statement[] {
  const entry = cell("A", "i", "j");
  const split = update(entry, random.pick(["min", "max"]), binary("add", cell("A", "i", "k"), cell("A", "k + 1", "j")));
  const inner = branch(compare("i + 1 - j", "<"), [update(entry, "max", cell("A", "i + 1", "j - 1"))]);
  return [
    loop(
      "i",
      "0",
      "n",
      [loop("j", "i + 1", "n", [...random.maybe(0.5, () => inner), loop("k", "i", "j", [split])])],
      -1,
    ),
  ];
}

function orthogonalization(random: Random): Statement[] {
  const [norm, overlap] = [scalar("norm"), random.pick([scalar("dot"), cell("R", "k", "j")])];
  const overRows = (work: Statement): Statement => loop("i", "0", "m", [work]);
  const [pivot, other] = [cell("A", "i", "k"), cell("A", "i", "j")];
  return [
    loop("k", "0", "n", [
      assign(norm, constant(0)),
      overRows(update(norm, "add", product(pivot, pivot))),
      overRows(update(pivot, "divide", norm)),
      loop("j", "k + 1", "n", [
        assign(overlap, constant(0)),
        overRows(update(overlap, "add", product(pivot, other))),
        overRows(update(other, "subtract", product(pivot, overlap))),
      ]),
    ]),
  ];
}
