/**
 * Two steps of a narrow sum at once. The factors are computed in 16 bits, with each lane's two steps side by side, and
 * one instruction multiplies them and adds the neighbours. Sums of integers wrap, so the grouping changes no bit.
 */
import { i16, i32, integerConstant, type Value, vectorType } from "@hedron/ir";
import { Affine, type Variable } from "@hedron/polyhedra";
import { accessKey, type Expression, narrowFactorsOf, type Read } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { type AffineMap, mapAccess } from "../ast/coordinates.ts";
import type { Run } from "../ast/nodes.ts";
import { upTo, variesByLane, vectorsOf } from "./lanes.ts";
import { everyLane } from "./masks.ts";
import type { Memory } from "./memory.ts";
import type { Accumulators } from "./statements.ts";
import { no } from "./writer.ts";
import { pairwiseProducts } from "./x86.ts";

/** The emitter of the steps at `variable` and after it, if the tile is lowered so and the target can. */
export function pairedStepsOf(
  memory: Memory,
  variable: Variable,
  { assignment, tile }: Run,
  held: Accumulators,
): (() => void) | undefined {
  const { writer } = memory.frame;
  const factors = tile.lowering?.pairsSteps ? narrowFactorsOf(assignment) : undefined;
  const multiply = pairwiseProducts(memory.frame, tile.lanes);
  const vectors = vectorsOf(tile);
  const sums = vectors.flatMap((at) => held.get(accessKey(mapAccess(assignment.write, at))) ?? []);
  if (!factors || !multiply || sums.length < vectors.length) return undefined;
  const next = new Map([[variable, Affine.variable(variable).plus(1)]]);
  const everywhere = (value: bigint): Value => writer.splat(integerConstant(i16, value), 2 * tile.lanes);

  return () => {
    const known = new Map<string, Value>();
    const widened = (opcode: "sext" | "zext", { access: general, type }: Read, at: AffineMap): Value => {
      const access = mapAccess(general, at);
      const key = `${opcode} ${type.text} ${accessKey(access)}`;
      const both = (): Value[] =>
        [access, mapAccess(access, (value) => value.substitute(next))].map((each) =>
          writer.splat(memory.read(each, type, tile.lanes, everyLane), tile.lanes),
        );
      const to16 = (value: Value, length: number): Value =>
        type.text === "i16" ? value : writer.cast(opcode, value, vectorType(i16, length));
      const steps = access.subscripts.map((value) => value.coefficient(variable));
      const isOneLoad =
        !variesByLane(access) &&
        !access.subscripts.some((value) => occursInFloor(value, variable)) &&
        memory.transfers.elementsBetween(access.array, steps, type) === 1n;
      const load = (): Value => {
        if (isOneLoad) {
          const pair = writer.cast("bitcast", to16(memory.transfers.loadRow(access, vectorType(type, 2)), 2), i32);
          return writer.cast("bitcast", writer.splat(pair, tile.lanes), vectorType(i16, 2 * tile.lanes));
        }
        const [first, second] = both();
        const sideBySide = upTo(tile.lanes).flatMap((lane) => [lane, tile.lanes + lane]);
        return to16(writer.shuffle(first, second, sideBySide), 2 * tile.lanes);
      };
      const value = known.get(key) ?? load();
      known.set(key, value);
      return value;
    };
    const narrow = (node: Expression, at: AffineMap): Value => {
      if (node.kind === "constant") return everywhere(BigInt(node.text));
      if (node.kind === "call") return writer.intrinsic("llvm.abs", [narrow(node.operands[0], at), no]);
      if (node.kind !== "operation") throw new Error(`a narrow factor holds a node of the kind ${node.kind}`);
      const [first, second] = node.operands;
      if (first.kind === "read") return widened(node.opcode === "sext" ? "sext" : "zext", first, at);
      return writer.binary(node.opcode === "add" ? "add" : "sub", narrow(first, at), narrow(second, at));
    };
    for (const [index, at] of vectors.entries()) {
      const { register } = sums[index];
      const [left, right = everywhere(1n)] = factors.map((factor) => narrow(factor, at));
      register.set(writer.binary("add", register.get(), multiply(left, right)));
    }
  };
}
