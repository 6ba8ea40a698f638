/**
 * Assumptions about the contents of arrays, which the guard tests by searching for a counterexample. Each search has
 * fewer dimensions than the loops that rest on it, so it costs little beside them.
 */
import { type Block, floatConstant, type Instruction, i1, i64, terminatorOf, type Value } from "@hedron/ir";
import { Affine, equal, IntegerSet, Polyhedron } from "@hedron/polyhedra";
import {
  type Assumption,
  arraysReadIn,
  counter,
  type Expression,
  type Input,
  isCounter,
  nodesOf,
  rewriter,
  variablesOfNode,
} from "@hedron/scop";
import { checksPass } from "./control/checks.ts";
import { steersCounters } from "./control/conditional-loops.ts";
import type { CutCall } from "./lowering/complex-products.ts";
import type { Arrays } from "./memory/arrays.ts";
import type { Modelling } from "./modelling.ts";
import { integerLiteral, operation } from "./operations.ts";
import { errnoOf, mayFault } from "./regions/effects.ts";
import { Declined } from "./rejection.ts";
import type { Survey } from "./respelling/obligations.ts";
import { Body, conditional } from "./statements/body.ts";
import type { DataFlow } from "./statements/data-flow.ts";

/** An `i1`, and the points at which to evaluate it. */
interface Search {
  readonly value: Expression;
  readonly domain: IntegerSet;
}

export class Scans {
  /** In the order of the tests. Each is also a parameter. */
  readonly inputs: Input[] = [];
  readonly assumptions: Assumption[] = [];
  private readonly written: ReadonlySet<string>;
  /** The conditions searched so far, on which it depends whether the original reads what a later search does. */
  private readonly conditions: Expression[] = [];

  constructor(
    private readonly modelling: Modelling,
    private readonly flow: DataFlow,
    private readonly arrays: Arrays,
  ) {
    const { region, control } = modelling;
    this.written = new Set(flow.allReferences().flatMap(({ base, writes }) => (writes ? [base.key] : [])));
    for (const block of control.liveBlocks()) {
      const target = modelling.presumedEdges.get(block);
      if (target) this.assumeTaken(block, target);
    }
    for (const cut of region.facts.cutCalls.filter(({ test }) => control.isLive(test)))
      for (const operand of new Set(cut.operands)) this.assumeFinite(cut, operand);
    const failures = new Map(control.checks.flatMap(({ branch, failure }) => (failure ? [[branch, failure]] : [])));
    if (failures.size > 0) this.assumePassed(failures);
  }

  /** The source of the input that stands for the survey's result. */
  sourceFor({ kind, value, block }: Survey): Input["source"] {
    const { region, control, premises } = this.modelling;
    const failure = new Declined(kind === "greatest" ? "unknown-trip-count" : "variant-base", terminatorOf(block));
    const body = this.bodyAt(block, failure, control.reachOf(block).guarded);
    // Where a condition on data skips the loop, its length means nothing and may be huge.
    const entered = body.predicate();
    const expression = entered
      ? conditional(entered, body.operand(value), integerLiteral(i64, 0n))
      : body.operand(value);
    const [back] = control.edgesFrom(block).filter(({ to }) => region.facts.loops.isBackEdge(block, to));
    const runs = (kind === "runningSums" && back ? back : control.reachOf(block)).domain.intersect(premises.known);
    const used = nodesOf(expression).flatMap(variablesOfNode).filter(isCounter);
    const idle = runs.variables().filter((name) => isCounter(name) && !used.includes(name));
    const [domain, ...others] = premises.simplify(runs.project(idle)).pieces;
    if (!domain || others.length > 0) throw failure;
    // Entry k belongs to the k-th iteration only if every run of the loop starts at the same count.
    const starts = back && control.firstCountOf(region.loopOf(block) ?? region.nests[0])?.pieces;
    const isSequence = new Set(used).size === 1 && starts?.length === 1 && !starts[0].value.varies;
    if (kind === "runningSums" && (!isSequence || control.reachOf(block).guarded)) throw failure;
    return { kind, value: expression, domain };
  }

  private assumeFinite({ call, test }: CutCall, operand: Value): void {
    const advice = ["limited-range", "complex-by-parts"] as const;
    const failure = new Declined("call", call, "a complex product calls the library for infinite operands", advice);
    const number = this.bodyAt(test, failure).operand(operand);
    // Tests for equality raise no flag.
    const [above, below] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY].map((end): Expression => {
      const operands = [number, floatConstant(number.type, end)];
      return { kind: "operation", type: i1, opcode: "fcmp", flags: [], predicate: "ueq", operands };
    });
    const isInfinite = operation("or", i1, above, below);
    const search = this.distinctPoints(isInfinite, test);
    const { region } = this.modelling;
    if (search.domain.variables().filter(isCounter).length >= region.depthOf(region.loopOf(test))) throw failure;
    this.assumeNowhere("infinite", search, "the factors of complex products are finite", { isInert: true });
  }

  private assumeTaken(from: Block, to: Block): void {
    const branch = terminatorOf(from);
    const failure = new Declined("data-dependent-loop", branch);
    const condition = this.bodyAt(from, failure).operand(this.flow.resolve(branch.operands[0]));
    // A condition on counters alone is there because it is sometimes false.
    const isOnData = nodesOf(condition).some((node) => node.kind === "read" && variablesOfNode(node).some(isCounter));
    if (!isOnData || this.modelling.control.reachOf(from).guarded || steersCounters(this.modelling, from))
      throw failure;
    const isSkipped = branch.blocks[0] === to ? operation("xor", i1, condition, integerLiteral(i1, 1n)) : condition;
    this.requireFirm(isSkipped, failure);
    this.conditions.push(isSkipped);
    this.assumeNowhere("skipped", this.distinctPoints(isSkipped, from), "no loop is skipped by a condition on data");
  }

  /**
   * The original reads nothing behind the first check that fails. So one search makes all the checks, in their order,
   * and no other search goes with it.
   */
  private assumePassed(failures: ReadonlyMap<Instruction, Block>): void {
    const { region, control, premises } = this.modelling;
    const [first] = failures.keys();
    const reach = control.reachOf(first.parent);
    const tests = [...failures].map(([branch, target]) => {
      const failure = new Declined("check-on-data", branch);
      const { domain, guarded } = control.reachOf(branch.parent);
      const isAlongside =
        region.loopOf(branch.parent) === region.loopOf(first.parent) &&
        domain.isSubsetOf(reach.domain) &&
        reach.domain.isSubsetOf(domain);
      if (guarded || !isAlongside) throw failure;
      const condition = this.bodyAt(branch.parent, failure).operand(this.flow.resolve(branch.operands[0]));
      return branch.blocks[0] === target ? condition : operation("xor", i1, condition, integerLiteral(i1, 1n));
    });
    const fails = tests.reduceRight((later, test) => conditional(test, integerLiteral(i1, 1n), later));
    const nodes = nodesOf(fails);
    const used = nodes.flatMap(variablesOfNode).filter(isCounter);
    const [whole, ...others] = premises.simplify(reach.domain.intersect(premises.known)).pieces;
    const points = whole && others.length === 0 ? firstVisits(whole, used) : undefined;
    const isOnData = nodes.some((node) => node.kind === "read" && variablesOfNode(node).some(isCounter));
    const isAlone = this.inputs.length === 0 && region.facts.obligations.surveys.length === 0;
    const depth = Math.max(...control.liveBlocks().map((block) => region.depthOf(region.loopOf(block))));
    const isCheap = new Set(used).size < depth;
    if (!points || !isOnData || !isAlone || !isCheap || region.nests.length > 1)
      throw new Declined("check-on-data", first);
    this.conditions.push(fails);
    this.requireFirm(fails, new Declined("check-on-data", first));
    this.assumeNowhere("fails", { value: fails, domain: IntegerSet.of(points) }, checksPass);
  }

  /** What decides where a search reads, its row pointers and the conditions before it, must not change under it. */
  private requireFirm(value: Expression, failure: Declined): void {
    const { arrays } = this;
    const tables = arraysReadIn(value).flatMap((array) => arrays.tablesOf(array));
    const steering = [...tables, ...this.conditions.flatMap((condition) => arraysReadIn(condition))];
    if (steering.some((array) => arrays.restsOnRowTests(array))) throw failure;
  }

  /** Builds values from memory as it is on entry, and fails on those that cannot be had before the nest. */
  private bodyAt(block: Block, failure: Declined, guarded?: Block): Body {
    const { modelling, flow, arrays } = this;
    const { region, control } = modelling;
    const isAvailable = (instruction: Instruction): boolean => {
      const { opcode, parent } = instruction;
      if (region.loopOf(parent)?.contains(block) === false) return false;
      if (opcode === "phi") return !flow.isHeader(parent);
      if (opcode !== "load") return !mayFault(instruction) && errnoOf(instruction).length === 0;
      const references = flow.choosersOf(instruction).length > 0 ? undefined : flow.references.get(instruction);
      const isLeftAlone = references?.every(({ base }) => !this.written.has(base.key)) ?? false;
      return isLeftAlone && !control.reachOf(parent).guarded;
    };
    const homeOf = (instruction: Instruction): undefined => {
      if (!isAvailable(instruction)) throw failure;
    };
    const { domain } = control.reachOf(block);
    const place = { domain, loop: region.loopOf(block), order: 0, guarded };
    return new Body(
      { modelling, flow, arrays, placement: { homeOf }, nameOf: ({ stem }) => stem },
      place,
      domain.hull(),
    );
  }

  /** Over the counters that the value mentions, or, if it depends on one cell, over that cell's subscripts. */
  private distinctPoints(value: Expression, block: Block): Search {
    const { control, premises } = this.modelling;
    const runs = control.reachOf(block).domain.intersect(premises.known);
    const moving = nodesOf(value).filter((node) => variablesOfNode(node).some(isCounter));
    const [read] = moving;
    if (moving.length !== 1 || read.kind !== "read") {
      const used = moving.flatMap(variablesOfNode);
      return {
        value,
        domain: runs.project(runs.variables().filter((name) => isCounter(name) && !used.includes(name))),
      };
    }
    const old = runs.variables().filter(isCounter);
    const fresh = read.access.subscripts.map((subscript, d) =>
      subscript.variables().some(isCounter) ? Affine.variable(counter(old.length + d)) : subscript,
    );
    const graph = Polyhedron.of(fresh.map((subscript, d) => equal(subscript, read.access.subscripts[d])));
    const cell = { ...read, access: { ...read.access, subscripts: fresh } };
    return {
      value: rewriter((node, original) => (original === read ? cell : node))(value),
      domain: runs.intersect(graph).project(old),
    };
  }

  private assumeNowhere(stem: string, { value, domain }: Search, reason: string, marks: { isInert?: true } = {}): void {
    const { names, premises } = this.modelling;
    for (const piece of premises.simplify(domain).pieces) {
      const name = names.fresh(stem);
      this.inputs.push({ name, type: i1, source: { kind: "scan", value, domain: piece, ...marks } });
      const set = IntegerSet.of(Polyhedron.of([equal(Affine.variable(name), 0)]));
      this.assumptions.push({ kind: "holds", reason, test: { kind: "within", set } });
    }
  }
}

/** The values of the `used` counters, if counting through them meets each in the order in which the loops first do. */
function firstVisits(domain: Polyhedron, used: readonly string[]): Polyhedron | undefined {
  const depthOf = (name: string): number => Number(name.slice(1));
  const idle = domain.variables().filter((name) => isCounter(name) && !used.includes(name));
  let points = domain;
  for (const name of idle.sort((a, b) => depthOf(b) - depthOf(a))) {
    const tied = points.constraints.flatMap(({ expression }) =>
      expression.mentions(name) ? expression.variables() : [],
    );
    const [projected, ...others] = points.project([name]).pieces;
    if (others.length > 0 || tied.some((other) => isCounter(other) && depthOf(other) > depthOf(name))) return undefined;
    if (projected === undefined) return undefined;
    points = projected;
  }
  return points;
}
