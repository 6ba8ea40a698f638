import type { Point } from "@hedron/polyhedra";
import { type Access, countersOf, parseScop, type Scop } from "@hedron/scop";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sampling } from "../../../test/support/environment.ts";
import { type Instance, instancesOf } from "../../scop/test/support/instances.ts";
import { Dataflow, readTouches } from "../src/analysis/dependences/dataflow.ts";
import { nestsWithScalars } from "./normalize/random-models.ts";

/** Each instance of `reader` in `where` reads the value that `writer` stored at `instance`. */
function flowDependences(scop: Scop) {
  const flow = Dataflow.of(scop);
  return scop.statements.flatMap((reader) =>
    scop.arrays
      .flatMap(({ name }) => flow.sourcesIn(reader, name))
      .flatMap(({ where, writer, instance }) => (writer ? { writer, instance, reader, where } : [])),
  );
}

test("only the last write before a read is its source", () => {
  const scop = parseScop("for (i = 0; i < n; i++) { S: s = 0; for (k = 0; k < i; k++) T: s += x[k]; U: y[i] = s; }");
  const flows = flowDependences(scop).map(
    ({ writer, instance, reader }) => `${writer.name}[${instance}] -> ${reader.name}`,
  );
  expect(flows.sort()).toEqual(["S[i0] -> T", "S[i0] -> U", "T[i0,i0 - 1] -> U", "T[i0,i1 - 1] -> T"]);
});

const cellOf = ({ array, subscripts }: Access, point: Point) =>
  `${array}[${subscripts.map((value) => value.evaluate(point))}]`;
const countersAt = ({ statement, point }: Instance) => countersOf(statement).map((name) => Number(point.get(name)));
const nameOf = (instance: Instance) => `${instance.statement.name}[${countersAt(instance)}]`;

function byRunning(scop: Scop, parameters: Point): Set<string> {
  const timeOf = (instance: Instance) =>
    instance.statement.position.flatMap((place, depth) => [place, countersAt(instance)[depth] ?? 0]);
  const timed = scop.statements
    .flatMap((statement) => instancesOf(statement, parameters))
    .map((instance) => ({ instance, time: timeOf(instance) }));
  timed.sort((a, b) => a.time.map((value, index) => value - b.time[index]).find(Boolean) ?? 0);
  const lastWrite = new Map<string, string>();
  const flows = new Set<string>();
  for (const { instance } of timed) {
    for (const { access } of readTouches(instance.statement).filter(({ domain }) => domain.contains(instance.point))) {
      const source = lastWrite.get(cellOf(access, instance.point));
      if (source) flows.add(`${source} -> ${nameOf(instance)}`);
    }
    lastWrite.set(cellOf(instance.statement.write, instance.point), nameOf(instance));
  }
  return flows;
}

test("flow dependences are those that running the nest shows", () => {
  const parameters = new Map([
    ["n", 4n],
    ["m", 3n],
  ]);
  const property = fc.property(nestsWithScalars, (text) => {
    const scop = parseScop(text);
    const computed = flowDependences(scop).flatMap(({ writer, instance, reader, where }) =>
      instancesOf(reader, parameters)
        .filter(({ point }) => where.contains(point))
        .map(
          (target) => `${writer.name}[${instance.map((value) => value.evaluate(target.point))}] -> ${nameOf(target)}`,
        ),
    );
    expect(new Set(computed)).toEqual(byRunning(scop, parameters));
  });
  fc.assert(property, sampling(40));
});
