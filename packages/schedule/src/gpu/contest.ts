/** The time of a whole call on a device, as formulas of the sizes. Loops count as the boxes around them. */
import { Affine } from "@hedron/polyhedra";
import {
  affineFormula,
  arrayNamed,
  type Contest,
  type Cost,
  type Formula,
  placementOf,
  readsOf,
  type Statement,
} from "@hedron/scop";
import { accessesOf } from "../analysis/accesses.ts";
import { spanOver } from "../analysis/bounds.ts";
import { counterValue, freeDirections } from "../analysis/rows.ts";
import { usesOf } from "../analysis/storage/layout.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { type Kernel, rates, sum, throughputOf } from "./cost.ts";

const one = affineFormula(Affine.constant(1));

export function deviceCosts(
  problem: Problem,
  kernels: readonly Kernel[],
  work: Formula,
  overwritten: readonly string[],
): Pick<Contest, "overhead" | "throughput"> {
  const cycles = sum(kernels.map((kernel) => throughputOf(problem, kernel)));
  return {
    overhead: [...kernels.flatMap((kernel) => chainOf(problem, kernel)), ...copiesOf(problem, overwritten)],
    throughput: [{ amount: work, rate: cycles / Math.max(1, problem.sizes.valueOf(work)) }],
  };
}

/** A box may hold this many times the bytes that all accesses together could touch, beyond a first megabyte. */
const [sparsest, freeBytes] = [16, 1 << 20];

export function mostBytesFor({ scop }: Problem, work: Formula): Cost {
  const cells = scop.statements.flatMap(accessesOf).map(({ array }) => arrayNamed(scop, array).cellBytes);
  return [
    { amount: one, rate: freeBytes },
    { amount: work, rate: sparsest * sum(cells) },
  ];
}

function volumeOf(statement: Statement, values: readonly Affine[]): Formula {
  return { kind: "product", operands: values.map((value) => spanOver(statement, value) ?? one) };
}

/** The launches, and the steps of one thread in them. */
function chainOf({ sizes }: Problem, { statements, outer, parallel }: Kernel): Cost {
  const statement = sizes.heaviest(statements);
  const host = outer.map((row) => placementOf(row, statement.name));
  const serial = freeDirections(statement, [...outer, ...parallel]).map((direction) =>
    counterValue(direction.findLastIndex((change) => change !== 0n)),
  );
  return [
    { amount: volumeOf(statement, host), rate: rates.launch },
    { amount: volumeOf(statement, [...host, ...serial]), rate: rates.step },
  ];
}

function copiesOf({ scop, sizes }: Problem, overwritten: readonly string[]): Cost {
  return scop.arrays.flatMap(({ name, cellBytes, storage }) => {
    const volumes = usesOf(scop.statements, name).map((use) => volumeOf(use.statement, use.access.subscripts));
    if (storage.kind !== "memory" || volumes.length === 0) return [];
    const isRead = scop.statements.flatMap(readsOf).some(({ access }) => access.array === name);
    const isWritten = scop.statements.some(({ write }) => write.array === name);
    const trips = Number(isRead && !overwritten.includes(name)) + Number(isWritten);
    const amount = volumes.reduce((a, b) => (sizes.valueOf(b) > sizes.valueOf(a) ? b : a));
    return [
      { amount: one, rate: rates.array },
      { amount, rate: trips * cellBytes * rates.copiedByte },
    ];
  });
}
