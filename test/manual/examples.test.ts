import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { inCheckout } from "../support/paths.ts";

test("the example that uses polyhedra alone judges three orders", () =>
  inFolder({}, async ({ run }) => {
    const { stdout } = await run(inCheckout("node_modules/.bin/tsx"), [inCheckout("examples/legal-orders.ts")]);
    expect(stdout).toContain("[i, j] is legal\n[j, i] is illegal\n[i + j, i] is legal\n");
  }));
