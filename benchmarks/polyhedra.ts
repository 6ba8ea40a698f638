/** Prints the cost of typical queries, warm-up included: `npx tsx benchmarks/polyhedra.ts`. */
import {
  atLeast,
  type Constraint,
  nonNegativeForms,
  Polyhedron,
  parametricMaximum,
  parseAffine,
  parseConditions,
  stepsSpent,
} from "@hedron/polyhedra";

function measure(name: string, repetitions: number, action: (round: number) => unknown): void {
  const [stepsBefore, start] = [stepsSpent(), performance.now()];
  for (let round = 0; round < repetitions; round++) action(round);
  const microseconds = (1000 * (performance.now() - start)) / repetitions;
  const steps = (stepsSpent() - stepsBefore) / repetitions;
  console.log(`${name}: ${microseconds.toFixed(0)} µs, ${steps.toFixed(0)} steps`);
}

const polyhedron = (text: string): Polyhedron => parseConditions(text).pieces[0];

const dependence = polyhedron(
  "0 <= t < s < T and 1 <= i, j, a, b < n - 1 and i = a + 1 and j = b and n, T <= 9223372036854775807",
);
const tiled = polyhedron(`0 <= t < T and 1 <= i, j, k < n - 1 and n, T <= 2147483647 and 0 <= t - 32tt < 32
  and 0 <= 2t + i - 32ti < 32 and 0 <= 2t + j - 32tj < 32 and 0 <= 2t + k - 64tk < 64 and 0 <= i - 4u < 4`);
const questions = (...texts: string[]): Constraint[] => texts.map((text) => atLeast(parseAffine(text), 0));
const aboutDependence = questions("i + j - a", "n - j - s", "n - 3", "T - t - 2");
const aboutTiles = questions("ti - 2tt", "tj - ti", "n + 2T - 32ti", "i + j - 2");
const points = ["t", "i", "j", "k", "u"];
const tiles = tiled.shadow(points);
const coefficients = new Map(dependence.variables().map((name) => [name, `c_${name}`]));
const branches = parseConditions("0 <= i, j, k < n and (i < j or i >= j) and (k != i or k = i)");

const unknowns = Array.from({ length: 60 }, (_, index) => `c${index}`);
const schedule = Polyhedron.of(
  unknowns.flatMap((c, index) => {
    const [next, far] = [unknowns[(index + 1) % 60], unknowns[(index + 7) % 60]];
    return questions(c, `${c} + ${next} - 1`, `w - ${c} - ${far}`, `w + ${c} - 2${next}`, `w + ${far} - 2${c}`);
  }),
).and(...questions("w"));

measure("implies, dependence", 20_000, (round) => dependence.implies(aboutDependence[round % 4]));
measure("implies, tiled nest", 10_000, (round) => tiled.implies(aboutTiles[round % 4]));
measure("gist, tiled nest", 500, () => tiled.gist(tiles));
measure("shadow, tiled nest", 200, () => tiled.shadow(points));
measure("project, tiled nest", 50, () => tiled.project(points));
measure("parametricMaximum, dependence", 500, () => parametricMaximum(dependence, ["t", "i", "j"]));
measure("nonNegativeForms, dependence", 500, () => nonNegativeForms(dependence, coefficients, "c"));
measure("coalesce, six pieces", 200, () => branches.coalesce());
measure("lexicographicMinimum, 61 unknowns and 301 rows", 20, () => schedule.lexicographicMinimum(["w", ...unknowns]));
