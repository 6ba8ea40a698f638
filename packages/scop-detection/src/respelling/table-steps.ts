/**
 * Pointers and subscripts that an inner loop advances by steps from a table, as in `from += advance[y]`. The steps are
 * the same in each run of that loop, so the guard adds them up once, and the phi becomes `start + sums[y]`.
 */
import {
  addIncoming,
  addressOf,
  firstNonPhi,
  type Instruction,
  i64,
  incomingValue,
  integerConstant,
  isAccess,
  type Loop,
  type Phi,
  phisOf,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { addressStep } from "../memory/pointers.ts";
import { displacedBy, steppingOf } from "./counted-loops.ts";
import { loopsIn, sliceOf } from "./slices.ts";
import type { Workshop } from "./workshop.ts";

/** The phi gains index·scale in each iteration. */
export interface TableStep {
  readonly loop: Loop;
  readonly phi: Phi;
  readonly next: Instruction;
  readonly index: Value;
  readonly scale: bigint;
}

export function tableStepsIn(nest: Loop): TableStep[] {
  return loopsIn(nest)
    .filter(({ latch, entering }) => latch && entering.length === 1)
    .flatMap((loop) => phisOf(loop.header).flatMap((phi) => stepOf(phi, loop) ?? []))
    .filter((step) => isFromTable(step, nest) && steersAccess(step));
}

function stepOf(phi: Phi, loop: Loop): TableStep | undefined {
  const next = incomingValue(phi, loop.latches[0]);
  if (next?.kind !== "instruction" || !loop.defines(next) || !next.operands.includes(phi)) return undefined;
  if (next.opcode === "add")
    return { loop, phi, next, index: next.operands[next.operands[0] === phi ? 1 : 0], scale: 1n };
  const offset = addressStep(next, phi.parent.parent.parent.dataLayout);
  return offset?.bytes === 0n && offset.indices.length === 1 ? { loop, phi, next, ...offset.indices[0] } : undefined;
}

/** The step is loaded, and depends on no counter but those of its own loop. */
function isFromTable({ loop, index }: TableStep, nest: Loop): boolean {
  const slice = [...sliceOf([index], nest)];
  const phis = slice.filter((each) => each.opcode === "phi");
  return (
    slice.some(({ opcode }) => opcode === "load") &&
    phis.length > 0 &&
    phis.every((phi) => phi.parent === loop.header && steppingOf(phi, loop))
  );
}

function steersAccess({ loop, phi }: TableStep): boolean {
  const addresses = loop.blocks.flatMap(({ instructions }) => instructions.filter(isAccess).map(addressOf));
  return sliceOf(addresses, loop).has(phi);
}

export function lookUpSums(workshop: Workshop, { loop, phi, next, index, scale }: TableStep): void {
  const [[entering], [latch]] = [loop.entering, loop.latches];
  const ir = workshop.builderFor(next).positionBefore(terminatorOf(latch));
  const sums = workshop.survey("runningSums", "sums", ir.resize(index, i64), latch);
  const elapsed = ir.positionBefore(firstNonPhi(loop.header)).phi(i64, [[integerConstant(i64, 0), entering]]);
  const sum = ir.load(i64, ir.gep(i64, sums, [elapsed]));
  const distance = scale === 1n ? sum : ir.mul(sum, integerConstant(i64, scale));
  const start = phi.operands[phi.blocks.indexOf(entering)];
  const value = displacedBy(ir, start, distance, next.flags.has("nsw"), phi.name);
  ir.positionBefore(terminatorOf(latch));
  addIncoming(elapsed, ir.add(elapsed, integerConstant(i64, 1), ["nsw", "nuw"]), latch);
  workshop.copy.replace(new Map([[phi, value]]));
}
