/** A copy of the region's own instructions, which owes nothing to the model. */
import {
  arrayType,
  type Block,
  type Builder,
  calleeName,
  declareFunction,
  type Instruction,
  type Phi,
  phisOf,
  postOrderFrom,
  structType,
  successors,
  type Type,
  type Value,
  zeroOf,
} from "@hedron/ir";
import type { Site } from "@hedron/scop";

const hint = /^llvm\.(assume|dbg\.|lifetime\.|experimental\.noalias\.scope\.decl|donothing|prefetch|pseudoprobe)/;

export interface CopyHooks {
  /** Emits what precedes the copy of an instruction, which will have these operands. */
  before(original: Instruction, operands: readonly Value[]): void;
  /** Emits the instruction's value in a way of its own, if it has one. */
  substitute(original: Instruction, copyOf: (value: Value) => Value): Value | undefined;
  /** Fills and ends the block that stands for all that the region reaches only if one of its checks fails. */
  onFailedCheck(): void;
}

export class Original {
  /** In an order in which definitions precede their uses, phis aside. Hints are left out. */
  readonly instructions: readonly Instruction[];
  /** The values that come from outside the region. */
  readonly captured: readonly Value[];
  private readonly head: Block;
  private readonly exit: Block;
  /** The part of each block that runs, the head's first. */
  private readonly bodies = new Map<Block, Instruction[]>();

  constructor(private readonly site: Site) {
    const { start, end } = site;
    if (end.kind !== "edges") throw new Error("the region does not end on edges");
    this.exit = end.to;
    this.head = start.kind === "edge" ? start.from : start.instruction.parent;
    const { instructions } = this.head;
    this.bodies.set(
      this.head,
      start.kind === "edge" ? [] : instructions.slice(instructions.indexOf(start.instruction)),
    );
    const members = new Set(site.blocks.filter((block) => block !== this.head));
    const inside = (block: Block): Block[] => this.targetsOf(block).filter((next) => members.has(next));
    for (const block of postOrderFrom(this.head, inside).reverse().slice(1)) {
      this.bodies.set(
        block,
        block.instructions.filter((each) => each.opcode !== "call" || !hint.test(calleeName(each) ?? "")),
      );
    }
    this.instructions = [...this.bodies.values()].flat();
    const own = new Set<Value>(this.instructions);
    const used = [...this.instructions, ...phisOf(this.exit)].flatMap((each) => {
      if (each.opcode === "phi") return this.incomingOf(each).map(([value]) => value);
      return each.opcode === "call" ? each.operands.slice(0, -1) : each.operands;
    });
    this.captured = [...new Set(used.filter((value) => !own.has(value) && !isLiteral(value)))];
  }

  /**
   * Emits the copy at the builder's place, which it leaves behind the region, and gives the live-outs.
   * `standIns` match `captured`. An undefined operand becomes zero.
   */
  copyTo(ir: Builder, standIns: readonly Value[], hooks: CopyHooks): Value[] {
    const values = new Map(this.captured.map((value, index) => [value, standIns[index]]));
    const blocks = new Map(
      [...this.bodies.keys()].map((block) => [block, block === this.head ? ir.block : ir.addBlock("original")]),
    );
    const [failure, exit] = [ir.addBlock("failed"), ir.addBlock("exit")];
    const targetFor = (block: Block): Block => (block === this.exit ? exit : (blocks.get(block) ?? failure));
    const copyOf = (value: Value): Value => {
      if (value.kind === "function" && !values.has(value))
        return declareFunction(ir.module, value.name, value.functionType);
      return isUndefined(value) ? zeroOf(value.type) : (values.get(value) ?? value);
    };
    const phis = new Map<Phi, Phi>();
    const copyPhi = (phi: Phi): Phi => {
      const copy = ir.phi(phi.type);
      phis.set(phi, copy);
      return copy;
    };

    if (this.site.start.kind === "edge") ir.br(targetFor(this.site.start.to));
    for (const [block, body] of this.bodies) {
      ir.positionAtEnd(blocks.get(block) as Block);
      for (const original of body) {
        if (original.opcode === "phi") {
          values.set(original, copyPhi(original));
          continue;
        }
        const operands = original.operands.map(copyOf);
        hooks.before(original, operands);
        const substitute = hooks.substitute(original, copyOf);
        if (substitute) {
          values.set(original, substitute);
          continue;
        }
        const copy = ir.copy(original, operands);
        copy.blocks = original.blocks.map(targetFor);
        if (copy.opcode === "getelementptr") copy.sourceType = withoutNames(copy.sourceType);
        values.set(original, copy);
      }
    }
    ir.positionAtEnd(failure);
    hooks.onFailedCheck();

    // The exit may be the header of a loop around the region, whose phis the region reads.
    ir.positionAtEnd(exit);
    const merged = new Map<Value, Value>(phisOf(this.exit).map((phi) => [phi, copyPhi(phi)]));
    for (const [phi, copy] of phis) {
      copy.operands = this.incomingOf(phi).map(([value]) => copyOf(value));
      copy.blocks = this.incomingOf(phi).map(([, from]) => blocks.get(from) as Block);
    }
    return this.site.liveOuts.map(({ instruction }) => merged.get(instruction) ?? copyOf(instruction));
  }

  private targetsOf(block: Block): readonly Block[] {
    const { start } = this.site;
    return block === this.head && start.kind === "edge" ? [start.to] : successors(block);
  }

  private incomingOf({ operands, blocks, parent }: Phi): (readonly [Value, Block])[] {
    const edges = blocks.map((from, index) => [operands[index], from] as const);
    return edges.filter(([, from]) => this.bodies.has(from) && this.targetsOf(from).includes(parent));
  }
}

/** Whether the value is `undef` or `poison` on some path, as a variable is that no iteration has set. */
export function mayBeUndefined(value: Value, seen = new Set<Value>()): boolean {
  if (value.kind !== "instruction") return isUndefined(value);
  if (seen.has(value) || !["phi", "select", "freeze"].includes(value.opcode)) return false;
  seen.add(value);
  return value.operands.some((operand) => mayBeUndefined(operand, seen));
}

function isUndefined(value: Value): boolean {
  return value.kind === "constant" && (value.text === "undef" || value.text === "poison");
}

/** A constant that means the same in any module. */
function isLiteral(value: Value): boolean {
  return value.kind === "integer" || (value.kind === "constant" && !value.text.includes("@"));
}

/** The same layout, without the names that only the host's module defines. */
function withoutNames(type: Type): Type {
  if (type.kind === "array") return arrayType(withoutNames(type.element), type.length);
  return type.kind === "struct" ? structType((type.fields ?? []).map(withoutNames), type.packed) : type;
}
