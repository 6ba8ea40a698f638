/**
 * Turns `while (test) body` into `if (test) do body while (test)`: the header is copied into the preheader, and
 * the original becomes the latch.
 */
import type { Loop } from "../analysis/loops.ts";
import type { Block, Instruction, Value } from "../core/graph.ts";
import { addIncoming, callAttributes, incomingValue } from "../core/instructions.ts";
import { instructionsOf, phisOf, terminatorOf } from "../core/module.ts";
import { poison } from "../core/values.ts";
import { Builder } from "../edit/builder.ts";
import { blockOfUse, SsaBuilder, SsaVariable } from "../edit/ssa-builder.ts";
import { derivedName, removeInstructions, splitPredecessors, takeIncoming } from "../edit/surgery.ts";
import { inSimpleForm } from "./loop-simplify.ts";

const headerLimit = 24;

function canCopy(instruction: Instruction): boolean {
  if (instruction.opcode !== "call") return instruction.opcode !== "opaque" && instruction.opcode !== "alloca";
  const attributes = callAttributes(instruction);
  return !attributes.has("convergent") && !attributes.has("noduplicate") && instruction.type.kind !== "opaque";
}

function isTopTested(loop: Loop): boolean {
  const { header, latch } = loop;
  const exiting = loop.exitingBlocks();
  if (!exiting.includes(header) || (latch && exiting.includes(latch))) return false;
  const body = header.instructions.slice(phisOf(header).length);
  return (
    terminatorOf(header).opcode === "br" && !header.addressTaken && body.length <= headerLimit && body.every(canCopy)
  );
}

export function rotateLoop(original: Loop): boolean {
  if (!isTopTested(original)) return false;
  const [loop, changed] = inSimpleForm(original);
  const { header, preheader, latch } = loop;
  if (!preheader || !latch || terminatorOf(preheader).opcode !== "br") return changed;
  const test = terminatorOf(header);
  const inside = test.blocks[loop.contains(test.blocks[0]) ? 0 : 1];
  // A fresh header keeps this loop apart from an inner one that starts right away.
  splitPredecessors(inside, [header], derivedName(inside, "top"));

  const copies = copyHeader(header, preheader);
  repairUses(header, preheader, copies);
  const { metadata } = terminatorOf(latch);
  const id = metadata.get("llvm.loop");
  if (id && !loop.children.some((inner) => inner.contains(latch))) {
    test.metadata.set("llvm.loop", id);
    metadata.delete("llvm.loop");
  }
  return true;
}

/** Returns what each value of the header is in the preheader. */
function copyHeader(header: Block, preheader: Block): Map<Value, Value> {
  const copies = new Map<Value, Value>();
  const copyOf = (value: Value): Value => copies.get(value) ?? value;
  const records = preheader.instructions.pop()?.debugRecords;
  const start = preheader.instructions.length;
  const builder = Builder.atEnd(preheader);
  for (const instruction of header.instructions) {
    if (instruction.opcode === "phi") {
      copies.set(instruction, takeIncoming(instruction, (from) => from === preheader)[0][0]);
      continue;
    }
    const copy = builder.copy(instruction, instruction.operands.map(copyOf));
    copies.set(instruction, Object.assign(copy, { metadata: new Map(instruction.metadata), origin: undefined }));
    copy.metadata.delete("llvm.loop");
  }
  preheader.instructions[start].debugRecords = records;
  for (const phi of terminatorOf(header).blocks.flatMap(phisOf)) {
    addIncoming(phi, copyOf(incomingValue(phi, header) ?? poison(phi.type)), preheader);
  }
  return copies;
}

function repairUses(header: Block, preheader: Block, copies: ReadonlyMap<Value, Value>): void {
  const ssa = new SsaBuilder(header.parent);
  const variables = new Map<Value, SsaVariable>();
  for (const value of header.instructions) {
    const variable = new SsaVariable(value.type, value.name);
    variable.definitions.set(header, value).set(preheader, copies.get(value) ?? value);
    variables.set(value, variable);
  }
  const valueIn = (block: Block, value: Value): Value => {
    const variable = variables.get(value);
    return variable && block !== header ? ssa.valueAtEnd(variable, block) : value;
  };
  for (const user of instructionsOf(header.parent)) {
    if (user.operands.some((operand) => variables.has(operand))) {
      user.operands = user.operands.map((operand, k) => valueIn(blockOfUse(user, k), operand));
    }
    for (const operand of user.debugRecords?.flatMap((record) => record.operands) ?? []) {
      if (operand.kind === "value") operand.value = valueIn(user.parent, operand.value);
    }
  }
  // Only the latch still leads to the old header.
  const phis = phisOf(header).filter((phi) => phi.operands.length === 1);
  for (const phi of phis) ssa.replace(phi, phi.operands[0]);
  ssa.finish();
  removeInstructions(header, (instruction) => phis.some((phi) => phi === instruction));
}
