import type { Assumption, Input, Scop, ScopArray, Statement } from "../model.ts";
import { countersOf } from "../statement.ts";
import { printAccess, printExpression, printFormula, printTest } from "./print-expression.ts";

/** The whole model, for people. Parts that are empty are left out. */
export function printScop(scop: Scop): string {
  const listed = (title: string, items: readonly string[]): string[] =>
    items.length === 0 ? [] : [`${title} ${items.join(", ")}`];
  const lines = [
    ...listed(
      "parameters",
      scop.parameters.map(({ name }) => name),
    ),
    ...(scop.context.constraints.length === 0 ? [] : [`context ${scop.context}`]),
    ...scop.inputs.flatMap(({ name, source }) =>
      source.kind === "host" ? [] : `input ${name} = ${printSource(source)}`,
    ),
    ...scop.assumptions.map((assumption) => `assume ${printAssumption(assumption)}`),
    ...scop.arrays.map(printArray),
    ...listed("live-out", scop.site?.liveOuts.map(({ array }) => array) ?? []),
    ...scop.statements.flatMap((statement) => [printHeading(statement), `  ${printAssignment(statement)}`]),
  ];
  return `${lines.join("\n")}\n`;
}

function printSource(source: Exclude<Input["source"], { kind: "host" }>): string {
  if (source.kind === "rowLength") return `the length of the rows in ${source.rows[0].table}`;
  const value = printExpression(source.value);
  if (source.kind === "computed") return value;
  if (source.kind === "scan") return `whether ${value} somewhere in ${source.domain}`;
  return `the ${source.kind === "greatest" ? "greatest" : "running sums of"} ${value} over ${source.domain}`;
}

function printAssumption(assumption: Assumption): string {
  switch (assumption.kind) {
    case "holds":
      return `${printTest(assumption.test)} (${assumption.reason})`;
    case "disjoint":
      return `${assumption.arrays.join(" and ")} are disjoint`;
    case "oneToOne":
      return `${assumption.array} is one-to-one`;
  }
}

function printArray({ name, rank, cellBytes, storage }: ScopArray): string {
  const shape = name + "[]".repeat(rank);
  if (storage.kind === "temporary") return `temporary ${shape}: ${storage.type.text}`;
  const base = storage.base.kind === "input" ? storage.base.name : `the rows in ${storage.base.table}`;
  const offset = printFormula(storage.offset);
  const strides = storage.strides.map(printFormula).join(", ");
  return `array ${shape}: ${cellBytes} bytes at ${base}${offset === "0" ? "" : ` + ${offset}`}, strides (${strides})`;
}

function printHeading(statement: Statement): string {
  const { name, domain, position, ordered, reduction } = statement;
  const notes = (ordered ? ", ordered" : "") + (reduction ? `, reduction ${reduction}` : "");
  return `{ ${name}[${countersOf(statement).join(", ")}] : ${domain} } at ${position.join(".")}${notes}`;
}

/** What one instance does: `A[i0] = A[i0] + 1.0`. */
export function printAssignment({ predicate, write, value }: Statement): string {
  const target = value.kind === "indirectWrite" ? "" : `${printAccess(write)} = `;
  return `${predicate ? `if (${printExpression(predicate)}) ` : ""}${target}${printExpression(value)}`;
}
