import { type Block, type Instruction, Loop, type RegionStart, terminatorOf, type Value } from "@hedron/ir";
import { counter } from "@hedron/scop";
import { isPure, mayFault } from "./effects.ts";
import { blocksOf, type FunctionFacts, loopsAmong, type Node } from "./function-facts.ts";

/**
 * A part of one loop level that is entered from `head` alone and left to `exit` alone. It starts with the head's
 * terminator, or with the head's edge into a loop; the head's other instructions are outside.
 */
export class Region {
  readonly head: Block;
  readonly start: RegionStart;
  /** In topological order, without the head. */
  readonly nodes: readonly Node[];
  /** Those of inner loops included; a loop's blocks are consecutive. */
  readonly blocks: readonly Block[];
  readonly nests: readonly Loop[];
  /** The loop around the region. */
  readonly level: Loop | undefined;
  private readonly members: ReadonlySet<Block>;
  private readonly sealed = new Map<Value, boolean>();

  /** A first node that is a block becomes the head; one that is a loop has one entering block. */
  constructor(
    readonly facts: FunctionFacts,
    nodes: readonly Node[],
    readonly exit: Block,
    /** The blocks of earlier regions. If such a region is replaced, only its live-outs remain. */
    readonly replaceable: ReadonlySet<Block>,
  ) {
    const [first] = nodes;
    const isEdge = first instanceof Loop;
    this.head = isEdge ? first.entering[0] : first;
    this.start = isEdge
      ? { kind: "edge", from: this.head, to: first.header }
      : { kind: "before", instruction: terminatorOf(first) };
    this.nodes = isEdge ? nodes : nodes.slice(1);
    const flatten = (node: Node): Block[] => (node instanceof Loop ? facts.nodesIn(node).flatMap(flatten) : [node]);
    this.blocks = this.nodes.flatMap(flatten);
    this.nests = loopsAmong(nodes);
    this.level = this.nests[0].parent;
    this.members = new Set(this.nodes.flatMap(blocksOf));
  }

  contains(block: Block): boolean {
    return this.members.has(block);
  }

  /** The value, if an instruction of the region computes it. */
  definition(value: Value): Instruction | undefined {
    return value.kind === "instruction" && this.members.has(value.parent) ? value : undefined;
  }

  /** Whether an earlier region computes the value. */
  isBorrowed(value: Value): boolean {
    return value.kind === "instruction" && this.replaceable.has(value.parent);
  }

  /** Whether the value must be taken as it is: its operands may be gone, and it cannot be computed afresh. */
  isSealed(value: Value): boolean {
    if (value.kind !== "instruction" || !this.isBorrowed(value)) return false;
    const isSealed =
      this.sealed.get(value) ??
      (!isPure(value) ||
        mayFault(value) ||
        value.opcode === "freeze" ||
        value.operands.some((operand) => this.isSealed(operand)));
    this.sealed.set(value, isSealed);
    return isSealed;
  }

  /** The successors that the region's head or one of its blocks has within the region's run. */
  targetsOf(block: Block): Block[] {
    return block === this.head && this.start.kind === "edge" ? [this.start.to] : this.facts.successorsOf(block);
  }

  /** Where the block goes if its branch is a check of the region's and fails. */
  failureOf(block: Block): Block | undefined {
    return block === this.head && this.start.kind === "edge" ? undefined : this.facts.failures.targetOf(block);
  }

  /** The innermost loop of the region that holds the block. */
  loopOf(block: Block): Loop | undefined {
    const loop = this.members.has(block) ? this.facts.loops.loopFor(block) : undefined;
    return loop === this.level ? undefined : loop;
  }

  parentOf(loop: Loop): Loop | undefined {
    return loop.parent === this.level ? undefined : loop.parent;
  }

  /** The region's loops down to this one, outermost first. */
  loopsAround(loop: Loop | undefined): Loop[] {
    return loop ? [...this.loopsAround(this.parentOf(loop)), loop] : [];
  }

  /** The loops that are left on the way from a block to a scope, innermost first. */
  loopsLeft(from: Block, scope: Loop | undefined): Loop[] {
    const left = this.loopsAround(this.loopOf(from)).filter((loop) => !scope || !loop.contains(scope));
    return left.reverse();
  }

  /** The innermost loop of the region that holds both ends of an edge. */
  scopeOfEdge(from: Block, to: Block): Loop | undefined {
    return this.loopsAround(this.loopOf(from)).findLast((loop) => loop.contains(to));
  }

  /** The number of the region's loops down to this one. */
  depthOf(loop: Loop | undefined): number {
    return loop ? loop.depth - (this.level?.depth ?? 0) : 0;
  }

  counterOf(loop: Loop): string {
    return counter(this.depthOf(loop) - 1);
  }
}
