/** What a device computes with the CPU's bits. Anything that is not listed here keeps a nest on the CPU. */
import { arrayNamed, type Expression, longestRowsOf, type Scop, type Statement, type Target } from "@hedron/scop";
import { bodyOf } from "../analysis/accesses.ts";

const listed = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

const bytesByType: Readonly<Record<string, number>> = { i1: 1, i8: 1, i16: 2, i32: 4, i64: 8, float: 4, double: 8 };

const exactOpcodes = listed(`
  add sub mul sdiv udiv srem urem shl lshr ashr and or xor icmp select freeze trunc zext sext bitcast
  fadd fsub fmul fdiv fneg fcmp fpext fptrunc sitofp uitofp fptosi fptoui`);

const exactCalls = listed(`
  sqrt sqrtf llvm.sqrt llvm.fma llvm.fmuladd llvm.fabs llvm.copysign llvm.minnum llvm.maxnum llvm.floor llvm.ceil
  llvm.trunc llvm.rint llvm.nearbyint llvm.round llvm.smin llvm.smax llvm.umin llvm.umax llvm.abs llvm.fshl llvm.fshr
  llvm.sadd.sat llvm.uadd.sat llvm.ssub.sat llvm.usub.sat`);

/** Why the statement cannot run on a device, if it cannot. */
export function obstacleIn(statement: Statement, scop: Scop, target: Target): string | undefined {
  const cells = [
    { array: statement.write.array, type: statement.value.type },
    ...bodyOf(statement).flatMap((node) => (node.kind === "read" ? { array: node.access.array, type: node.type } : [])),
  ];
  const obstacle = bodyOf(statement)
    .map((node) => obstacleAt(node, scop, target))
    .find(Boolean);
  const isPartial = cells.some(({ array, type }) => arrayNamed(scop, array).cellBytes !== bytesByType[type.text]);
  if (obstacle || isPartial) return obstacle ?? "it accesses a part of an array's element";
  const isRagged = longestRowsOf(scop).some((name) => statement.domain.variables().includes(name));
  return isRagged ? "a loop has bounds from data" : undefined;
}

function obstacleAt(node: Expression, scop: Scop, { fusion }: Target): string | undefined {
  if (!Object.hasOwn(bytesByType, node.type.text))
    return `it computes with ${node.type.kind === "pointer" ? "pointers" : `values of type ${node.type.text}`}`;
  switch (node.kind) {
    case "constant":
      return /^[-+.\w]+$/.test(node.text) ? undefined : "it computes with an address";
    case "indirectRead": {
      const { storage } = arrayNamed(scop, node.array);
      const isFlat = storage.kind === "memory" && storage.base.kind === "input";
      if (!isFlat) return "it looks up a table behind row pointers";
      return storage.alignment < bytesByType[node.type.text] ? "it looks up a table that may be misaligned" : undefined;
    }
    case "indirectWrite":
      return "data choose the cell that it writes";
    case "operation":
      return exactOpcodes.has(node.opcode) ? undefined : `a device may round ${node.opcode} differently`;
    case "call": {
      const name = node.callee.replace(/\.[if]\d+$/, "");
      if (name === "llvm.fmuladd" && fusion === undefined) return "it is not known whether the CPU fuses its products";
      const verb = node.type.kind === "float" ? "may round differently" : "lacks";
      return exactCalls.has(name) ? undefined : `it calls ${name.replace(/^llvm\./, "")}, which a device ${verb}`;
    }
    default:
      return undefined;
  }
}
