import { BudgetExceeded } from "@hedron/polyhedra";
import { UnboundedTemporary } from "@hedron/schedule";
import type { DetectedScop } from "@hedron/scop-detection";
import { type Allowance, overBudget, spending, stepsPerRegion } from "./budget.ts";
import type { FunctionContext } from "./context.ts";
import { reportFault } from "./fault.ts";
import { checkedResult, type ScopResult, type ScopState, type ScopTransform } from "./scop-pass.ts";

/** The unit that scop passes run on: one region of a function, with its model, its schedule and its budget. */
export class Region {
  state: ScopState;
  /** Set once the region is declined or regenerated. Later passes skip it. */
  outcome: Exclude<ScopResult, { kind: "changed" }> | undefined;
  /** The outcome is that the budget ran out. */
  hasRunOut = false;
  /** The transforms so far. They are run again on the parts, should those take the region's place. */
  readonly history: [name: string, transform: ScopTransform][] = [];
  private readonly own: Allowance;

  /** `family` is shared with the regions that this one is a part of, and with its own parts. */
  constructor(
    readonly detected: DetectedScop,
    readonly context: FunctionContext,
    readonly family: Allowance,
  ) {
    this.state = { scop: detected.scop };
    this.own = { stepsLeft: stepsPerRegion(context.options) };
  }

  /** Returns whether the state changed. */
  apply(name: string, transform: ScopTransform): boolean {
    this.history.push([name, transform]);
    const result = this.attempt(name, () => checkedResult(transform(this.state, this.context)));
    if (result && "state" in result) this.state = result.state ?? this.state;
    if (result?.kind !== "changed") this.outcome ??= result;
    return result?.kind === "changed";
  }

  /** Runs the action within the budget. If it runs out or throws, the region is declined. */
  attempt<Result>(name: string, action: () => Result): Result | undefined {
    if (this.outcome) return undefined;
    try {
      return spending([this.own, this.family], action);
    } catch (error) {
      const limit = limitBehind(error, name);
      const reason = limit ?? reportFault(this.context, name, error, this.pipelineUpTo(name));
      this.outcome = { kind: "declined", reason, tryParts: !!limit };
      this.hasRunOut = error instanceof BudgetExceeded;
      return undefined;
    }
  }

  /** The passes that led to the pass `last`, as pipeline text. The first in the history is admission, which has no name there. */
  private pipelineUpTo(last: string): string {
    const names = this.history.map(([name]) => name);
    return `scop(${[...names, ...(names.at(-1) === last ? [] : [last])].slice(1).join(",")})`;
  }
}

/** The reason, if the exception marks a limit that a smaller region may stay within, and no fault. */
function limitBehind(error: unknown, pass: string): string | undefined {
  if (error instanceof UnboundedTemporary) return `the temporary ${error.message} would need storage of unknown size`;
  return error instanceof BudgetExceeded ? overBudget(pass) : undefined;
}
