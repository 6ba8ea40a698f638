import { type Affine, Polyhedron } from "@hedron/polyhedra";
import type { Formula } from "../formula.ts";
import type { ScopArray } from "../model.ts";
import type { ScheduledScop } from "../schedule-tree.ts";
import { countersOf } from "../statement.ts";
import { printFormula } from "../text/print-expression.ts";
import { arrayNames, elementTypeOf, islNames, type JscopDocument, listedAccesses } from "./document.ts";
import { flatScheduleOf } from "./flat-schedule.ts";

/** The text of a JSCoP file, with sorted keys. */
export function exportJscop({ scop, tree }: ScheduledScop, heading: Pick<JscopDocument, "name" | "location">): string {
  const parameters = islNames(scop.parameters.map(({ name }) => name));
  const statementNames = islNames(scop.statements.map(({ name }) => name));
  const arrays = arrayNames(scop);
  const renamed = (name: string): string => parameters.get(name) ?? name;
  const notation = (tuples: string, where = Polyhedron.universe): string => {
    const conditions = where.constraints.length > 0 ? ` : ${where.rename(renamed)}` : tuples === "" ? " : " : "";
    return `${parameters.size > 0 ? `[${[...parameters.values()].join(", ")}] -> ` : ""}{ ${tuples}${conditions} }`;
  };
  const vector = (values: readonly Affine[]): string => `[${values.map((value) => value.rename(renamed)).join(", ")}]`;
  const flat = flatScheduleOf(tree);

  const document: JscopDocument = {
    arrays: scop.arrays
      .filter(({ rank }) => rank > 0)
      .map((array) => ({
        name: `${arrays.get(array.name)}`,
        sizes: sizesOf(array),
        type: elementTypeOf(scop, array.name),
      })),
    context: notation("", scop.context),
    location: heading.location,
    name: heading.name,
    statements: scop.statements.map((statement) => {
      const name = statementNames.get(statement.name);
      const instance = `${name}[${countersOf(statement).join(", ")}]`;
      return {
        accesses: listedAccesses(statement).map(({ kind, access }) => ({
          kind,
          relation: notation(`${instance} -> ${arrays.get(access.array)}${vector(access.subscripts)}`),
        })),
        domain: notation(instance, statement.domain),
        name,
        schedule: notation(`${instance} -> ${vector(flat.get(statement.name) ?? [])}`),
      };
    }),
  };
  return `${JSON.stringify(document, null, 3)}\n`;
}

/** The model has strides, and the size of a dimension is the quotient of two. */
function sizesOf({ rank, storage }: ScopArray): string[] {
  return Array.from({ length: rank }, (_, d) =>
    d === 0 || storage.kind === "temporary" ? "*" : quotient(storage.strides[d - 1], storage.strides[d]),
  );
}

function quotient(outer: Formula, inner: Formula): string {
  if (outer.kind === "affine" && inner.kind === "affine" && inner.value.isConstant) {
    const divisor = inner.value.constant;
    if (divisor > 0n && outer.value.constant % divisor === 0n && outer.value.content() % divisor === 0n) {
      return `${outer.value.floorDiv(divisor)}`;
    }
  }
  return `(${printFormula(outer)}) / (${printFormula(inner)})`;
}
