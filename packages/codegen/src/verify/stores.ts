/** The instructions that write the program's memory, in the original loops and in the new ones. */
import {
  Builder,
  calleeName,
  type DataLayout,
  type Instruction,
  i8,
  scalarType,
  type Type,
  type Value,
} from "@hedron/ir";
import { nodesOf, type Scop } from "@hedron/scop";
import { AliasScopes } from "../emit/alias-scopes.ts";
import { int64, yes } from "../emit/writer.ts";
import { largestCell } from "./journal.ts";

export interface OriginalStore {
  readonly instruction: Instruction;
  /** What the cells are compared as. */
  readonly type: Type;
}

export function originalStores(scop: Scop, instructions: readonly Instruction[], layout: DataLayout): OriginalStore[] {
  const floats = floatArrays(scop, layout);
  return instructions.flatMap((instruction) => {
    if (instruction.opcode !== "store" && !isBlockOperation(instruction)) return [];
    const statement = scop.statements.find(({ origin }) => origin === instruction);
    const own =
      instruction.opcode === "store" ? scalarType(instruction.operands[0].type) : (statement?.value.type ?? i8);
    const float = statement && floats.get(statement.write.array);
    const type = own.kind === "integer" && float && layout.bitsOf(float) === own.bits ? float : own;
    return { instruction, type: layout.storeSizeOf(type) > largestCell ? i8 : type };
  });
}

function isBlockOperation(instruction: Instruction): boolean {
  return instruction.opcode === "call" && /^llvm\.mem(set|cpy|move)\./.test(calleeName(instruction) ?? "");
}

/** LLVM copies floats as integers or as blocks, so an array also holds floats if it gets copies of them. */
function floatArrays({ statements }: Scop, layout: DataLayout): Map<string, Type> {
  const floats = new Map<string, Type>();
  for (let known = -1; known < floats.size; ) {
    known = floats.size;
    for (const { write, value } of statements) {
      const source = value.kind === "operation" && value.opcode === "bitcast" ? value.operands[0] : value;
      const copied = source.kind === "read" ? floats.get(source.access.array) : undefined;
      const type = [value.type, source.type, copied].find((each) => each?.kind === "float");
      if (type && layout.bitsOf(type) === layout.bitsOf(value.type)) floats.set(write.array, type);
      for (const node of nodesOf(value))
        if (node.kind === "read" && node.type.kind === "float") floats.set(node.access.array, node.type);
    }
  }
  return floats;
}

/** Remembers the array of each access that the new loops make. */
export class NewAccesses extends AliasScopes {
  private readonly arrays = new Map<Instruction, string>();

  override annotate(access: Instruction, array: string): void {
    super.annotate(access, array);
    this.arrays.set(access, array);
  }

  /** Puts `emit` in front of each store, once for each lane. It must not branch. */
  beforeEachStore(emit: (ir: Builder, array: string, address: Value, isActive: Value) => void): void {
    for (const [access, array] of this.arrays) {
      if (access.type.kind !== "void" || !access.parent.instructions.includes(access)) continue;
      const ir = Builder.before(access);
      const [{ type }, address, , mask] = access.operands;
      if (type.kind !== "vector") emit(ir, array, address, yes);
      else
        for (let lane = 0; lane < type.length; lane++) {
          const own =
            address.type.kind === "vector"
              ? ir.extractElement(address, lane)
              : ir.gep(type.element, address, [int64(lane)]);
          emit(ir, array, own, mask ? ir.extractElement(mask, lane) : yes);
        }
    }
  }
}
