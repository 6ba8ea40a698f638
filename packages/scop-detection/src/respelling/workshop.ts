import { type Argument, Attributes, type Block, Builder, type Instruction, i64, ptr, type Value } from "@hedron/ir";
import type { WorkingCopy } from "../lowering/working-copy.ts";
import { noObligations, type Obligations, type Survey } from "./obligations.ts";

/** A copy in which a nest is being respelt, and what that leaves to the guard. */
export class Workshop {
  readonly obligations: Obligations = noObligations();

  constructor(readonly copy: WorkingCopy) {}

  /** Its instructions count as derived from this one. */
  builderFor(instruction: Instruction): Builder {
    const ir = Builder.before(instruction);
    ir.origin = instruction.origin;
    return ir;
  }

  require(block: Block, holds: Value, reason: string): void {
    this.obligations.requirements.push({ block, holds, reason });
  }

  survey(kind: Survey["kind"], name: string, value: Value, block: Block): Argument {
    const { fn } = this.copy;
    const type = kind === "greatest" ? i64 : ptr;
    const index = fn.parameters.length + this.obligations.surveys.length;
    const result: Argument = { kind: "argument", type, name, index, attributes: Attributes.of(), parent: fn };
    this.obligations.surveys.push({ kind, result, value, block });
    return result;
  }
}
