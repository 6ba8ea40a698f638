import assert from "node:assert/strict";
import { parseModule } from "@hedron/ir";
import { IntegerSet, type Polyhedron, parseConditions } from "@hedron/polyhedra";
import { printAccess, printFormula, readsOf, type Scop } from "@hedron/scop";
import { type CompileOptions, vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { type DetectionOptions, detectScops } from "../src/index.ts";

/** Detects regions in the function whose name contains `kernel`. */
export function detect(source: string, options: CompileOptions & DetectionOptions = {}) {
  const functions = [...parseModule(vectorizerStartIr(source, options)).functions.values()];
  const kernel = functions.find(({ name }) => name.includes("kernel"));
  assert(kernel, "the source has no kernel");
  return detectScops(kernel, options);
}

/** The model of a kernel that must be one region. */
export function modelOf(source: string, options: CompileOptions = {}) {
  const { scops, rejections } = detect(source, options);
  assert.deepEqual(
    rejections.map(({ message }) => message),
    [],
  );
  assert.equal(scops.length, 1);
  return scops[0].scop;
}

function isMemory(scop: Scop, array: string) {
  return scop.arrays.some(({ name, storage }) => name === array && storage.kind === "memory");
}

export function stores(scop: Scop) {
  return scop.statements.filter(({ write }) => isMemory(scop, write.array));
}

/** The distinct memory cells that are written, or read, in sorted order. */
export function writes(scop: Scop) {
  return [...new Set(stores(scop).map(({ write }) => printAccess(write)))].sort();
}

export function reads(scop: Scop) {
  const accesses = scop.statements.flatMap(readsOf).map(({ access }) => access);
  return [
    ...new Set(accesses.filter(({ array }) => isMemory(scop, array)).map((access) => printAccess(access))),
  ].sort();
}

export function strides(scop: Scop, array: string) {
  const storage = scop.arrays.find(({ name }) => name === array)?.storage;
  assert(storage?.kind === "memory", `${array} is not in memory`);
  return storage.strides.map((stride) => printFormula(stride));
}

/** The assumptions about memory, such as `disjoint A B`. */
export function memoryAssumptions({ assumptions }: Scop) {
  return assumptions
    .flatMap((assumption) => {
      if (assumption.kind === "oneToOne") return `oneToOne ${assumption.array}`;
      return assumption.kind === "disjoint" ? `disjoint ${assumption.arrays.toSorted().join(" ")}` : [];
    })
    .sort();
}

/** The parameter values that the context and the affine assumptions allow. */
function premises({ context, assumptions }: Scop) {
  const tests = assumptions.flatMap((assumption) => (assumption.kind === "holds" ? assumption.test : []));
  return tests.reduce((all, test) => (test.kind === "within" ? all.intersect(test.set) : all), IntegerSet.of(context));
}

export function allows(scop: Scop, values: string) {
  return !premises(scop).intersect(parseConditions(values)).isEmpty();
}

/** Asserts that the statements' domains together are the given set, wherever the model applies. */
export function assertDomain(scop: Scop, statements: readonly { domain: Polyhedron }[], expected: string) {
  const found = IntegerSet.of(...statements.map(({ domain }) => domain));
  const within = premises(scop);
  assert(!found.intersect(within).isEmpty(), "the domain is empty");
  assert(found.intersect(within).equals(within.intersect(parseConditions(expected))), `the domain is ${found}`);
}
