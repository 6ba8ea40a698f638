import {
  type Access,
  accessKey,
  depthOf,
  type Expression,
  type IndirectRead,
  mostFields,
  operandsOf,
  type Statement,
  sharedDepth,
  widestLaneGap,
} from "@hedron/scop";
import { accessesOf, bodyOf, certainNodes, withinItsRow } from "../../analysis/accesses.ts";
import { slopesOf } from "../../analysis/rows.ts";
import { identityOf, memo } from "../../memo.ts";
import { type Direction, dot, moves } from "../../planner/workload/directions.ts";
import type { Layouts } from "../../planner/workload/layouts.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { lineBytes, machineOf } from "../machine.ts";
import type { Rates } from "../rates.ts";
import { comparesQuietly } from "./conditions.ts";
import { addressGlueOf, spreadOf } from "./look-ups.ts";
import { bitsOf, isExtended, operationCost } from "./operations.ts";
import { scalingsOf } from "./scaled-reads.ts";
import { pairsSteps, sumsByteDistances } from "./widening-sums.ts";

/** How a statement is run in one iteration of its innermost loop. */
export interface Motion {
  /** Of the loop; absent if the statement runs only once in it. */
  readonly inner?: Direction;
  /** The dimensions of a register tile. The last is in vector lanes if there are several. */
  readonly points: readonly { readonly direction: Direction; readonly size: number }[];
  readonly lanes: number;
  readonly registerBits: number;
  /** Keys of the accesses whose lanes are neighbours in a buffer. */
  readonly packed: ReadonlySet<string>;
  /** Temporaries that never leave the registers. */
  readonly inRegisters: ReadonlySet<string>;
  readonly holdsWrite: boolean;
}

export interface BodyCost {
  /** Cycles for one iteration, if nothing waits for a result. */
  readonly cycles: number;
  /** Cycles spent once for each execution of the loop. */
  readonly setup: number;
  readonly instructions: number;
  /** LLVM would have to put some vector together lane by lane. */
  readonly hasScalarLanes: boolean;
}

class Ports {
  slots = 0;
  loads = 0;
  stores = 0;
  divider = 0;

  get instructions(): number {
    return this.slots + this.loads + this.stores;
  }

  cycles({ arithmeticSlot, load, store, instruction }: Rates): number {
    const busiest = Math.max(this.slots * arithmeticSlot, this.loads * load, this.stores * store, this.divider);
    return busiest + this.instructions * instruction;
  }
}

const innerBit = 1;
const pointBit = (dimension: number): number => 2 << dimension;

const knownCosts = new WeakMap<Layouts, Map<Statement, Map<string, BodyCost>>>();

export function bodyCost(problem: Problem, statement: Statement, motion: Motion): BodyCost {
  const byMotion = memo(
    memo(knownCosts, problem.code, () => new Map()),
    statement,
    () => new Map(),
  );
  return memo(byMotion, keyOf(statement, motion), () => countOperations(problem, withinItsRow(statement), motion));
}

function keyOf(
  statement: Statement,
  { inner, points, lanes, registerBits, packed, inRegisters, holdsWrite }: Motion,
): string {
  let key = `${inner ? identityOf(inner) : ""} ${lanes} ${registerBits} ${holdsWrite}`;
  for (let d = 0; d < points.length; d++) key += ` ${identityOf(points[d].direction)}×${points[d].size}`;
  if (packed.size + inRegisters.size === 0) return key;
  for (const access of accessesOf(statement))
    key += inRegisters.has(access.array) ? "r" : packed.has(accessKey(access)) ? "p" : "-";
  return key;
}

/** Counts each node once for each point of the tile that gives it another value, and not at all if the loop does not. */
function countOperations(problem: Problem, statement: Statement, motion: Motion): BodyCost {
  const { inner, points, lanes } = motion;
  const machine = machineOf(problem);
  const { rates } = machine;
  const laneBit = lanes > 1 ? pointBit(points.length - 1) : 0;
  const variation = (changes: (direction: Direction) => boolean): number =>
    points.reduce(
      (bits, { direction }, d) => bits | (changes(direction) ? pointBit(d) : 0),
      inner && !changes(inner) ? 0 : innerBit,
    );
  const copies = (bits: number): number =>
    points.reduce((count, { size }, d) => (bits & pointBit(d) ? count * size : count), 1) /
    (bits & laneBit ? lanes : 1);
  const registersFor = (node: Expression, bits: number): number =>
    bits & laneBit ? Math.ceil((lanes * bitsOf(node.type)) / motion.registerBits) : 1;

  // Scalar code branches around what a condition guards. Lanes compute it whatever the data, on masked operands.
  const certain = certainNodes(statement);
  const guarded =
    motion.points.length === 0 ? rates.takenShare : lanes > 1 && isOwnTile(motion) ? rates.guardedInLanes : 1;
  const shareOf = (node: Expression): number => (certain.has(node) ? 1 : guarded);

  const slotsInLanes = (node: Expression): number =>
    isOwnTile(motion) && !machine.comparesQuietly && comparesQuietly(statement, node) ? rates.quietComparison : 1;

  const [loop, setup] = [new Ports(), new Ports()];
  let hasScalarLanes = false;
  const transfer = (access: Access, node: Expression, port: "loads" | "stores", ports: Ports): void => {
    if (motion.inRegisters.has(access.array)) return;
    const bits = variation((direction) => moves(access, direction));
    const inLanes = bits & laneBit && !motion.packed.has(accessKey(access));
    const stride = inLanes
      ? problem.stepBytes(access, points[points.length - 1].direction) / problem.array(access.array).cellBytes
      : 1;
    // Lanes in rows along which the loop walks are moved in blocks, and transposed in registers.
    const isTransposed =
      stride > widestLaneGap && problem.stepBytes(access, inner ?? []) === problem.array(access.array).cellBytes;
    const pieces = stride === 1 ? registersFor(node, bits) : isTransposed ? Math.max(2, lanes / 4) : lanes;
    const isWhole = stride === 1 && inLanes && lanes * bitsOf(node.type) >= 8 * lineBytes;
    const weight = isExtended(node.type) ? rates.extendedTransfer : isWhole ? rates.lineWideTransfer : 1;
    ports[port] += copies(bits) * pieces * weight * shareOf(node);
    if (stride !== 1) ports.slots += copies(bits) * pieces * (isTransposed ? rates.transposeSlots : rates.gatherSlots);
    hasScalarLanes ||= stride > mostFields || stride < 1;
  };

  const written = accessKey(statement.write);
  const writeBits = variation((direction) => moves(statement.write, direction));
  // The value that the iteration before has stored is still in its register.
  const isCarried = ({ array, subscripts }: Access): boolean =>
    array === statement.write.array &&
    (writeBits & innerBit) !== 0 &&
    subscripts.every((value, d) =>
      value.plus(Math.round(dot(slopesOf(value), inner ?? []))).equals(statement.write.subscripts[d]),
    );
  // In a wavefront of lanes, only the foremost read of a table is loaded. The others are earlier vectors, shifted by a lane.
  const isWavefront =
    lanes > 1 && inner !== undefined && points[points.length - 1].direction.filter(Boolean).length > 1;
  const load = (access: Access, node: Expression, bits: number): void => {
    if (isWavefront && !certain.has(node) && bits & laneBit) {
      // A read under a condition is gathered.
      loop.loads += copies(bits) * lanes;
      loop.slots += copies(bits) * lanes * rates.gatherSlots;
    } else if (isWavefront && trailsAnother(problem.scop.statements, statement, access)) {
      loop.slots += copies(bits) * rates.laneShift;
      loop.loads += 1;
    } else transfer(access, node, "loads", bits & innerBit ? loop : setup);
  };
  const isRewritten = ({ array, subscripts }: Access): boolean =>
    subscripts.length === 0 &&
    problem.scop.statements.some(
      (other) => other.write.array === array && sharedDepth(other, statement) === depthOf(statement),
    );
  const varies = new Map<Expression, number>();
  const seen = new Set<string>();
  const glue = addressGlueOf(statement);
  const copied = accessesOf(statement).filter(
    (access) => motion.packed.has(accessKey(access)) && !problem.array(access.array).temporaryUses,
  );
  const inCopies = points.length === 2 ? copied.flatMap((access) => scalingsOf(problem.scop, statement, access)) : [];
  let stages = 0;
  const lookUp = (node: IndirectRead, bits: number): void => {
    const ports = bits & innerBit ? loop : setup;
    const count = shareOf(node) * copies(bits);
    const spread = bits & laneBit ? spreadOf(problem, node, points[points.length - 1].direction) : "adjacent";
    const apart = spread === "adjacent" ? 0 : spread === "from a table" && isOwnTile(motion) ? rates.brokenRuns : 1;
    ports.loads += count * (registersFor(node, bits) + apart * lanes);
    ports.slots += count * (apart * lanes * rates.lookUpSlots + (spread === "from a table" ? 3 : 0));
    hasScalarLanes ||= spread !== "adjacent";
  };
  // A value that several points share stays in a register while they use it; the scarcer kind is loaded in turn.
  const shared = points.map(() => 0);
  for (const node of bodyOf(statement)) {
    let bits = operandsOf(node).reduce((all, operand) => all | (varies.get(operand) ?? 0), 0);
    if (node.kind === "read") {
      const key = accessKey(node.access);
      const own = variation((direction) => moves(node.access, direction));
      bits = key === written || isRewritten(node.access) ? ~0 : own;
      if (!seen.has(key) && !isCarried(node.access)) load(node.access, node, own);
      if (!seen.has(key) && points.length === 2 && own & laneBit && !(own & pointBit(0))) shared[1] += copies(own);
      seen.add(key);
    } else if (node.kind === "index") {
      bits = variation((direction) => dot(slopesOf(node.value), direction) !== 0);
      if (!glue.has(node)) (bits & innerBit ? loop : setup).slots += copies(bits);
    } else if (glue.has(node)) {
      (bits & innerBit ? loop : setup).slots += rates.integerSlot;
    } else if (node.kind === "indirectRead") {
      lookUp(node, bits);
    } else if (node.kind === "indirectWrite") {
      loop.stores += shareOf(node);
      hasScalarLanes = true;
    } else if (node.kind !== "constant" && node.kind !== "input" && !inCopies.includes(node)) {
      if (points.length === 2 && bits & pointBit(0) && bits & laneBit && node.type.kind === "float") stages++;
      const ports = bits & innerBit ? loop : setup;
      const cost = node.kind === "operation" || node.kind === "call" ? operationCost(rates, node) : undefined;
      const byLane = cost?.scalarOnly === true && (bits & laneBit) !== 0;
      const count = shareOf(node) * copies(bits) * (byLane ? lanes : registersFor(node, bits));
      const isSplit = !machine.fusedMultiplyAdd && node.kind === "call" && node.callee.startsWith("llvm.fmuladd");
      const slots = (cost?.slots ?? 2) + (byLane ? 2 : 0) + (isSplit ? 1 : 0);
      ports.slots += count * slots * (bits & laneBit ? slotsInLanes(node) : slotsAsScalar(rates, node));
      // A scalar that the loop computes takes a shuffle to reach the lanes, where one that it loads takes none.
      if (points.length === 2 && bits & innerBit && !(bits & laneBit)) ports.slots += count;
      ports.divider +=
        count * (cost?.divider ?? 0) * (bits & laneBit && !byLane ? Math.max(1, motion.registerBits / 256) : 1);
      hasScalarLanes ||= byLane;
    }
    varies.set(node, bits);
  }
  const staysInRegister = !(writeBits & innerBit) && (motion.holdsWrite || points.length === 0);
  transfer(statement.write, statement.value, "stores", staysInRegister ? setup : loop);

  if (writeBits & laneBit && seen.has(written) && !staysInRegister && !motion.packed.has(written))
    loop.stores += copies(writeBits) * reloadStall(problem, statement.write, motion);

  const accumulators = writeBits & innerBit ? 0 : copies(writeBits) * registersFor(statement.value, writeBits);
  // LLVM starts the products of several points before it ends their sums.
  const inFlight = stages > 2 ? 4 : 0;
  const working = (machine.fusedMultiplyAdd ? 0 : 1) + Math.min(4, Math.max(1, seen.size - 2)) + inFlight;
  const spilled = Math.max(0, accumulators + Math.max(0, ...shared) + working - machine.registers);
  loop.loads += 2 * spilled;
  loop.stores += 2 * spilled;
  loop.slots += 2 * spilled;
  const isProduct =
    points.length === 2 && lanes > 1 && motion.holdsWrite && !hasScalarLanes && !sumsByteDistances(statement);
  const isPaired =
    motion.holdsWrite && inner && isOwnTile(motion) && !hasScalarLanes && pairsSteps(problem.target, statement, lanes);
  return {
    cycles: loop.cycles(rates) * (isPaired ? rates.pairedSteps : 1) * (isProduct ? rates.productTile : 1),
    setup: setup.cycles(rates),
    instructions: loop.instructions,
    hasScalarLanes,
  };
}

/** Whether a write, or another of the statement's reads, reaches the same cells at an earlier iteration. */
function trailsAnother(statements: readonly Statement[], statement: Statement, { array, subscripts }: Access): boolean {
  const others = [...statements.map(({ write }) => write), ...accessesOf(statement)];
  return (
    subscripts.length > 1 &&
    others.some((other) => {
      const leads = other.array === array ? other.subscripts.map((value, d) => value.minus(subscripts[d])) : [];
      return (
        leads.every(({ isConstant }) => isConstant) &&
        (leads.find(({ constant }) => constant !== 0n)?.constant ?? 0n) > 0n
      );
    })
  );
}

/** Scalar integers have more ports than vectors and reals do, and a load widens its value for nothing. */
function slotsAsScalar(rates: Rates, node: Expression): number {
  if (node.type.kind !== "integer" || node.kind !== "operation" || node.opcode === "fcmp") return 1;
  return /^[sz]ext$/.test(node.opcode) && node.operands[0].kind === "read" ? 0 : rates.integerSlot;
}

/** LLVM's lanes run along the loop itself. */
function isOwnTile({ inner, points }: Motion): boolean {
  return points.at(-1)?.direction !== inner;
}

/**
 * A vector load waits for the stores of the iteration before if it takes its lanes from several of them: when it has
 * slid by part of its length, or when it spans gaps and its lanes were stored one by one.
 */
function reloadStall(problem: Problem, cell: Access, { inner, points, lanes }: Motion): number {
  const { direction } = points[points.length - 1];
  if (inner === undefined || inner === direction) return 0;
  const laneBytes = problem.stepBytes(cell, direction);
  const stride = laneBytes / problem.array(cell.array).cellBytes;
  const slide = problem.stepBytes(cell, inner);
  if (slide >= lanes * laneBytes || stride > widestLaneGap) return 0;
  const { rates } = machineOf(problem);
  return stride > 1 ? rates.gatheredReload : slide > 0 ? rates.straddledReload : 0;
}
