import type { Argument, Block, Instruction, IrFunction } from "../core/graph.ts";
import { isUnnamed, printName } from "../core/names.ts";

export type Local = Argument | Block | Instruction;

/** The arguments, blocks and instructions with a result, in the order in which LLVM numbers them. */
function localsOf(fn: IrFunction): Local[] {
  const locals: Local[] = [...fn.parameters];
  for (const block of fn.blocks) {
    locals.push(block);
    for (const instruction of block.instructions) if (instruction.type.kind !== "void") locals.push(instruction);
  }
  return locals;
}

/** The name that the printer gives each local, without the `%`: its own made unique, or a slot number. */
export function localNames(fn: IrFunction): Map<Local, string> {
  const locals = localsOf(fn);
  const owners = new Map<string, Local>();
  for (const local of locals) {
    if (!owners.has(local.name) || (local.kind === "block" && local.addressTaken)) owners.set(local.name, local);
  }
  const names = new Map<Local, string>();
  const lastSuffix = new Map<string, number>();
  let slot = 0;
  for (const local of locals) {
    if (isUnnamed(local.name)) {
      names.set(local, String(slot++));
      continue;
    }
    let { name } = local;
    while ((owners.get(name) ?? local) !== local) {
      const suffix = (lastSuffix.get(local.name) ?? 0) + 1;
      lastSuffix.set(local.name, suffix);
      name = `${local.name}.${suffix}`;
    }
    owners.set(name, local);
    names.set(local, printName(name));
  }
  return names;
}
