import { type Block, type IrFunction, type LoopInfo, postOrderFrom, successors, terminatorOf } from "@hedron/ir";

/** The branches in loops that lead to an abort or an uncaught exception: to code from which no `ret` can be reached. */
export class Failures {
  private readonly returning: Set<Block>;

  constructor(
    fn: IrFunction,
    private readonly loops: LoopInfo,
    predecessorsOf: (block: Block) => readonly Block[],
  ) {
    this.returning = new Set(fn.blocks.filter((block) => terminatorOf(block).opcode === "ret"));
    for (const block of this.returning) for (const from of predecessorsOf(block)) this.returning.add(from);
  }

  /** Where the block goes if it ends with a check and that fails. */
  targetOf(block: Block): Block | undefined {
    const isCheck = terminatorOf(block).opcode === "br" && this.returning.has(block) && this.loops.loopFor(block);
    return isCheck ? successors(block).find((next) => !this.returning.has(next)) : undefined;
  }

  /** The code that may run once a check in one of the blocks has failed. */
  behind(blocks: readonly Block[]): Set<Block> {
    const targets = new Set(blocks.flatMap((block) => this.targetOf(block) ?? []));
    return new Set([...targets].flatMap((target) => postOrderFrom(target, successors)));
  }
}
