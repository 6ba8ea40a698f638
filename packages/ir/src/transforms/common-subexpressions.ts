/**
 * Replaces an instruction by an equal one that dominates it. Two loads are equal only in the same memory generation:
 * a new one starts at each possible write and at each join. Stored values are not forwarded to loads, since that
 * would turn array dependences into scalar ones.
 */
import { predecessorMap, reversePostOrder } from "../analysis/control-flow.ts";
import type { DominatorTree } from "../analysis/dominators.ts";
import { isPure, mayWriteMemory } from "../analysis/effects.ts";
import type { Block, Instruction, IrFunction, Value } from "../core/graph.ts";
import { isLocal } from "../core/values.ts";
import { removeInstructions, replaceValues, resolveValue } from "../edit/surgery.ts";
import { OperandPrinter } from "../text/operand-printer.ts";

export function removeCommonSubexpressions(fn: IrFunction, dominators: DominatorTree): boolean {
  const predecessors = predecessorMap(fn);
  const replacements = new Map<Value, Value>();
  const keyOf = expressionKeys(replacements);
  const seen = new Map<string, Instruction[]>();
  const generationAtEnd = new Map<Block, number>();
  let generations = 0;
  for (const block of reversePostOrder(fn)) {
    const sources = predecessors.get(block) ?? [];
    let generation = (sources.length === 1 ? generationAtEnd.get(sources[0]) : undefined) ?? ++generations;
    for (const instruction of block.instructions) {
      if (mayWriteMemory(instruction)) generation = ++generations;
      else if (instruction.opcode === "load" || isPure(instruction)) {
        const key = `${keyOf(instruction)} ${instruction.opcode === "load" ? generation : ""}`;
        const candidates = seen.get(key) ?? [];
        const earlier = candidates.findLast((candidate) => dominators.dominates(candidate.parent, block));
        if (earlier) replacements.set(instruction, earlier);
        else seen.set(key, [...candidates, instruction]);
      }
    }
    generationAtEnd.set(block, generation);
  }
  replaceValues(fn, replacements);
  for (const block of fn.blocks) removeInstructions(block, (instruction) => replacements.has(instruction));
  return replacements.size > 0;
}

/** What, apart from its opcode, type, flags and operands, decides an instruction's result. */
function details(instruction: Instruction): string {
  if ("predicate" in instruction) return instruction.predicate;
  if ("sourceType" in instruction) return instruction.sourceType.text;
  if ("indices" in instruction) return instruction.indices.join();
  return instruction.opcode === "call" ? [instruction.resultAttributes, ...instruction.argumentAttributes].join() : "";
}

/** Equal keys mean equal results. Metadata counts, since `!range` and its kin can make a result poison. */
function expressionKeys(replacements: ReadonlyMap<Value, Value>): (instruction: Instruction) => string {
  const printer = new OperandPrinter();
  const numbers = new Map<Value, number>();
  const operandKey = (operand: Value): string => {
    const value = resolveValue(replacements, operand);
    if (!isLocal(value) && value.kind !== "metadata") return printer.typed(value);
    if (!numbers.has(value)) numbers.set(value, numbers.size);
    return `%${numbers.get(value)}`;
  };
  return (instruction) => {
    const { opcode, type, flags, operands, metadata } = instruction;
    const attachments = printer.attachments([...metadata].filter(([kind]) => kind !== "dbg"));
    return [opcode, type.text, details(instruction), ...flags, ...operands.map(operandKey), ...attachments].join(" ");
  };
}
