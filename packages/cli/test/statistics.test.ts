import { expect, test } from "vitest";
import { geometricMean, speedUp } from "../src/measure/statistics.ts";

// Log ratios of ±1 have mean 0 and standard error 1 / √(n - 1), which leaves Student's t to be read off.
test.each([
  [2, 12.706],
  [4, 3.182],
  [10, 2.262],
  [30, 2.045],
])("the interval of %i rounds uses t = %f", (rounds, quantile) => {
  const baseline = Array.from({ length: rounds }, (_, round) => Math.exp(round % 2 === 0 ? 1 : -1));
  const { high } = speedUp(
    baseline,
    baseline.map(() => 1),
  );
  expect(Math.log(high) * Math.sqrt(rounds - 1)).toBeCloseTo(quantile, 2);
});

test("a load that slows both builds of a round does not blur the ratio", () => {
  const { ratio, isNoise } = speedUp([1.1, 3.3, 2.2], [1, 3, 2]);
  expect(ratio).toBeCloseTo(1.1);
  expect(isNoise).toBe(false);
});

test("a difference within the scatter is noise", () => {
  expect(speedUp([1.2, 0.9, 1.1], [1, 1, 1]).isNoise).toBe(true);
});

test("a gain and an equal loss cancel", () => {
  expect(geometricMean([4, 0.25, 8])).toBeCloseTo(2);
});
