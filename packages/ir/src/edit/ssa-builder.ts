/**
 * Builds SSA form for variables with several definitions, on demand, after Braun et al. ("Simple and Efficient
 * Construction of Static Single Assignment Form", 2013). A read looks back through predecessors and puts a phi at each
 * join; a phi that merges only one value and itself is then replaced by that value.
 */
import { predecessorMap, reversePostOrder, successors } from "../analysis/control-flow.ts";
import type { Block, Instruction, IrFunction, Phi, Value } from "../core/graph.ts";
import { addIncoming, createInstruction } from "../core/instructions.ts";
import { phisOf } from "../core/module.ts";
import type { Type } from "../core/types.ts";
import { poison, sameValue } from "../core/values.ts";
import { replaceValues, resolveValue } from "./surgery.ts";

export class SsaVariable {
  /** The value at the end of each block that defines the variable. Set them all before the first read. */
  readonly definitions = new Map<Block, Value>();
  readonly atStart = new Map<Block, Value>();

  constructor(
    readonly type: Type,
    readonly name: string,
    /** The value on a path with no definition. */
    readonly initial: Value = poison(type),
  ) {}
}

/** The block at whose end, for a phi, or within which, for any other user, operand `index` is needed. */
export function blockOfUse(user: Instruction, index: number): Block {
  return user.opcode === "phi" ? user.blocks[index] : user.parent;
}

/** The value of a phi that merges only one value and itself. */
export function soleIncoming(phi: Phi, replacements: ReadonlyMap<Value, Value>): Value | undefined {
  let sole: Value | undefined;
  for (const operand of phi.operands) {
    const value = resolveValue(replacements, operand);
    if (value === phi) continue;
    if (sole && !sameValue(sole, value)) return undefined;
    sole = value;
  }
  return sole ?? poison(phi.type);
}

/** The function's edges must not change between construction and `finish`. */
export class SsaBuilder {
  private readonly predecessors: Map<Block, Block[]>;
  private readonly reachable: ReadonlySet<Block>;
  private readonly phis: { phi: Phi; variable: SsaVariable }[] = [];
  private readonly replacements = new Map<Value, Value>();

  constructor(private readonly fn: IrFunction) {
    this.predecessors = predecessorMap(fn);
    this.reachable = new Set(reversePostOrder(fn));
  }

  valueAtEnd(variable: SsaVariable, block: Block): Value {
    return variable.definitions.get(block) ?? this.valueAtStart(variable, block);
  }

  /** May be a phi that `finish` replaces, wherever in the function it has been put by then. */
  valueAtStart(variable: SsaVariable, start: Block): Value {
    const chain: Block[] = [];
    let block = start;
    let value = variable.atStart.get(block);
    while (!value) {
      chain.push(block);
      const sources = this.reachable.has(block) ? (this.predecessors.get(block) ?? []) : [];
      if (sources.length === 0) value = variable.initial;
      else if (sources.length > 1) value = this.addPhi(variable, block);
      else {
        block = sources[0];
        value = variable.definitions.get(block) ?? variable.atStart.get(block);
      }
    }
    for (const visited of chain) variable.atStart.set(visited, value);
    return value;
  }

  private addPhi(variable: SsaVariable, block: Block): Phi {
    const phi: Phi = createInstruction(block, variable.type, [], { opcode: "phi" });
    phi.name = variable.name;
    this.phis.push({ phi, variable });
    return phi;
  }

  /** Has `finish` replace every use of `value`. */
  replace(value: Value, replacement: Value): void {
    // Unreachable code may define a value by itself.
    const isCircular = resolveValue(this.replacements, replacement) === value;
    this.replacements.set(value, isCircular ? poison(value.type) : replacement);
  }

  finish(): void {
    // Completing a phi may append further ones, which this loop reaches.
    for (const { phi, variable } of this.phis) {
      for (const from of this.predecessors.get(phi.parent) ?? []) {
        const value = this.valueAtEnd(variable, from);
        for (const successor of successors(from)) if (successor === phi.parent) addIncoming(phi, value, from);
      }
    }
    let needed = this.phis.map(({ phi }) => phi).reverse();
    for (let count = Number.POSITIVE_INFINITY; needed.length < count; ) {
      count = needed.length;
      needed = needed.filter((phi) => {
        const sole = soleIncoming(phi, this.replacements);
        if (sole) this.replacements.set(phi, sole);
        return !sole;
      });
    }
    for (const phi of needed.reverse()) phi.parent.instructions.splice(phisOf(phi.parent).length, 0, phi);
    replaceValues(this.fn, this.replacements);
  }
}
