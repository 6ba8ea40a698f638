import type { Argument, Block, Instruction, IrFunction, Value } from "../core/graph.ts";
import { createInstruction } from "../core/instructions.ts";
import { isUnnamed } from "../core/names.ts";
import { sameType, type Type, unknownType } from "../core/types.ts";
import type { Lexer } from "./lexer.ts";

interface ForwardUse {
  readonly name: string;
  readonly offset: number;
}

/** The names of one function. A value used before its definition is a placeholder until `resolve`. */
export class LocalScope {
  private readonly values = new Map<string, Argument | Instruction>();
  private readonly blocks = new Map<string, Block>();
  private readonly placeholders = new Map<Value, ForwardUse>();
  private readonly undefinedBlocks = new Map<Block, number>();
  private readonly metadataUses: { value: Value }[] = [];
  private nextSlot = 0;

  constructor(
    private readonly lexer: Lexer,
    private readonly fn: IrFunction,
  ) {
    for (const parameter of fn.parameters) this.define(parameter, lexer.start);
  }

  /** An empty name stands for the next slot number. */
  private claim(name: string): string {
    if (!isUnnamed(name)) return name;
    const slot = name === "" ? this.nextSlot : Number(name);
    this.nextSlot = slot + 1;
    return String(slot);
  }

  define(value: Argument | Instruction, offset: number): void {
    value.name = this.claim(value.name);
    if (this.values.has(value.name)) this.lexer.fail(`'%${value.name}' is defined twice`, offset);
    this.values.set(value.name, value);
  }

  defineBlock(name: string, offset: number): Block {
    const block = this.blockNamed(this.claim(name), offset);
    if (!this.undefinedBlocks.delete(block)) this.lexer.fail(`block '%${name}' is defined twice`, offset);
    this.fn.blocks.push(block);
    return block;
  }

  /** Reads `%name` as a value of `type`. */
  use(type: Type): Value {
    const offset = this.lexer.start;
    const name = this.lexer.takeName("local", "a value");
    const value = this.values.get(name);
    if (value) return this.checked(value, type, offset);
    const placeholder = createInstruction(this.fn.blocks[0], type, [], { opcode: "unreachable" });
    this.placeholders.set(placeholder, { name, offset });
    return placeholder;
  }

  /** Reads `%name` as a block. */
  useBlock(): Block {
    const offset = this.lexer.start;
    return this.blockNamed(this.lexer.takeName("local", "a block"), offset);
  }

  noteMetadataUse(holder: { value: Value }): void {
    if (this.placeholders.has(holder.value)) this.metadataUses.push(holder);
  }

  private blockNamed(name: string, offset: number): Block {
    let block = this.blocks.get(name);
    if (!block) {
      block = { kind: "block", name, instructions: [], parent: this.fn };
      this.blocks.set(name, block);
      this.undefinedBlocks.set(block, offset);
    }
    return block;
  }

  private checked(value: Argument | Instruction, type: Type, offset: number): Value {
    if (value.kind === "instruction" && value.type === unknownType) value.type = type;
    if (type !== unknownType && !sameType(value.type, type)) {
      this.lexer.fail(`'%${value.name}' has type ${value.type.text}, but is used as ${type.text}`, offset);
    }
    return value;
  }

  resolve(): void {
    for (const [block, offset] of this.undefinedBlocks)
      this.lexer.fail(`block '%${block.name}' is not defined`, offset);
    const resolved = (value: Value): Value => {
      const use = value.kind === "instruction" ? this.placeholders.get(value) : undefined;
      if (!use) return value;
      const definition = this.values.get(use.name) ?? this.lexer.fail(`'%${use.name}' is not defined`, use.offset);
      return this.checked(definition, value.type, use.offset);
    };
    for (const block of this.fn.blocks) {
      for (const { operands } of block.instructions) {
        for (let index = 0; index < operands.length; index++) operands[index] = resolved(operands[index]);
      }
    }
    for (const holder of this.metadataUses) holder.value = resolved(holder.value);
  }
}
