/** The regions of one function on their way through the scop passes: second tries, edits and one verdict for each nest. */
import { type Instruction, type Loop, type ReplaceRegion, terminatorOf } from "@hedron/ir";
import { BudgetExceeded } from "@hedron/polyhedra";
import type { Detection } from "@hedron/scop-detection";
import { listFunction, probeNest } from "../profile/sites.ts";
import { reportNest } from "../report/nest-report.ts";
import { withSourceNames } from "../report/symbols.ts";
import { admit } from "./admission.ts";
import { type Allowance, spending, stepsPerRegion } from "./budget.ts";
import { type FunctionContext, placeOfNest, remarkPass } from "./context.ts";
import { explain } from "./explanation.ts";
import { reportFault } from "./fault.ts";
import { flagAdvice } from "./flag-advice.ts";
import { regionsBehind } from "./inner-nests.ts";
import { Growth, limitDepth } from "./limits.ts";
import { Region } from "./region.ts";
import type { Generated, ScopState, ScopTransform } from "./scop-pass.ts";

/**
 * A region and all the parts that are tried in its place share this many budgets, and each part brings a little more.
 * So a second try costs far less than the first, and the parts of a large region are not starved by their number.
 */
const budgetsPerFamily = 1.25;
const budgetsPerPart = 0.125;

interface Verdict {
  readonly transformed: boolean;
  readonly message: string;
  /** Of a nest that has a model. */
  readonly state?: ScopState;
}

const admitWithinLimits: ScopTransform = (state, context) => admit(state, context) ?? limitDepth(state, context);

export class Regions {
  /** Those that are neither declined nor regenerated, in execution order. */
  open: readonly Region[];
  /** By nest, until they are given as remarks. */
  private readonly verdicts = new Map<Instruction, Verdict>();
  private readonly growth = new Growth();

  constructor(
    detection: Detection,
    private readonly context: FunctionContext,
  ) {
    listFunction(context);
    const stepsLeft = budgetsPerFamily * stepsPerRegion(context.options);
    const regions = this.adopt(detection, () => ({ stepsLeft }));
    const admitted = (region: Region): unknown => region.apply("polly-detect", admitWithinLimits);
    this.open = this.settle(regions.flatMap((region) => this.runWithSecondTries(region, admitted)));
  }

  /** Runs passes on each open region, gives each nest whose fate is settled its remark, and returns the edits. */
  runOnEach(runPasses: (region: Region) => void): ReplaceRegion[] {
    const regions = this.open.flatMap((region) => this.runWithSecondTries(region, runPasses));
    const edits = this.soundEdits(regions);
    this.open = this.settle(regions);
    this.giveRemarks();
    return edits;
  }

  private adopt({ scops, rejections }: Detection, family: () => Allowance): Region[] {
    for (const rejection of rejections) {
      this.verdicts.set(rejection.nest, { transformed: false, message: explain(rejection, this.context) });
    }
    return scops.map((detected) => new Region(detected, this.context, family()));
  }

  private runWithSecondTries(region: Region, runPasses: (region: Region) => void): Region[] {
    const earlier = [...region.history];
    runPasses(region);
    if (region.outcome?.kind === "generated") region.outcome = this.growth.admit(region.outcome.edit) ?? region.outcome;
    if (region.outcome?.kind === "generated") region.outcome = this.withInnerEdits(region, region.outcome);
    const { outcome, family } = region;
    const wasGuess = region.detected.special?.isTheRule === false || region.detected.isTentative;
    if (outcome?.kind !== "declined" || !(outcome.tryParts || wasGuess) || family.stepsLeft <= 0) return [region];
    this.settle([region]);
    const parts = this.adopt(this.replacementsOf(region, outcome.tryParts), () => family);
    if (parts.length > 0) family.stepsLeft += parts.length * budgetsPerPart * stepsPerRegion(this.context.options);
    return parts.flatMap((part) => {
      // A part that has the same outermost loop brings its own verdict.
      for (const nest of part.detected.scop.site.nests) this.verdicts.delete(nest);
      return this.runWithSecondTries(part, (each) => {
        if (each.history.length === 0) for (const [name, transform] of earlier) each.apply(name, transform);
        runPasses(each);
      });
    });
  }

  private replacementsOf({ detected: { special, parts }, family }: Region, isSplit = false): Detection {
    const search = (): Detection =>
      special && !special.isTheRule && !isSplit ? { scops: [special.next()], rejections: [] } : parts();
    return this.searching(() => spending([family], search)) ?? { scops: [], rejections: [] };
  }

  private withInnerEdits(region: Region, outer: Generated): Generated {
    const innerEdits = (this.searching(() => regionsBehind(region)) ?? []).flatMap(({ outcome }) =>
      outcome?.kind === "generated" && !this.growth.admit(outcome.edit) ? [outcome.edit] : [],
    );
    const nests = innerEdits.length === 1 ? "one nest tries its own" : `${innerEdits.length} nests try their own`;
    const clause = region.detected.special
      ? `, for usual strides${innerEdits.length > 0 ? ", with other loops for others" : ""}`
      : innerEdits.length > 0 && `; if the guard fails, ${nests}`;
    return { ...outer, innerEdits, summary: outer.summary + (clause || "") };
  }

  private searching<Result>(search: () => Result): Result | undefined {
    try {
      return search();
    } catch (error) {
      if (!(error instanceof BudgetExceeded)) reportFault(this.context, "polly-detect", error);
      return undefined;
    }
  }

  /** Records the verdicts of the regions that have an outcome, and returns the others. */
  private settle(regions: readonly Region[]): Region[] {
    for (const region of regions) {
      const { outcome, detected, state } = region;
      if (outcome === undefined) continue;
      const message = outcome.kind === "declined" ? outcome.reason : outcome.summary;
      const transformed = outcome.kind === "generated";
      const advice = this.searching(() => flagAdvice(region)) ?? "";
      const verdict = { transformed, message: message + advice, state };
      for (const nest of detected.scop.site.nests) this.verdicts.set(nest, verdict);
    }
    return regions.filter(({ outcome }) => outcome === undefined);
  }

  /** Declines the regions whose edits the host objects to: those at fault alone, or else all. */
  private soundEdits(regions: readonly Region[]): ReplaceRegion[] {
    const editsOf = (some: readonly Region[]): ReplaceRegion[] =>
      some.flatMap(({ outcome }) =>
        outcome?.kind === "generated" ? [outcome.edit, ...(outcome.innerEdits ?? [])] : [],
      );
    const objectionTo = (some: readonly Region[]): string | undefined =>
      editsOf(some).length > 0 ? this.context.objectionTo(editsOf(some)) : undefined;
    if (objectionTo(regions) === undefined) return editsOf(regions);
    for (const suspects of [...regions.map((region) => [region]), regions]) {
      const objection = objectionTo(suspects);
      if (objection === undefined) continue;
      const reason = reportFault(this.context, "the generated code", objection);
      for (const region of suspects) {
        if (region.outcome?.kind === "generated") region.outcome = { kind: "declined", reason };
      }
    }
    return editsOf(regions);
  }

  /** Such a loop was only tried as a part of the nest, whose own verdict says enough. */
  private isLoneLoopInJudgedNest({ parent }: Instruction): boolean {
    const loop = this.context.loops.loopAt(parent);
    if (loop === undefined || loop.children.length > 0) return false;
    for (let outer = loop.parent; outer; outer = outer.parent) {
      if (this.verdicts.has(terminatorOf(outer.header))) return true;
    }
    return false;
  }

  private hasInnerLoops({ parent }: Instruction): boolean {
    return (this.context.loops.loopAt(parent)?.children.length ?? 0) > 0;
  }

  private depthOf({ parent }: Instruction): number {
    const depthOf = (loop: Loop): number => 1 + Math.max(0, ...loop.children.map(depthOf));
    const loop = this.context.loops.loopAt(parent);
    return loop ? depthOf(loop) : 0;
  }

  /**
   * LLVM may have made several copies of one nest of the source. It counts as transformed if any copy is. A copy for
   * empty inner loops does not speak for the others.
   */
  private giveRemarks(): void {
    const bySource = new Map<unknown, Verdict & { nest: Instruction; line: number }>();
    for (const [nest, verdict] of this.verdicts) {
      if (!verdict.transformed && this.isLoneLoopInJudgedNest(nest)) continue;
      if (!verdict.transformed) probeNest(nest, verdict.message, verdict.state, this.context);
      const { file, line = 0, column } = this.context.locate(placeOfNest(this.context, nest.parent)) ?? {};
      const key = line ? `${file}:${line}:${column}` : nest;
      const known = bySource.get(key);
      const saysLess = known && !verdict.transformed && this.hasInnerLoops(known.nest) && !this.hasInnerLoops(nest);
      // A device takes even the copy that only clears a result, where the CPU would gain nothing.
      const yields = (one: Verdict & { nest: Instruction }, other: Instruction): boolean =>
        one.state?.isOnlyOnDevice === true && this.depthOf(one.nest) < this.depthOf(other);
      if (known && yields({ ...verdict, nest }, known.nest)) continue;
      if ((!known?.transformed && !saysLess) || (known && yields(known, nest)))
        bySource.set(key, { ...verdict, nest, line });
    }
    this.verdicts.clear();
    for (const verdict of [...bySource.values()].sort((a, b) => a.line - b.line)) {
      const { transformed, nest, state } = verdict;
      const message = withSourceNames(verdict.message, this.context);
      const [kind, name] = transformed ? (["passed", "Transformed"] as const) : (["missed", "Declined"] as const);
      this.context.remark({ kind, name, pass: remarkPass, message, at: placeOfNest(this.context, nest.parent) });
      if (this.context.options["hedron-report"])
        reportNest(this.context, nest, message, transformed ? state : undefined);
    }
  }
}
