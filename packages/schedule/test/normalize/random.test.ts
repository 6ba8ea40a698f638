import { printAssignment, type Scop } from "@hedron/scop";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sampling } from "../../../../test/support/environment.ts";
import * as passes from "../../src/analysis/normalize/index.ts";
import { nestsWithScalars } from "./random-models.ts";
import { expectSameBehaviour, model } from "./support.ts";

const { numRuns, seed } = sampling(40);

test.each(Object.entries(passes))("%s keeps the behaviour of random nests", { timeout: 0 }, (_, pass) => {
  const text = (scop: Scop) => scop.statements.map(printAssignment).join();
  let changed = 0;
  const property = fc.property(nestsWithScalars, fc.boolean(), (source, hasLiveOut) => {
    const before = model(source, ...(hasLiveOut && /\bs =/.test(source) ? ["s"] : []));
    const after = pass(before);
    if (text(after) !== text(before)) changed++;
    expectSameBehaviour(before, after);
  });
  fc.assert(property, { numRuns, seed });
  expect(changed).toBeGreaterThan(numRuns / 4);
});
