/** The order of the guard: the inputs one by one, and each test as soon as its parameters are known. */
import type { Value } from "@hedron/ir";
import { IntegerSet, Polyhedron } from "@hedron/polyhedra";
import { convexParts, type Input, knownBehindGuard, type Parameter, type Test, variablesOfTest } from "@hedron/scop";
import type { Frame } from "../emit/frame.ts";
import { constant } from "../emit/integers.ts";
import { defined } from "./definedness.ts";
import { evaluateIf } from "./on-entry.ts";
import { OverlapTests } from "./overlap.ts";
import { commonRowLength } from "./row-lengths.ts";
import { holdsSomewhere } from "./scans.ts";
import type { Fallback } from "./trace.ts";

/** Larger parameters take the fallback. That leaves 18 bits for the coefficients in the bounds of the new loops. */
const parameterLimit = 1n << 44n;

/** The function's first parameters are the inputs that the host provides. */
export function emitGuard(frame: Frame, fallback: Fallback): void {
  const { writer, integers, kernel } = frame;
  const { inputs, parameters, assumptions } = kernel.scop;
  const provided = [...writer.ir.fn.parameters];
  let pending = assumptions.flatMap((assumption) =>
    assumption.kind === "holds" ? conjuncts(assumption.test).map((test) => ({ test, assumption })) : [],
  );
  const testWhatIsKnown = (): void => {
    const ready = pending.filter(({ test }) => variablesOfTest(test).every((name) => integers.variables.has(name)));
    pending = pending.filter((part) => !ready.includes(part));
    for (const { test, assumption } of ready) {
      writer.require(integers.test(test), fallback(assumption));
      for (const part of convexParts(test)) integers.assume(part);
    }
  };
  const bind = (input: Input, value: Value): void => {
    frame.values.set(`input ${input.name}`, value);
    for (const parameter of parameters)
      if (parameter.input === input.name) bindParameter(frame, parameter, value, fallback);
    testWhatIsKnown();
  };
  testWhatIsKnown();
  for (const [index, input] of inputs.filter(({ source }) => source.kind === "host").entries())
    bind(input, provided[index]);
  for (const input of inputs) {
    const { source } = input;
    if (source.kind === "rowLength")
      bind(input, commonRowLength(frame, source.rows, fallback("all rows have one length, above zero")));
    if (source.kind === "computed") bind(input, evaluateIf(frame, integers.within(source.when), source.value));
  }
  const scans = inputs.flatMap((input) => (input.source.kind === "scan" ? { input, source: input.source } : []));
  const context = knownBehindGuard(kernel.scop).shadow(scans.map(({ input }) => input.name));
  const overlap = new OverlapTests(frame, context, fallback);
  // Each step reads cells that the original is only sure to read if the steps before it have passed.
  overlap.requireFlatArraysApart();
  for (const { input, source } of scans)
    bind(input, holdsSomewhere(frame, source, context, fallback("the data are initialized")));
  overlap.requireRowsAndLookUpsApart();
  if (pending.length > 0)
    throw new Error(`an assumption mentions ${variablesOfTest(pending[0].test)}, not all of them parameters`);
}

function bindParameter(frame: Frame, { name, signed }: Parameter, value: Value, fallback: Fallback): void {
  const { writer, integers, kernel } = frame;
  integers.variables.set(name, integers.from(defined(frame, value, fallback("the sizes are initialized")), signed));
  integers.assume(Polyhedron.of(kernel.scop.context.constraints.filter(({ expression }) => expression.mentions(name))));
  const integer = integers.atom({ kind: "variable", name, key: name });
  const isModest = [
    integers.atMost(constant(-parameterLimit), integer),
    integers.atMost(integer, constant(parameterLimit)),
  ];
  writer.require(writer.all(isModest), fallback("no size is beyond 2^44"));
  integers.variables.set(name, integers.narrowed(integer, -parameterLimit, parameterLimit));
}

/** Parts that can be tested one after the other, so that each comes as early as it can. */
function conjuncts(test: Test): Test[] {
  if (test.kind === "all") return test.operands.flatMap(conjuncts);
  if (test.kind !== "within" || test.set.pieces.length !== 1) return [test];
  return test.set.pieces[0].constraints.map((constraint) => ({
    kind: "within",
    set: IntegerSet.of(Polyhedron.of([constraint])),
  }));
}
