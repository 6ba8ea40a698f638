/** Turns stack slots that are only loaded and stored whole into SSA values. */
import { UseLists } from "../analysis/uses.ts";
import type { Alloca, Block, DebugRecord, Instruction, IrFunction, Value } from "../core/graph.ts";
import { accessedType, addressOf, calleeName } from "../core/instructions.ts";
import { metadataValue } from "../core/metadata.ts";
import { instructionsOf } from "../core/module.ts";
import { sameType } from "../core/types.ts";
import { textConstant } from "../core/values.ts";
import { SsaBuilder, SsaVariable } from "../edit/ssa-builder.ts";
import { removeInstructions } from "../edit/surgery.ts";

export function promoteAllocas(fn: IrFunction): boolean {
  let changed = false;
  // A slot whose address was kept in a promoted one may be promotable now.
  while (promoteOnce(fn)) changed = true;
  return changed;
}

function isPlainUse(slot: Alloca, user: Instruction): boolean {
  if (user.opcode === "call") return calleeName(user)?.startsWith("llvm.lifetime.") ?? false;
  if (user.opcode !== "load" && user.opcode !== "store") return false;
  const escapes = user.opcode === "store" && user.operands[0] === slot;
  return !escapes && !user.volatile && sameType(accessedType(user), slot.allocatedType);
}

function promoteOnce(fn: IrFunction): boolean {
  const uses = new UseLists(fn);
  const variables = new Map<Value, SsaVariable>();
  const removed = new Set<Instruction>();
  for (const slot of fn.blocks[0].instructions) {
    if (slot.opcode !== "alloca" || slot.operands.length > 0) continue;
    if (!uses.usersOf(slot).every((user) => isPlainUse(slot, user))) continue;
    const type = slot.allocatedType;
    variables.set(slot, new SsaVariable(type, slot.name.replace(/\.addr$/, ""), textConstant(type, "undef")));
    for (const instruction of [slot, ...uses.usersOf(slot)]) removed.add(instruction);
  }
  if (variables.size === 0) return false;

  describeStores(fn, variables, uses);
  for (const store of instructionsOf(fn)) {
    if (store.opcode === "store") variables.get(addressOf(store))?.definitions.set(store.parent, store.operands[0]);
  }
  const ssa = new SsaBuilder(fn);
  for (const block of fn.blocks) forwardStores(block, variables, ssa);
  ssa.finish();
  for (const block of fn.blocks) removeInstructions(block, (instruction) => removed.has(instruction));
  return true;
}

function forwardStores(block: Block, variables: ReadonlyMap<Value, SsaVariable>, ssa: SsaBuilder): void {
  const stored = new Map<SsaVariable, Value>();
  for (const access of block.instructions) {
    if (access.opcode !== "load" && access.opcode !== "store") continue;
    const variable = variables.get(addressOf(access));
    if (!variable) continue;
    if (access.opcode === "store") stored.set(variable, access.operands[0]);
    else ssa.replace(access, stored.get(variable) ?? ssa.valueAtStart(variable, block));
  }
}

/** A debugger found the variable in its slot; now it is told each value that is assigned. */
function describeStores(fn: IrFunction, variables: ReadonlyMap<Value, SsaVariable>, uses: UseLists): void {
  const describe = ({ name, operands: [location, ...description] }: DebugRecord): boolean => {
    if (name !== "dbg_declare" || location.kind !== "value" || !variables.has(location.value)) return false;
    for (const store of uses.usersOf(location.value).filter((user) => user.opcode === "store")) {
      const record = { name: "dbg_value", operands: [metadataValue(store.operands[0]), ...description] };
      additions.push([store, record]);
    }
    return true;
  };
  const additions: [Instruction, DebugRecord][] = [];
  for (const instruction of instructionsOf(fn)) {
    instruction.debugRecords &&= instruction.debugRecords.filter((record) => !describe(record));
  }
  for (const [store, record] of additions) store.debugRecords = [...(store.debugRecords ?? []), record];
}
