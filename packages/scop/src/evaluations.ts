/**
 * The one list of what a model computes. Whatever asks which memory a region touches starts from here, so that no
 * kind of read can be left out of a test for overlap.
 */
import { Affine, IntegerSet, type Variable } from "@hedron/polyhedra";
import { type Access, type Expression, isIndirect, nodesOf } from "./expression.ts";
import type { Input, Scop, Statement } from "./model.ts";
import { countersOf, isCounter } from "./statement.ts";

/** `if (predicate) write = value` at each point of `domain`. An input has only a value. */
export interface Evaluation {
  /** The guard evaluates inputs, the new loops evaluate statements, and nothing evaluates an idle write. */
  readonly role: "input" | "statement" | "idle";
  readonly domain: IntegerSet;
  readonly counters: readonly Variable[];
  readonly predicate?: Expression;
  readonly value: Expression;
  readonly write?: Access;
}

export function evaluationsOf({ inputs, statements, idleWrites = [] }: Scop): Evaluation[] {
  // A domain may repeat the assumption that a scan finds nothing. Memory is tested before the scans have run.
  const scans = new Map(inputs.flatMap(({ name, source }) => (source.kind === "scan" ? [[name, Affine.zero]] : [])));
  const settled = (statement: Statement): Statement =>
    statement.domain.variables().some((name) => scans.has(name))
      ? { ...statement, domain: statement.domain.substitute(scans) }
      : statement;
  return [
    ...statements.map((statement) => ofStatement(settled(statement), "statement")),
    ...idleWrites.map((statement) => ofStatement(settled(statement), "idle")),
    ...inputs.flatMap(ofInput),
  ];
}

function ofStatement(statement: Statement, role: Evaluation["role"]): Evaluation {
  const { domain, predicate, value, write } = statement;
  return { role, domain: IntegerSet.of(domain), counters: countersOf(statement), predicate, value, write };
}

function ofInput({ source }: Input): Evaluation[] {
  switch (source.kind) {
    case "computed":
      return [{ role: "input", domain: source.when, counters: [], value: source.value }];
    case "scan":
    case "greatest":
    case "runningSums": {
      const counters = source.domain.variables().filter(isCounter);
      return [{ role: "input", domain: IntegerSet.of(source.domain), counters, value: source.value }];
    }
    // The ends of rows belong to no array: detection takes only those that it proves no store to reach.
    case "rowLength":
    case "host":
      return [];
  }
}

/** The arrays that the expressions read, at affine addresses or others, or scatter to. */
export function arraysReadIn(...roots: readonly (Expression | undefined)[]): string[] {
  return nodesOf(...roots).flatMap((node) =>
    node.kind === "read" ? node.access.array : isIndirect(node) ? node.array : [],
  );
}

export function scatteredArraysOf({ statements }: Scop): string[] {
  return [...new Set(statements.flatMap(({ value }) => (value.kind === "indirectWrite" ? value.array : [])))];
}
