/**
 * On AArch64 and RISC-V, LLVM vectorizes a sum that must keep its order: it multiplies in lanes, and adds the lanes one
 * by one. That takes a `llvm.fmuladd` apart in the vector body, and leaves it fused in the remainder. Often that body
 * runs only if a stride is 1, and the choice can then be told for all other calls.
 */
import {
  type Block,
  calleeName,
  DominatorTree,
  type Instruction,
  type IrFunction,
  instructionsOf,
  type LoopInfo,
  terminatorOf,
  UseLists,
  type Value,
} from "@hedron/ir";
import { Affine, equal, greaterThan, IntegerSet, lessThan, Polyhedron } from "@hedron/polyhedra";
import { type Assumption, type Input, knownBehindGuard, type Scop } from "@hedron/scop";
import type { PlainBuild } from "./plain-build.ts";

/** Whether the multiply-add is a step of an innermost loop's sum, on a target that may vectorize that. */
export function mayBeSplit(multiplyAdd: Instruction, loops: LoopInfo): boolean {
  const loop = loops.loopFor(multiplyAdd.parent);
  const continuesSum = (value: Value): boolean =>
    value.kind === "instruction" &&
    (value.opcode === "phi"
      ? value.parent === loop?.header
      : nameOf(value).startsWith("llvm.fmuladd.") && continuesSum(value.operands[2]));
  const { triple = "" } = multiplyAdd.parent.parent.parent;
  return /^(aarch64|arm64|riscv)/.test(triple) && loop?.children.length === 0 && continuesSum(multiplyAdd.operands[2]);
}

/** For each copy that the plain build takes apart: the host's values that are all 1 wherever it runs. */
export function splitCopiesIn(build: PlainBuild, sums: readonly Instruction[]): { sum: Instruction; units: Value[] }[] {
  const dominators = new DominatorTree(build.fn);
  const uses = new UseLists(build.fn);
  const inHost = (value: Value): Value[] => {
    const own =
      value.kind === "argument"
        ? hostOf(sums).parameters[value.index]
        : value.kind === "instruction" && build.originOf(value);
    return own && own.type.text === value.type.text ? [own] : [];
  };
  return instructionsOf(build.fn)
    .filter(({ opcode }) => opcode === "fmul")
    .flatMap((product) => {
      const origin = build.originOf(product);
      const own = sums.filter((sum) => (origin ? sum === origin : feedsReduction(product, uses)));
      return own.map((sum) => ({ sum, units: unitsAt(product.parent, dominators).flatMap(inHost) }));
    });
}

function nameOf(instruction: Instruction): string {
  return (instruction.opcode === "call" && calleeName(instruction)) || "";
}

function hostOf([{ parent }]: readonly Instruction[]): IrFunction {
  return parent.parent;
}

function feedsReduction(value: Instruction, uses: UseLists): boolean {
  return uses
    .usersOf(value)
    .some((user) => (user.opcode === "select" ? feedsReduction(user, uses) : nameOf(user).includes(".reduce.fadd.")));
}

function unitsAt(block: Block, dominators: DominatorTree): Value[] {
  const units: Value[] = [];
  for (let above = dominators.parentOf(block); above; above = dominators.parentOf(above)) {
    const { opcode, operands, blocks } = terminatorOf(above);
    const taken =
      opcode === "br" && blocks.length === 2
        ? blocks.findIndex((to) => dominators.edgeDominates(above, to, block))
        : -1;
    if (taken >= 0) units.push(...unitsGiven(operands[0], taken === 0));
  }
  return units;
}

/** The values that are 1 if the condition has that outcome. */
function unitsGiven(condition: Value, outcome: boolean): Value[] {
  if (condition.kind !== "instruction") return [];
  const [first, second, third] = condition.operands;
  const is = (value: Value, truth: boolean): boolean => value.kind === "integer" && (value.value !== 0n) === truth;
  switch (condition.opcode) {
    case "icmp":
      return condition.predicate === (outcome ? "eq" : "ne") && second.kind === "integer" && second.value === 1n
        ? [first]
        : [];
    case "xor":
      return is(second, true) ? unitsGiven(first, !outcome) : [];
    case "and":
    case "or":
      return outcome === (condition.opcode === "and")
        ? [first, second].flatMap((each) => unitsGiven(each, outcome))
        : [];
    case "select": {
      const [never, other] = outcome ? [third, second] : [second, third];
      return is(never, !outcome) ? [first, other].flatMap((each) => unitsGiven(each, outcome)) : [];
    }
    default:
      return [];
  }
}

/** That one of the values is not 1. Nothing if none is a parameter that the model leaves free. */
export function notAllUnits(scop: Scop, units: readonly Value[]): Assumption | undefined {
  const { inputs, parameters } = scop;
  const narrowest = (value: Value | undefined): Value | undefined =>
    value?.kind === "instruction" && /^[sz]ext$/.test(value.opcode) ? narrowest(value.operands[0]) : value;
  const hostValueOf = ({ source }: Input): Value | undefined =>
    source.kind === "host"
      ? source.value
      : source.kind === "computed" && source.value.kind === "read"
        ? source.value.origin
        : undefined;
  const isUnit = (input: Input): boolean => units.some((unit) => narrowest(unit) === narrowest(hostValueOf(input)));
  const parameter = parameters.find(
    ({ name, input }) =>
      !knownBehindGuard(scop).implies(equal(Affine.variable(name), 1)) &&
      inputs.some((each) => each.name === input && isUnit(each)),
  );
  if (parameter === undefined) return undefined;
  const stride = Affine.variable(parameter.name);
  const set = IntegerSet.of(Polyhedron.of([lessThan(stride, 1)]), Polyhedron.of([greaterThan(stride, 1)]));
  return {
    kind: "holds",
    test: { kind: "within", set },
    reason: "the plain build does not sum in vectors, which round otherwise",
  };
}
