/** `const int n = 8; float a[n];` is a variable-length array in C. LLVM turns it into scalars, but keeps its scope. */
import { calleeName, type Instruction, type IrFunction, instructionsOf } from "@hedron/ir";

/** The calls that save and restore the stack pointer, if nothing in the function moves it. */
export function idleStackMarksOf(fn: IrFunction): Instruction[] {
  const instructions = instructionsOf(fn);
  const moves = ({ opcode, operands, parent }: Instruction): boolean =>
    opcode === "alloca" && (parent !== fn.blocks[0] || operands.some(({ kind }) => kind !== "integer"));
  const marks = instructions.filter(
    (call) => call.opcode === "call" && /^llvm\.stack(save|restore)/.test(calleeName(call) ?? ""),
  );
  const escapes = (user: Instruction): boolean =>
    !marks.includes(user) && marks.some((mark) => user.operands.includes(mark));
  return instructions.some(moves) || instructions.some(escapes) ? [] : marks;
}
