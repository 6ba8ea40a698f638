/** A copy of a function that detection may rewrite. The host's function must stay as it is: it is the fallback. */
import type { Block, Instruction, IrFunction, Value } from "@hedron/ir";

/** Every instruction in it has an `origin` in the host, also those that are added later. */
export class WorkingCopy {
  readonly fn: IrFunction;
  private readonly hostBlocks = new Map<Block, Block>();
  private readonly twins = new Map<Value, Instruction>();

  constructor(readonly host: IrFunction) {
    this.fn = { ...host, blocks: [] };
    const blocks = new Map(host.blocks.map((block) => [block, { ...block, parent: this.fn }]));
    const copies = new Map<Value, Instruction>();
    for (const [original, parent] of blocks) {
      this.fn.blocks.push(parent);
      this.hostBlocks.set(parent, original);
      parent.instructions = original.instructions.map((origin) => {
        const copy = { ...origin, parent, origin };
        copies.set(origin, copy);
        this.twins.set(copy, origin);
        return copy;
      });
    }
    for (const copy of copies.values()) {
      copy.operands = copy.operands.map((operand) => copies.get(operand) ?? operand);
      copy.blocks = copy.blocks.map((block) => blocks.get(block) ?? block);
    }
  }

  hostBlock(block: Block): Block {
    return this.hostBlocks.get(block) ?? block;
  }

  /** The host's instruction that has the same value, unless this one was added. */
  twinOf(value: Value): Instruction | undefined {
    return this.twins.get(value);
  }

  /** From now on `successor` has the value that the host's code after the loops knows by `former`. */
  handOver(former: Value, successor: Instruction): void {
    const twin = this.twins.get(former);
    if (twin) this.twins.set(successor, twin);
  }

  /** Removes the instructions, and gives their users the values instead. */
  replace(values: ReadonlyMap<Value, Value>): void {
    const resolved = (value: Value): Value => {
      const next = values.get(value);
      return next ? resolved(next) : value;
    };
    for (const block of this.fn.blocks) {
      block.instructions = block.instructions.filter((instruction) => !values.has(instruction));
      for (const user of block.instructions) user.operands = user.operands.map(resolved);
    }
  }
}
