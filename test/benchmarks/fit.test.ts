/** The cost model against the stored timings. It reads no clock. */
import { geometricMean } from "@hedron/cli/statistics";
import { expect, test } from "vitest";
import { casesOf, comparer, regretOf, shareChosenWell } from "../../benchmarks/fit/predictions.ts";
import { storedTimings } from "../../benchmarks/fit/timings.ts";
import { llvmVersion } from "../support/environment.ts";

for (const timings of storedTimings()) {
  test.runIf(`${timings.llvm}` === llvmVersion)(
    `it chooses well for nests left out of the fit: ${timings.machine}`,
    () => {
      const leftOut = casesOf(timings).filter(({ isLeftOut }) => isLeftOut);
      const comparisons = leftOut.flatMap((each) => comparer(each)());
      expect(comparisons.length).toBeGreaterThan(400);
      expect(shareChosenWell(comparisons)).toBeGreaterThanOrEqual(0.78);
      expect(geometricMean(comparisons.map(regretOf))).toBeLessThan(1.15);
    },
  );
}
