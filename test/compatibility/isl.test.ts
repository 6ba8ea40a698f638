/** Memory-based dependences and last writers agree with isl's on the same model. */
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { definedFunctions, parseModule } from "@hedron/ir";
import { dependencesOf } from "@hedron/schedule";
import { parseScop } from "@hedron/scop";
import { detectScops } from "@hedron/scop-detection";
import fc from "fast-check";
import { expect, test } from "vitest";
import { allBenchmarks } from "../../benchmarks/catalog.ts";
import { randomNests } from "../../packages/schedule/test/support/random-nests.ts";
import { sampling } from "../support/environment.ts";
import { disagreementsWithIsl } from "../support/isl.ts";
import { vectorizerStartIr } from "../support/vectorizer-start.ts";

test("on random nests", async () => {
  const models = fc.sample(randomNests, sampling(40)).map((text) => parseScop(text));
  expect(await disagreementsWithIsl(models)).toEqual([]);
});

/** Coprime factors and offsets past 2^53. The subscripts meet only where large terms cancel exactly. */
const factor = fc.constantFrom(2n ** 31n - 1n, 2n ** 53n + 1n, 2n ** 61n - 1n);
const hugeSubscripts = fc
  .tuple(factor, fc.array(fc.bigInt(-2n, 2n), { minLength: 6, maxLength: 6 }), fc.constantFrom("i", "j"))
  .map(([large, [a, b, c, d, e, f], row]) => {
    const [written, read] = [
      `${large} * i + ${large + a} * j`,
      `${large} * ${row} + ${large + a} * ${row === "i" ? "j" : "i"}`,
    ];
    return `for (i = 0; i < n; i++) for (j = 0; j < 4; j++) {
      A[${written}] = A[${read} + ${b * large + c * (large + a)}] + B[i + ${large + d}][j];
      B[i + ${large + e}][j + ${f}] = A[${written} + ${d * large + f}];
    }`;
  });

test("with coefficients beyond the fast arithmetic", async () => {
  const models = fc.sample(hugeSubscripts, sampling(12)).map((text) => parseScop(text));
  const carriers = models.flatMap(dependencesOf).map(({ kind, sourceAccess }) => `${kind} on ${sourceAccess.array}`);
  expect(carriers).toEqual(expect.arrayContaining(["flow on A", "anti on A", "output on A", "flow on B"]));
  expect(await disagreementsWithIsl(models)).toEqual([]);
});

test.each(allBenchmarks().filter(({ group }) => group === "solvers"))("on the models of $name", async ({ source }) => {
  const ir = vectorizerStartIr(readFileSync(source, "utf8"), { flags: [`-I${dirname(source)}`] });
  const models = [...definedFunctions(parseModule(ir))].flatMap((fn) => detectScops(fn).scops.map(({ scop }) => scop));
  expect(models).not.toEqual([]);
  expect(await disagreementsWithIsl(models)).toEqual([]);
});

test("a missing dependence is noticed", async () => {
  const model = parseScop("for (i = 0; i < n; i++) A[i + 1] = A[i] + A[i + 2];");
  const withoutAnti = (scop) => dependencesOf(scop).filter(({ kind }) => kind !== "anti");
  expect(await disagreementsWithIsl([model], withoutAnti)).toEqual([expect.stringMatching(/^model 0, anti: isl has/)]);
});
