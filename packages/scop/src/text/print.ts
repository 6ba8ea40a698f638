import type { Assumption, Input, Scop, ScopArray, Statement } from "../model.ts";
import {
  type BandMember,
  type BufferDimension,
  childrenOf,
  type Placement,
  type ScheduleTree,
} from "../schedule-tree.ts";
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
  return source.kind === "scan" ? `whether ${value} somewhere in ${source.domain}` : value;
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
  return `${predicate ? `if (${printExpression(predicate)}) ` : ""}${printAccess(write)} = ${printExpression(value)}`;
}

/** One node to a line, with children indented. */
export function printScheduleTree(tree: ScheduleTree): string {
  return `${treeLines(tree).join("\n")}\n`;
}

function treeLines(tree: ScheduleTree): string[] {
  const [heading, ...details] = nodeLines(tree);
  return [heading, ...[...details, ...childrenOf(tree).flatMap(treeLines)].map((line) => `  ${line}`)];
}

function nodeLines(tree: ScheduleTree): string[] {
  switch (tree.kind) {
    case "leaf":
      return [tree.statement];
    case "sequence":
      return ["sequence"];
    case "band":
      return [tree.permutable ? "permutable band" : "band", ...tree.members.map(printMember)];
    case "jam":
      return [
        `jam, ${tree.lanes} lanes`,
        ...tree.dimensions.map(({ values, size }) => `${size} of ${printPlacement(values)}`),
      ];
    case "pack":
      return [`pack ${printAccess(tree.read)} of ${tree.statement} as ${printLayout(tree.layout)}`];
    case "local":
      return [`local ${tree.array} as ${printLayout(tree.layout)}`];
  }
}

function printMember({ values, independent, threads, holdsWrite }: BandMember): string {
  const notes = [
    independent && "independent",
    threads && `${threads.balance} threads if ${printTest(threads.when)}`,
    holdsWrite && "holds its write",
  ];
  return [`for ${printPlacement(values)}`, ...notes.filter(Boolean)].join(", ");
}

function printPlacement(values: Placement): string {
  return `{ ${[...values].map(([statement, value]) => `${statement}: ${value}`).join("; ")} }`;
}

function printLayout(layout: readonly BufferDimension[]): string {
  return layout.map(({ index, extent }) => `[${index} < ${printFormula(extent)}]`).join("") || "one cell";
}
