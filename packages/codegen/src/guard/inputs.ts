/** The order of the guard: the inputs one by one, and each test as soon as its parameters are known. */
import type { Value } from "@hedron/ir";
import { IntegerSet, Polyhedron } from "@hedron/polyhedra";
import {
  type Assumption,
  arraysReadIn,
  convexParts,
  type Input,
  knownBehindGuard,
  nodesOf,
  type Parameter,
  type Scop,
  type Test,
  variablesOfNode,
  variablesOfTest,
} from "@hedron/scop";
import { Decline } from "../decline.ts";
import { layoutOf } from "../emit/addresses.ts";
import type { Frame } from "../emit/frame.ts";
import { constant } from "../emit/integers.ts";
import { defined } from "./definedness.ts";
import { evaluateIf } from "./on-entry.ts";
import { OverlapTests } from "./overlap.ts";
import { commonRowLength } from "./row-lengths.ts";
import { greatestValue, holdsSomewhere, looksUp, runningSums } from "./scans.ts";
import type { Fallback } from "./trace.ts";

/** Larger parameters take the fallback. That leaves 18 bits for the coefficients in the bounds of the new loops. */
const parameterLimit = 1n << 44n;

/** The tests of the assumptions on parameters. Each is made as soon as its parameters have their values. */
export class ParameterTests {
  private pending: readonly { readonly test: Test; readonly assumption: Assumption }[];

  constructor(
    private readonly frame: Frame,
    private readonly fallback: Fallback,
  ) {
    this.pending = frame.kernel.scop.assumptions.flatMap((assumption) =>
      assumption.kind === "holds" ? conjuncts(assumption.test).map((test) => ({ test, assumption })) : [],
    );
    this.testWhatIsKnown();
  }

  bind(input: Input, value: Value): void {
    const { frame } = this;
    frame.values.set(`input ${input.name}`, value);
    for (const parameter of frame.kernel.scop.parameters)
      if (parameter.input === input.name) bindParameter(frame, parameter, value, this.fallback);
    this.testWhatIsKnown();
  }

  assertDone(): void {
    const [left] = this.pending;
    if (left) throw new Error(`an assumption mentions ${variablesOfTest(left.test)}, not all of them parameters`);
  }

  private testWhatIsKnown(): void {
    const { writer, integers } = this.frame;
    const ready = this.pending.filter(({ test }) =>
      variablesOfTest(test).every((name) => integers.variables.has(name)),
    );
    this.pending = this.pending.filter((part) => !ready.includes(part));
    for (const { test, assumption } of ready) {
      writer.require(integers.test(test), this.fallback(assumption));
      for (const part of convexParts(test)) integers.assume(part);
    }
  }
}

/** The first half of the guard, after which the sizes are known. The function's first parameters are the host's inputs. */
export function bindInputs(frame: Frame, fallback: Fallback): ParameterTests {
  const { writer, kernel } = frame;
  const { inputs } = kernel.scop;
  const tests = new ParameterTests(frame, fallback);
  for (const [index, input] of inputs.filter(({ source }) => source.kind === "host").entries())
    tests.bind(input, writer.ir.fn.parameters[index]);
  const surveyed = surveyedInputsOf(kernel.scop);
  for (const input of inputs) if (!surveyed.includes(input)) bindInput(frame, tests, input, fallback);
  return tests;
}

function bindInput(frame: Frame, tests: ParameterTests, input: Input, fallback: Fallback): void {
  const { source } = input;
  if (source.kind === "rowLength")
    tests.bind(input, commonRowLength(frame, source.rows, fallback("all rows have one length, above zero")));
  if (source.kind === "computed")
    tests.bind(input, evaluateIf(frame, frame.integers.within(source.when), source.value));
  if (source.kind === "greatest")
    tests.bind(input, greatestValue(frame, source, Polyhedron.universe, fallback("the data are initialized")));
}

/** The greatest lengths of rows, and what is computed from them. Only a call that has chosen new loops pays for these. */
function surveyedInputsOf({ inputs, parameters }: Scop): Input[] {
  const found: Input[] = [];
  const isFound = (name: string | undefined): boolean => found.some((input) => input.name === name);
  const standsForFound = (variable: string): boolean =>
    isFound(parameters.find(({ name }) => name === variable)?.input);
  const needsFound = ({ source }: Input): boolean =>
    source.kind === "computed" &&
    (source.when.variables().some(standsForFound) ||
      nodesOf(source.value).some(
        (node) => (node.kind === "input" && isFound(node.name)) || variablesOfNode(node).some(standsForFound),
      ));
  for (const input of inputs) if (input.source.kind === "greatest" || needsFound(input)) found.push(input);
  return found;
}

/** Whether a parameter has no value yet when a call chooses its version. */
export function isSurveyed(scop: Scop, parameter: string): boolean {
  const input = scop.parameters.find(({ name }) => name === parameter)?.input;
  return surveyedInputsOf(scop).some(({ name }) => name === input);
}

/** Passes come before the tests of rows and look-ups, so they must not follow what the nest may overwrite. */
function requireDirectPasses(frame: Frame): void {
  const hasRows = (array: string): boolean => layoutOf(frame.kernel, array).base.kind === "rows";
  for (const { source } of frame.kernel.scop.inputs) {
    if (source.kind !== "scan" && source.kind !== "greatest" && source.kind !== "runningSums") continue;
    if (looksUp(source.value) || (source.kind !== "scan" && arraysReadIn(source.value).some(hasRows)))
      throw new Decline("a loop is steered by data that lie behind a pointer or subscript from memory");
  }
}

/** The second half, which may take long: the tests for overlap, and the searches through data. */
export function requireMemoryAsAssumed(frame: Frame, tests: ParameterTests, fallback: Fallback): void {
  const { scop } = frame.kernel;
  requireDirectPasses(frame);
  for (const input of surveyedInputsOf(scop)) bindInput(frame, tests, input, fallback);
  const scans = scop.inputs.flatMap((input) => (input.source.kind === "scan" ? { input, source: input.source } : []));
  const context = knownBehindGuard(scop).shadow(scans.map(({ input }) => input.name));
  const overlap = new OverlapTests(frame, context, fallback);
  const search = (areInert: boolean): void => {
    for (const { input, source } of scans.filter(({ source }) => (source.isInert ?? false) === areInert))
      tests.bind(input, holdsSomewhere(frame, source, context, fallback("the data are initialized")));
  };
  // Each step reads cells that the original is only sure to read if the steps before it have passed.
  overlap.requireFlatArraysApart();
  search(false);
  for (const input of scop.inputs)
    if (input.source.kind === "runningSums")
      tests.bind(input, runningSums(frame, input.source, context, fallback("there is enough scratch memory")));
  overlap.requireRowsAndLookUpsApart();
  search(true);
  tests.assertDone();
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
