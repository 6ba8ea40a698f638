/**
 * Which products the plain build fuses with their sums. `contract`, flang's default, leaves that to the back end, whose
 * choice depends on the order of the terms, on what shares a block and on what was vectorized. So the host is asked
 * to build the function, and a choice is told if every copy of the product, in any vector or remainder, has the same.
 * With `reassoc` the user has given up the bits, and nothing is asked.
 */
import {
  type Block,
  calleeName,
  type Instruction,
  type IrFunction,
  instructionsOf,
  LoopInfo,
  scalarType,
  UseLists,
  type Value,
} from "@hedron/ir";
import type { Fusion } from "@hedron/scop";
import { blocksWithBundles } from "./bundles.ts";
import { foldableValues, foldedIn } from "./folding.ts";
import { LaneOrigins } from "./lane-origins.ts";
import type { PlainBuild } from "./plain-build.ts";
import { Selection, type Treatment } from "./selection.ts";
import { mayBeSplit, splitCopiesIn } from "./split-sums.ts";
import { consumersOf, isProduct, isSum, withoutSign } from "./terms.ts";

export interface BackEnd {
  readonly fusion: Fusion;
  /** What follows our pass, if not just passes that `plainBuild` knows. */
  readonly sequel?: "link" | "unknown";
  /** Gives nothing if it fails. Absent if no compile follows, as in `hedron opt`. */
  readonly plainBuild?: () => PlainBuild | undefined;
}

export interface Roundings {
  /** Products whose users are all sums, and take them unrounded. */
  readonly fused: ReadonlySet<Instruction>;
  readonly rounded: ReadonlySet<Instruction>;
  /** The operations whose result in the plain build cannot be told, each with the cause. */
  readonly untold: ReadonlyMap<Instruction, string>;
  /** The untold products of which some copy has left its sum's block. That can hang on any branch of the function. */
  readonly strayed: ReadonlySet<Instruction>;
  /** The blocks in which the plain build bundles floating-point values, or may. */
  readonly bundling: ReadonlySet<Block>;
  /** The rounded products that a sum could still swallow, since the back end ignores the flag that would forbid it. */
  readonly unpinned: ReadonlySet<Instruction>;
  /** Multiply-adds that the plain build takes apart where all of these values are 1. */
  readonly split: readonly { readonly sum: Instruction; readonly units: readonly Value[] }[];
}

export function roundingsOf(fn: IrFunction, backEnd: BackEnd): Roundings {
  return new Inquiry(fn, backEnd).roundings();
}

const treatedUnalike = "it does not treat a product alike in all copies of the loop";
const folded = "it folds some of them to constants";

class Inquiry {
  private readonly instructions: readonly Instruction[];
  private readonly fused = new Set<Instruction>();
  private readonly rounded = new Set<Instruction>();
  private readonly untold = new Map<Instruction, string>();
  private readonly strayed = new Set<Instruction>();
  private readonly loops: LoopInfo;
  private readonly uses: UseLists;
  private asked: { readonly build: PlainBuild | undefined } | undefined;

  constructor(
    private readonly fn: IrFunction,
    private readonly backEnd: BackEnd,
  ) {
    this.instructions = instructionsOf(fn);
    this.loops = new LoopInfo(fn);
    this.uses = new UseLists(fn);
  }

  roundings(): Roundings {
    const products = this.instructions.filter((each) => isProduct(each) && this.isUpToBackEnd(each));
    if (products.some(({ parent }) => this.loops.loopFor(parent))) this.judge(products);
    this.findFolds();
    const strayed = new Set([...this.strayed].filter((product) => this.untold.has(product)));
    const { fused, rounded, untold } = this;
    const [bundling, unpinned] = [this.findBundling(products), this.findUnpinned()];
    return { fused, rounded, untold, strayed, bundling, unpinned, split: this.findSplits() };
  }

  private findUnpinned(): Set<Instruction> {
    if (!this.backEnd.fusion.ignoresFlags) return new Set();
    const staysSum = (user: Instruction): boolean =>
      isSum(user) && !user.operands.map(withoutSign).some((term) => isProduct(term) && this.fused.has(term));
    return new Set([...this.rounded].filter((product) => consumersOf(product, this.uses).some(staysSum)));
  }

  private findBundling(products: readonly Instruction[]): Set<Block> {
    if (!this.backEnd.plainBuild || !products.some(({ parent }) => this.loops.loopFor(parent))) return new Set();
    const build = this.whyUnknown() ? undefined : this.build;
    return build ? blocksWithBundles(build) : new Set(this.fn.blocks);
  }

  private findSplits(): Roundings["split"] {
    const sums = this.instructions.filter(
      (each) => isMultiplyAdd(each) && this.fuses(each) && mayBeSplit(each, this.loops),
    );
    if (sums.length === 0 || !this.backEnd.plainBuild) return [];
    const build = this.whyUnfinished() ? undefined : this.build;
    return build ? splitCopiesIn(build, sums) : sums.map((sum) => ({ sum, units: [] }));
  }

  private get build(): PlainBuild | undefined {
    this.asked ??= { build: this.backEnd.plainBuild?.() };
    return this.asked.build;
  }

  private fuses({ type }: Instruction): boolean {
    return this.backEnd.fusion.types.includes(scalarType(type).text);
  }

  private isUpToBackEnd(product: Instruction): boolean {
    const isAllowed = product.flags.has("contract") || this.backEnd.fusion.ignoresFlags;
    return isAllowed && this.fuses(product) && !product.flags.has("reassoc");
  }

  private judge(products: readonly Instruction[]): void {
    const obstacle = this.whyUnknown();
    const treatments = obstacle || !this.build ? undefined : this.treatmentsIn(this.build, products);
    for (const product of products) {
      const sums = consumersOf(product, this.uses).filter(isSum);
      const seen = treatments?.get(product) ?? new Set(this.presumedTreatment(product, sums));
      if (seen.size === 1 && seen.has("rounded")) this.rounded.add(product);
      else if (seen.size === 1 && seen.has("fused") && this.canFuse(product)) this.fused.add(product);
      else for (const each of [product, ...sums]) this.untold.set(each, obstacle ?? treatedUnalike);
    }
    for (const sum of this.instructions.filter(isSum))
      if (sum.operands.map(withoutSign).every((term) => isProduct(term) && this.fused.has(term))) {
        for (const term of sum.operands.map(withoutSign).filter(isProduct)) this.untold.set(term, treatedUnalike);
      }
    for (const product of this.untold.keys()) this.fused.delete(product);
  }

  private whyUnfinished(): string | undefined {
    const { sequel } = this.backEnd;
    if (sequel === "link") return "the function is optimized again at link time";
    return sequel === "unknown" ? "the passes that follow are not known" : undefined;
  }

  private whyUnknown(): string | undefined {
    const isSanitized = this.fn.attributes.list.some(({ name }) => name.startsWith("sanitize_"));
    return (
      this.whyUnfinished() ??
      (isSanitized && this.backEnd.plainBuild ? "a sanitizer's checks are added later" : undefined)
    );
  }

  private treatmentsIn(build: PlainBuild, products: readonly Instruction[]): Map<Instruction, Set<Treatment>> {
    const selection = new Selection(build);
    const origins = new LaneOrigins(build, products, this.loops);
    const treatments = new Map<Instruction, Set<Treatment>>();
    for (const copy of instructionsOf(build.fn).filter(isProduct)) {
      const own = selection.treatmentsOf(copy);
      const hasStrayed = selection.feedsPhi(copy);
      for (const origin of origins.of(copy)) {
        treatments.set(origin, new Set([...(treatments.get(origin) ?? []), ...own]));
        if (hasStrayed && consumersOf(origin, this.uses).every(isSum)) this.strayed.add(origin);
      }
    }
    return treatments;
  }

  /** Without a copy to look at. As the function stands, any back end fuses a sum's only product if nothing else uses it. */
  private presumedTreatment(product: Instruction, sums: readonly Instruction[]): Treatment[] {
    if (sums.length === 0) return ["rounded"];
    if (this.backEnd.plainBuild) return ["unknown"];
    const near = sums.filter(({ parent, flags }) => parent === product.parent && flags.has("contract"));
    if (near.length === 0) return ["rounded"];
    const isAlone = near[0].operands.map(withoutSign).filter(isProduct).length === 1;
    return isAlone && consumersOf(product, this.uses).length === 1 ? ["fused"] : ["unknown"];
  }

  /** No region may begin or end between a product and its sums. */
  private canFuse(product: Instruction): boolean {
    const loop = this.loops.loopFor(product.parent);
    const isNear = ({ parent }: Instruction): boolean =>
      parent === product.parent || (loop?.children.length === 0 && loop.contains(parent));
    return consumersOf(product, this.uses).every((user) => isSum(user) && isNear(user));
  }

  private findFolds(): void {
    if (!this.backEnd.plainBuild) return;
    const multiplyAdds = this.instructions.filter(
      (each) => (this.fused.has(each) || isMultiplyAdd(each)) && this.loops.loopFor(each.parent),
    );
    if (multiplyAdds.length === 0) return;
    const obstacle = this.whyUnfinished();
    const isFoldable = foldableValues(this.instructions, obstacle !== undefined);
    const exposed = multiplyAdds.filter((each) => each.operands.slice(0, this.fuses(each) ? 2 : 3).every(isFoldable));
    if (exposed.length === 0) return;
    const build = obstacle ? undefined : this.build;
    const isFolded = build ? foldedIn(build, this.instructions, this.loops, this.uses) : () => true;
    for (const each of exposed.filter(isFolded)) this.untold.set(each, obstacle ?? folded);
  }
}

function isMultiplyAdd(instruction: Instruction): boolean {
  if (instruction.opcode !== "call" || instruction.flags.has("reassoc")) return false;
  return calleeName(instruction)?.startsWith("llvm.fmuladd.") ?? false;
}
