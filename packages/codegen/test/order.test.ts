import { type Affine, parseAffine } from "@hedron/polyhedra";
import { countersOf, parseScop, placementOf, type ScheduleTree, type Scop, statementsOf } from "@hedron/scop";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sampling } from "../../../test/support/environment.ts";
import { instancesOf } from "../../scop/test/support/instances.ts";
import { buildAst, printAst } from "../src/index.ts";
import { band, jam, sequence } from "./support/trees.ts";
import { walk } from "./support/walk.ts";

const names = ["S", "T", "U"];
const small = fc.integer({ min: -2, max: 2 });
const size = fc.integer({ min: 2, max: 4 });

/** Each statement writes the cell that its counters name. */
const nest = fc.record({
  start: fc.constantFrom("0", "1", "-2", "m - 3"),
  end: fc.constantFrom("n", "n - 1", "m", "4"),
  innerStart: fc.constantFrom("0", "1", "i", "i + 1", "-i", "2 * i - 3"),
  innerEnd: fc.constantFrom("m", "n", "i", "n - i", "m + i", "3"),
  condition: fc.constantFrom(
    "n > -9",
    "n > -9",
    "m > 2",
    "j == i",
    "j == 2",
    "3 * j >= 2 * i + 1",
    "(i + j + 40) % 2 == 0",
    "(j + 40) % 3 == 1",
    "(j + 40) / 4 < (i + 44) / 4",
  ),
  isShallow: fc.constantFrom(false, false, false, true),
  shifts: fc.tuple(small, small),
});

const schedule = fc.record({
  rows: fc.oneof(
    fc.constant([1, 0, 0, 1]),
    fc.tuple(small, small, small, small).filter(([a, b, c, d]) => a * d !== b * c),
  ),
  shape: fc.constantFrom("plain", "tiles", "strip", "jam rows", "jam both", "split"),
  sizes: fc.tuple(size, size),
});

function modelOf(nests): Scop {
  const loops = nests.map(({ start, end, innerStart, innerEnd, condition, isShallow }, index) => {
    const name = names[index];
    const inner = `for (j = ${innerStart}; j < ${innerEnd}; j++) if (${condition}) ${name}: ${name}0[i][j] = 0;`;
    return `for (i = ${start}; i < ${end}; i++) ${isShallow ? `${name}: ${name}0[i] = 0;` : inner}`;
  });
  return parseScop(loops.join("\n"));
}

function treeOf(scop: Scop, nests, { rows: [a, b, c, d], shape, sizes: [height, width] }): ScheduleTree {
  const all = scop.statements.map(({ name }) => name);
  const row = (first: number, second: number, index: number, wrap = (text: string) => text) =>
    Object.fromEntries(
      scop.statements.map((statement) => {
        const shift = nests[names.indexOf(statement.name[0])].shifts[index];
        const inner = countersOf(statement).length > 1 ? ` + ${second}*i1` : "";
        return [statement.name, wrap(`${first}*i0${inner} + ${shift}`.replaceAll("+ -", "- "))];
      }),
    );
  const [outer, inner] = [row(a, b, 0), row(c, d, 1)];
  const outerTiles = row(a, b, 0, (text) => `floor((${text})/${height})`);
  const innerTiles = row(c, d, 1, (text) => `floor((${text})/${width})`);
  const leaves = sequence(...all);
  if (shape === "plain") return band([outer, inner], leaves);
  if (shape === "tiles") return band([outerTiles, innerTiles, outer, inner], leaves);
  if (shape === "strip") return band([innerTiles, outer, inner], leaves);
  if (shape === "jam rows") return band([outerTiles], jam([[outer, height]], 1, band([inner], leaves)));
  if (shape === "jam both")
    return band(
      [outerTiles, innerTiles],
      jam(
        [
          [outer, height],
          [inner, width],
        ],
        1,
        leaves,
      ),
    );
  return band([outer], sequence(...all.map((name) => band([inner], name))));
}

/** The time of a statement's instances, by the definition of the tree. */
function timeOf(tree: ScheduleTree, name: string, points: Affine[] = []): Affine[] {
  if (tree.kind === "leaf") return points;
  if (tree.kind === "band")
    return [...tree.members.map(({ values }) => placementOf(values, name)), ...timeOf(tree.child, name, points)];
  if (tree.kind === "jam")
    return timeOf(
      tree.child,
      name,
      tree.dimensions.map(({ values, size }) => placementOf(values, name).mod(size)),
    );
  if (tree.kind !== "sequence") return timeOf(tree.child, name, points);
  const index = tree.children.findIndex((child) => statementsOf(child).includes(name));
  return [parseAffine(`${index}`), ...timeOf(tree.children[index], name, points)];
}

test("the AST visits exactly the instances, in the order of the schedule", () => {
  let visits = 0;
  const property = fc.property(fc.array(nest, { minLength: 1, maxLength: 3 }), schedule, (nests, choice) => {
    const scop = modelOf(nests);
    fc.pre(scop.statements.length > 0);
    const tree = treeOf(scop, nests, choice);
    const ast = buildAst({ scop, tree });
    for (const [n, m] of [
      [0n, 3n],
      [1n, 1n],
      [5n, 2n],
      [4n, 7n],
      [9n, 8n],
    ]) {
      const parameters = new Map([
        ["n", n],
        ["m", m],
      ]);
      const expected = scop.statements
        .flatMap((statement) => instancesOf(statement, parameters))
        .map(({ statement: { name, write }, point }) => ({
          text: `${name} ${write.subscripts.map((value) => value.evaluate(point))}`,
          time: timeOf(tree, name).map((value) => Number(value.evaluate(point))),
        }))
        .sort((a, b) => a.time.map((value, index) => value - b.time[index]).find(Boolean) ?? 0);
      const visited: string[] = [];
      walk(ast.body, parameters, ({ assignment: { name, write } }, point) => {
        visited.push(`${name} ${write.subscripts.map((value) => value.evaluate(point))}`);
      });
      expect(visited, `n = ${n}, m = ${m}\n${printAst(ast)}\n`).toEqual(expected.map(({ text }) => text));
      visits += visited.length;
    }
  });
  fc.assert(property, sampling(120));
  expect(visits).toBeGreaterThan(3000);
});
