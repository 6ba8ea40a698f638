import { Affine } from "@hedron/polyhedra";
import {
  type Assumption,
  affineFormula,
  countersOf,
  type Formula,
  type ScheduleTree,
  type Statement,
  type Test,
} from "@hedron/scop";
import { spanOver } from "./bounds.ts";
import type { CostModel } from "./cost/model.ts";
import { type Box, leavesOf, nestOf } from "./cost/nest.ts";
import { counterValue } from "./rows.ts";

/** Below this many instances, the run-time tests and the set-up of tiles cost more than the new order gains. */
const leastInstances = 4096;

/** Sends small and very thin problems to the original loops. */
export function sizeAssumption(model: CostModel, statements: readonly Statement[], tree: ScheduleTree): Assumption {
  const instances = ({ statement }: Box): number => model.sizes.shapeOf(statement).instances;
  const boxes = leavesOf(nestOf(model, statements, tree)).map(({ boxes: [box] }) => box);
  const most = Math.max(...boxes.map(instances));
  const tests = new Map(
    boxes
      .filter((box) => instances(box) > most / 4)
      .map(isLarge)
      .map((test) => [testKey(test), test]),
  );
  return {
    kind: "holds",
    reason: "the loops are long enough to gain",
    test: { kind: "any", operands: [...tests.values()] },
  };
}

function isLarge({ statement, jam, steps }: Box): Test {
  const spans = countersOf(statement).map((_, depth) => spanOver(statement, counterValue(depth)));
  const atLeast = (least: number, right: Formula | undefined): Test[] =>
    right ? [{ kind: "atMost", left: affineFormula(Affine.constant(least)), right }] : [];
  // A tile that is mostly empty does the work of a full one; and a new innermost loop should be worth entering.
  const filled = (jam?.steps ?? []).flatMap(({ counter, trips }) => atLeast(Math.ceil(trips / 4), spans[counter]));
  const innermost = steps.at(-1)?.counter ?? -1;
  const entered = innermost !== spans.length - 1 && !jam ? atLeast(4, spans[innermost]) : [];
  const volume: Formula = { kind: "product", operands: spans.filter((span) => span !== undefined) };
  return { kind: "all", operands: [...atLeast(leastInstances, volume), ...filled, ...entered] };
}

function testKey(test: Test): string {
  return JSON.stringify(test, (_, value: unknown) => (value instanceof Affine ? value.key : value));
}
