/**
 * A sum and the product that is fused with it must stay in one statement. While the model is built they are one
 * call, whose operands are in the order of the source; the model then gets the two operations back.
 */
import {
  Attributes,
  Builder,
  createModule,
  declareFunction,
  functionType,
  type Instruction,
  instructionsOf,
} from "@hedron/ir";
import { type Call, type Expression, fusedFlag } from "@hedron/scop";
import { operation } from "../operations.ts";
import { isProduct, isSum, withoutSign } from "../rounding/terms.ts";
import type { WorkingCopy } from "./working-copy.ts";

interface Shape {
  readonly opcode: string;
  /** Which of the sum's operands is the product. */
  readonly side: number;
  readonly negations: readonly Instruction[];
  readonly product: Instruction;
}

const pure = Attributes.of("nounwind", "willreturn", "speculatable", "memory(none)");

export class FusedSums {
  private readonly shapes = new Map<Instruction, Shape>();

  /** `fused` are products of the host. */
  constructor(copy: WorkingCopy, fused: ReadonlySet<Instruction>) {
    const swallowed = new Set<Instruction>();
    for (const sum of instructionsOf(copy.fn).filter(isSum)) {
      const terms = sum.operands.map(withoutSign);
      const side = terms.findIndex((term) => isProduct(term) && term.origin !== undefined && fused.has(term.origin));
      const product = terms[side];
      if (side < 0 || !isProduct(product)) continue;
      const negations: Instruction[] = [];
      for (let term = sum.operands[side]; term !== product && term.kind === "instruction"; [term] = term.operands)
        negations.push(term);
      this.shapes.set(sum, { opcode: sum.opcode, side, negations, product });
      for (const part of [product, ...negations]) swallowed.add(part);
      becomeCall(sum, sum.operands.toSpliced(side, 1, ...product.operands));
    }
    for (const block of copy.fn.blocks) block.instructions = block.instructions.filter((each) => !swallowed.has(each));
  }

  /** The node itself, unless it stands for a fused sum. */
  expand(node: Expression): Expression {
    const shape = node.kind === "call" && node.origin && this.shapes.get(node.origin);
    return shape ? sumOf(node, shape) : node;
  }
}

/** In place, so that the sum keeps its users and its twin in the host. */
function becomeCall(sum: Instruction, operands: Instruction["operands"]): void {
  const signature = functionType(
    sum.type,
    operands.map(({ type }) => type),
  );
  const callee = declareFunction(createModule(), "hedron.fused", signature, pure);
  const call = Builder.atEnd({ ...sum.parent, instructions: [] }).call(callee, operands);
  Object.assign(sum, call, { name: sum.name, parent: sum.parent, origin: sum.origin, flags: sum.flags });
}

function sumOf({ type, flags, operands, origin }: Call, { opcode, side, negations, product }: Shape): Expression {
  const exact: Expression = {
    kind: "operation",
    type,
    opcode: "fmul",
    flags: [fusedFlag],
    operands: operands.slice(side, side + 2),
    origin: product.origin,
  };
  const term = negations.reduce<Expression>((value) => operation("fneg", type, value), exact);
  return { kind: "operation", type, opcode, flags, operands: operands.toSpliced(side, 2, term), origin };
}
