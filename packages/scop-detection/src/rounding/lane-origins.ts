/**
 * Which of the host's products a product of the plain build computes. A copy or a vector of iterations names its
 * origin. A bundle, such as the two parts of a complex number, names that of one lane only, so each lane's operands
 * are compared with those of the host's products nearby. In doubt a lane counts as a copy of several.
 */
import { type Instruction, type IrFunction, instructionsOf, type LoopInfo, scalarType, type Value } from "@hedron/ir";
import { spend } from "@hedron/polyhedra";
import { type Cell, cellAt } from "../memory/pointers.ts";
import type { PlainBuild } from "./plain-build.ts";
import { isProduct, isSum, withoutSign } from "./terms.ts";

interface Lane {
  readonly value: Value;
  readonly index: number;
}

const deepestComparison = 4;

/** The cell that each load of a function reads, and for each pointer the offsets that are read. */
interface Loads {
  readonly cells: ReadonlyMap<Instruction, Cell>;
  readonly bytesAt: ReadonlyMap<Cell["pointer"], ReadonlySet<bigint>>;
}

function loadsOf(fn: IrFunction): Loads {
  const loads = instructionsOf(fn).filter(({ opcode }) => opcode === "load");
  const cells = new Map(loads.map((load) => [load, cellAt(load.operands[0], fn.parent.dataLayout)]));
  const bytesAt = new Map<Cell["pointer"], Set<bigint>>();
  for (const { pointer, bytes } of cells.values()) bytesAt.set(pointer, (bytesAt.get(pointer) ?? new Set()).add(bytes));
  return { cells, bytesAt };
}

export class LaneOrigins {
  private loads: Loads | undefined;

  constructor(
    private readonly build: PlainBuild,
    private readonly products: readonly Instruction[],
    private readonly loops: LoopInfo,
  ) {}

  of(product: Instruction): Instruction[] {
    const origin = this.build.originOf(product);
    const named = origin && withoutSign(origin);
    if (named && isProduct(named) && !this.build.isBundle(product)) return [named];
    const nearby = this.products.filter(
      ({ type, parent }) =>
        scalarType(type).text === scalarType(product.type).text &&
        (!origin || this.loops.loopFor(parent) === this.loops.loopFor(origin.parent)),
    );
    const lanes = Array.from({ length: product.type.kind === "vector" ? product.type.length : 1 }, (_, index) => index);
    return lanes.flatMap((index) => {
      const matching = nearby.filter((candidate) =>
        this.haveLikeOperands(product, index, candidate, deepestComparison),
      );
      return matching.length > 0 ? matching : nearby;
    });
  }

  private haveLikeOperands(operation: Instruction, index: number, candidate: Instruction, depth: number): boolean {
    spend(1);
    const [left, right] = operation.operands.map((value) => sourceOf({ value, index }));
    const [first, second] = candidate.operands.map(withoutSign);
    const mayBe = (lane: Lane | undefined, value: Value): boolean => !lane || this.mayBe(lane, value, depth - 1);
    return (mayBe(left, first) && mayBe(right, second)) || (mayBe(left, second) && mayBe(right, first));
  }

  /** False only if the lane plainly holds something else than the host's value. */
  private mayBe({ value, index }: Lane, candidate: Value, depth: number): boolean {
    if (value.kind === "argument") return candidate.kind === "argument" && candidate.index === value.index;
    if (value.kind !== "instruction" || !isTraceable(value) || depth === 0) return true;
    if (candidate.kind !== "instruction") return false;
    if (!isTraceable(candidate) || candidate.type.kind === "vector") return true;
    const origin = this.build.originOf(value);
    if (!origin || !isTraceable(origin)) return true;
    if (!this.build.isBundle(value)) return origin === candidate;
    if (value.opcode === "load")
      return candidate.opcode === "load" && this.mayLoadLane(value, index, origin, candidate);
    const isAlike = value.opcode === candidate.opcode || (isSum(value) && isSum(candidate));
    return isAlike && this.haveLikeOperands(value, index, candidate, depth);
  }

  /** A bundle of loads covers neighbouring cells that the host loads one by one, and `origin` is one of those loads. */
  private mayLoadLane(bundle: Instruction, index: number, origin: Instruction, candidate: Instruction): boolean {
    if (bundle.type.kind !== "vector" || origin.type.kind === "vector") return true;
    const host = origin.parent.parent;
    this.loads ??= loadsOf(host);
    const { cells, bytesAt } = this.loads;
    const [named, wanted] = [cells.get(origin), cells.get(candidate)];
    if (!named || !wanted) return true;
    const size = BigInt(host.parent.dataLayout.sizeOf(origin.type));
    const offsets = Array.from({ length: bundle.type.length }, (_, lane) => size * BigInt(lane));
    const starts = offsets
      .map((offset) => named.bytes - offset)
      .filter((start) => offsets.every((offset) => bytesAt.get(named.pointer)?.has(start + offset)));
    return starts.length === 0 || (wanted.pointer === named.pointer && starts.includes(wanted.bytes - offsets[index]));
  }
}

function isTraceable({ opcode }: Instruction): boolean {
  return ["load", "fadd", "fsub", "fmul", "fdiv"].includes(opcode);
}

/** Follows a lane back through negations and moves between lanes. Absent if it is lost on the way. */
function sourceOf(lane: Lane): Lane | undefined {
  const { value, index } = lane;
  if (value.kind !== "instruction") return lane;
  const [first, second, third] = value.operands;
  switch (value.opcode) {
    case "fneg":
      return sourceOf({ value: first, index });
    case "extractelement":
      return second.kind === "integer" ? sourceOf({ value: first, index: Number(second.value) }) : undefined;
    case "insertelement":
      if (third.kind !== "integer") return undefined;
      return sourceOf(Number(third.value) === index ? { value: second, index: 0 } : { value: first, index });
    case "shufflevector": {
      const mask = third.kind === "constant" ? third.text : "";
      const picked = mask === "zeroinitializer" ? 0 : Number([...mask.matchAll(/i32 (\w+)/g)][index]?.[1]);
      if (Number.isNaN(picked) || first.type.kind !== "vector") return undefined;
      const { length } = first.type;
      return sourceOf({ value: picked < length ? first : second, index: picked % length });
    }
    default:
      return lane;
  }
}
