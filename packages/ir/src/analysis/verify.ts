/**
 * The rules of well-formed IR:
 *
 * 1. A block is phis, then other instructions, then exactly one terminator; each knows its parent.
 * 2. Every block that an instruction names is in the function, and none branches to the entry.
 * 3. Every operand is defined: a local in this function, a global in this module.
 * 4. A definition dominates its uses. A phi uses its operand at the end of the incoming block.
 * 5. A phi has one entry for each edge into its block, and entries for the same block agree.
 * 6. Operands have the types that their instruction requires.
 */

import type { Block, Instruction, IrFunction, Module, Phi, Value } from "../core/graph.ts";
import { isTerminator } from "../core/instructions.ts";
import { definedFunctions, phisOf, symbolNamed } from "../core/module.ts";
import { sameValue } from "../core/values.ts";
import { printInstruction, printValue } from "../text/module-printer.ts";
import { predecessorMap, successors } from "./control-flow.ts";
import { DominatorTree } from "./dominators.ts";
import { isWellTyped } from "./type-rules.ts";

export class IrVerifyError extends Error {
  override readonly name = "IrVerifyError";

  constructor(
    readonly reason: string,
    readonly subject: Block | Instruction,
  ) {
    const block = subject.kind === "block" ? subject : subject.parent;
    const text = subject.kind === "block" ? "" : `\n  ${printInstruction(subject)}`;
    super(`in function '@${block.parent.name}', block '${printValue(block)}': ${reason}${text}`);
  }
}

/** Throws `IrVerifyError` at the first broken rule. */
export function verify(unit: IrFunction | Module): void {
  for (const fn of "kind" in unit ? [unit] : definedFunctions(unit)) {
    if (fn.blocks.length > 0) new FunctionVerifier(fn).run();
  }
}

class FunctionVerifier {
  private readonly positions = new Map<Instruction, number>();
  private readonly predecessors: Map<Block, Block[]>;

  constructor(private readonly fn: IrFunction) {
    this.predecessors = predecessorMap(fn);
  }

  run(): void {
    for (const block of this.fn.blocks) this.checkShape(block);
    const dominators = new DominatorTree(this.fn);
    for (const instruction of this.positions.keys()) {
      if (instruction.opcode === "phi") this.checkIncoming(instruction);
      for (const [index, operand] of instruction.operands.entries()) {
        if (!this.isDefined(operand)) throw new IrVerifyError(`operand ${index} is not defined here`, instruction);
        if (operand.kind === "instruction" && !this.dominatesUse(dominators, operand, instruction, index)) {
          throw new IrVerifyError(`'${printValue(operand)}' does not dominate this use`, instruction);
        }
      }
      if (!isWellTyped(instruction)) throw new IrVerifyError("the operands have the wrong types", instruction);
    }
  }

  private checkShape(block: Block): void {
    const { instructions } = block;
    const last = instructions.at(-1);
    if (block.parent !== this.fn) throw new IrVerifyError("the block has the wrong parent", block);
    if (!last || !isTerminator(last)) throw new IrVerifyError("the block does not end in a terminator", block);
    const phiCount = phisOf(block).length;
    for (const [position, instruction] of instructions.entries()) {
      const fail = (reason: string): never => {
        throw new IrVerifyError(reason, instruction);
      };
      if (instruction.parent !== block || this.positions.has(instruction)) fail("the instruction has the wrong parent");
      if (instruction.opcode === "phi" && position >= phiCount) fail("a phi follows another kind of instruction");
      if (instruction !== last && isTerminator(instruction)) fail("a terminator is not last in its block");
      if (instruction.blocks.some((named) => !this.predecessors.has(named))) fail("a block is not in the function");
      this.positions.set(instruction, position);
    }
    if (last.blocks.includes(this.fn.blocks[0])) throw new IrVerifyError("a branch leads to the entry block", last);
  }

  private isDefined(value: Value): boolean {
    if (value.kind === "instruction") return this.positions.has(value);
    if (value.kind === "argument") return value.parent === this.fn;
    if (value.kind === "constant-gep") return value.operands.every((operand) => this.isDefined(operand));
    return (value.kind !== "global" && value.kind !== "function") || symbolNamed(this.fn.parent, value.name) === value;
  }

  private dominatesUse(dominators: DominatorTree, definition: Instruction, user: Instruction, index: number): boolean {
    const block = user.opcode === "phi" ? user.blocks[index] : user.parent;
    if (!dominators.isReachable(block)) return true;
    if (definition.opcode === "invoke") {
      const [normal] = definition.blocks;
      const isOnNormalEdge = user.opcode === "phi" && block === definition.parent && user.parent === normal;
      return isOnNormalEdge || dominators.edgeDominates(definition.parent, normal, block);
    }
    if (user.opcode === "phi" || definition.parent !== block) return dominators.dominates(definition.parent, block);
    return (this.positions.get(definition) ?? 0) < (this.positions.get(user) ?? 0);
  }

  private checkIncoming(phi: Phi): void {
    const sources = this.predecessors.get(phi.parent) ?? [];
    for (const from of new Set([...sources, ...phi.blocks])) {
      const edges = successors(from).filter((to) => to === phi.parent).length;
      const values = phi.operands.filter((_, k) => phi.blocks[k] === from);
      if (values.length !== edges) {
        const counts = `${edges} edge(s) here, but the phi has ${values.length} entry(s) for it`;
        throw new IrVerifyError(`'${printValue(from)}' has ${counts}`, phi);
      }
      if (values.some((value) => !sameValue(value, values[0]))) {
        throw new IrVerifyError(`the entries for '${printValue(from)}' differ`, phi);
      }
    }
  }
}
