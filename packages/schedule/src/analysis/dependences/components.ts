import type { Statement } from "@hedron/scop";
import type { Dependence } from "./dependences.ts";

/**
 * The strongly connected components of the dependence graph, in an order that respects it and otherwise
 * follows the given one. Each can be a loop nest of its own.
 */
export function componentsOf(statements: readonly Statement[], dependences: readonly Dependence[]): Statement[][] {
  const reaches = new Map(statements.map((statement) => [statement, new Set([statement])]));
  for (const { kind, source, target } of dependences) if (kind !== "reduction") reaches.get(source)?.add(target);
  for (const reached of reaches.values()) {
    for (const next of reached) for (const further of reaches.get(next) ?? []) reached.add(further);
  }
  const leadsTo = (a: Statement, b: Statement): boolean => reaches.get(a)?.has(b) ?? false;

  const components: Statement[][] = [];
  for (let left = statements; left.length > 0; ) {
    const remaining = left;
    const first = remaining.find((a) => remaining.every((b) => !leadsTo(b, a) || leadsTo(a, b))) ?? remaining[0];
    components.push(remaining.filter((other) => leadsTo(other, first)));
    left = remaining.filter((other) => !leadsTo(other, first));
  }
  return components;
}
