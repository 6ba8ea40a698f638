/** The search for the largest regions that can be modelled. */

import {
  type Block,
  generatedFunctionAttribute,
  type Instruction,
  type IrFunction,
  isOptimized,
  Loop,
  LoopInfo,
  reversePostOrder,
  terminatorOf,
} from "@hedron/ir";
import { BudgetExceeded, withBudget } from "@hedron/polyhedra";
import type { Scop, Site } from "@hedron/scop";
import { blameRaggedLoop } from "./control/ragged-loops.ts";
import { LoweredFunction } from "./lowering/lowered-function.ts";
import { privateArraysOf } from "./memory/private-arrays.ts";
import type { UsualStrides } from "./memory/usual-strides.ts";
import { type Model, modelRegion } from "./model.ts";
import { nothingPresumed, type Presumptions } from "./presumptions.ts";
import { chainBeyond, longestInFunction } from "./regions/chains.ts";
import { contiguousStridesIn } from "./regions/descriptors.ts";
import { blocksOf, FunctionFacts, firstBlockOf, loopsAmong, type Node } from "./regions/function-facts.ts";
import { Region } from "./regions/region.ts";
import { type Segment, Segmenter } from "./regions/segments.ts";
import { Declined, type Rejection } from "./rejection.ts";
import { RespeltNest } from "./respelling/respelt-nest.ts";
import { loopsIn } from "./respelling/slices.ts";
import { type BackEnd, type Roundings, roundingsOf } from "./rounding/roundings.ts";
import { roundingsAround, unsplitSums } from "./rounding/site-roundings.ts";
import { obstacleInFunction } from "./unsupported.ts";
import { isFortran } from "./wording.ts";

export interface DetectionOptions {
  /** By default one that fuses nothing. */
  readonly backEnd?: BackEnd;
  /** The steps that modelling one region may spend, within any enclosing budget. */
  readonly stepsPerRegion?: number;
  /** Takes differently based arrays to be disjoint, without a test. */
  readonly ignoreAliasing?: boolean;
  /**
   * Gives the models that JSCoP files, and tuning files of version 1, describe. These presume no stride, take no address
   * apart by data, remove no allocation, and keep the special cases of a computation in one region.
   */
  readonly basic?: boolean;
  /** No buffer that a loop allocates becomes a temporary. */
  readonly keepsAllocations?: boolean;
  /** Adjacent nests for which this gives a reason are rejected with it, unseen. Each is its header's terminator. */
  readonly whyUnwanted?: (nests: readonly Instruction[]) => string | undefined;
}

export interface DetectedScop {
  readonly scop: Scop & { readonly site: Site };
  /** The smaller regions in this one: each of several nests alone, or those inside the loop of a single nest. */
  parts(): Detection;
  /** The model is of another spelling, or holds a scatter or a check on data. If it gains nothing, its parts still may. */
  readonly isTentative?: boolean;
  /** Set if the model is for usual strides. */
  readonly special?: {
    /** So few calls have others that, if this model gains nothing, the next need not be tried. */
    readonly isTheRule: boolean;
    /** The same region, for other strides or for any. */
    next(): DetectedScop;
  };
}

/** Both lists are in execution order, except that loops without effect come first. A rejected loop may still have scops inside it. */
export interface Detection {
  readonly scops: readonly DetectedScop[];
  readonly rejections: readonly Rejection[];
}

const defaultStepsPerRegion = 500_000;

export function detectScops(fn: IrFunction, options: DetectionOptions = {}): Detection {
  if (fn.blocks.length === 0 || fn.attributes.has(generatedFunctionAttribute)) return { scops: [], rejections: [] };
  const cause = obstacleInFunction(fn);
  const obstacle = cause
    ? new Declined("unsupported-function", undefined, cause)
    : chainBeyond(longestInFunction, reversePostOrder(fn));
  if (obstacle) {
    const nests = new LoopInfo(fn).topLevel.filter((loop) => !isOptimized(loop));
    return { scops: [], rejections: nests.map((loop) => obstacle.rejecting(terminatorOf(loop.header))) };
  }
  const roundings = roundingsOf(fn, options.backEnd ?? { fusion: { types: [], ignoresFlags: false } });
  const lowered = LoweredFunction.of(fn, roundings.fused);
  const { basic = false, keepsAllocations = false } = options;
  const facts = new FunctionFacts(lowered?.fn ?? fn, lowered?.cutCalls ?? [], basic, keepsAllocations);
  const { scops, rejections } = new Search(facts, new Segmenter(facts), { ...options, lowered, roundings }).among(
    facts.nodesIn(undefined),
  );
  // LLVM leaves empty copies of a nest for sizes of zero, and the last verdict on any copy is the one reported.
  const rank = ({ reason }: Rejection): number => Number(reason !== "no-effect");
  return { scops, rejections: rejections.toSorted((a, b) => rank(a) - rank(b)) };
}

const nothing: Detection = { scops: [], rejections: [] };

function joined(detections: readonly Detection[]): Detection {
  return {
    scops: detections.flatMap(({ scops }) => scops),
    rejections: detections.flatMap(({ rejections }) => rejections),
  };
}

function hostOf(instruction: Instruction): Instruction {
  return instruction.origin ?? instruction;
}

function hasLoops({ nodes }: Segment): boolean {
  return nodes.some((node) => node instanceof Loop);
}

class Search {
  constructor(
    private readonly facts: FunctionFacts,
    private readonly segmenter: Segmenter,
    private readonly options: DetectionOptions & { readonly lowered?: LoweredFunction; readonly roundings: Roundings },
    /** The blocks of the regions found so far. */
    private claimed: ReadonlySet<Block> = new Set(),
  ) {}

  /** The regions among nodes of one level, which are in topological order. */
  among(nodes: readonly Node[]): Detection {
    if (loopsAmong(nodes).length === 0) return nothing;
    const available = new Map<Block, Node>(nodes.map((node) => [firstBlockOf(node), node]));
    const found: Detection[] = [];
    for (const node of nodes) {
      if (!available.has(firstBlockOf(node))) continue;
      const run = this.segmenter.runFrom(node, available);
      for (const taken of [node, ...run.flatMap((segment) => segment.nodes)]) available.delete(firstBlockOf(taken));
      if (run.length > 0) found.push(this.inRun(run));
      else if (node instanceof Loop) found.push(this.unwanted([node]) ?? this.rejected(node, this.whyUnusable(node)));
    }
    return joined(found);
  }

  private unwanted(loops: readonly Loop[]): Detection | undefined {
    const nests = loops.filter((loop) => !isOptimized(loop)).map(({ header }) => hostOf(terminatorOf(header)));
    const message = nests.length > 0 && this.options.whyUnwanted?.(nests);
    if (!message) return undefined;
    return { scops: [], rejections: nests.map((nest) => ({ reason: "unwanted", nest, instruction: nest, message })) };
  }

  private whyUnusable(loop: Loop): Declined {
    const exits = [...new Set(this.facts.exitsOf(loop).map(({ from }) => from))];
    const misshapen =
      exits.length > 1 ? new Declined("early-exit", terminatorOf(exits[0])) : new Declined("irregular-control-flow");
    return this.segmenter.obstacleIn(loop) ?? misshapen;
  }

  /** One region from the run's first loop to its last, or failing that the regions in its pieces. */
  private inRun(untrimmed: readonly Segment[]): Detection {
    const run = untrimmed.slice(untrimmed.findIndex(hasLoops), untrimmed.findLastIndex(hasLoops) + 1);
    const nodes = run.flatMap((segment) => segment.nodes);
    const nests = loopsAmong(nodes);
    if (nests.length === 0) return nothing;
    const unwanted = this.unwanted(nests);
    if (unwanted) return unwanted;
    const [first] = nests;
    // A single nest needs none of the code around it: its guards serve as context.
    if (
      nests.length === 1 &&
      nodes.length > 1 &&
      first.entering.length === 1 &&
      this.facts.successorsOf(first).length === 1
    ) {
      return this.among([first]);
    }
    const region = new Region(this.facts, nodes, run[run.length - 1].exit, this.claimed);
    const result = this.attempt(region);
    if (!(result instanceof Declined)) return { scops: [result], rejections: [] };
    if (result.reason === "too-many-assignments" && nests.length > 1) return this.partsOf(nests);
    if (run.length > 1) return joined(splitAround(run, result).map((part) => this.inRun(part)));
    if (nests.length > 1 && nodes[0] !== first) return this.among(nodes.slice(1));
    const why = this.blameStrides(region, result) ?? result;
    return joined([this.rejected(first, why), this.among(nodes.slice(nodes.indexOf(first) + 1))]);
  }

  /** The true cause, if the region has a model once its Fortran arrays are taken to be contiguous. */
  private blameStrides(region: Region, { reason, instruction }: Declined): Declined | undefined {
    if (reason !== "irregular-shape" || !isFortran(this.facts.fn)) return undefined;
    const values = contiguousStridesIn(this.facts, region.blocks);
    const helps = values.size > 0 && !(this.model(region, { ...nothingPresumed, values }) instanceof Declined);
    return helps ? new Declined("unknown-stride", instruction) : undefined;
  }

  private attempt(region: Region): DetectedScop | Declined {
    const respelt = RespeltNest.of(region);
    const found = respelt && this.attemptAs(region, (presumed) => this.model(respelt.region, presumed, respelt));
    if (found && !(found instanceof Declined)) return { ...found, isTentative: true };
    return this.attemptAs(region, (presumed) => this.model(region, presumed));
  }

  private attemptAs(region: Region, modelWith: (presumed: Presumptions) => Model | Declined): DetectedScop | Declined {
    const first = modelWith(nothingPresumed);
    if (first instanceof Declined) return first;
    const before = this.claimed;
    this.claimed = new Set([...before, ...region.blocks]);
    const nests = region.nests.filter(({ header }) => first.scop.site.nests.includes(hostOf(terminatorOf(header))));
    const parts = (): Detection => new Search(this.facts, this.segmenter, this.options, before).partsOf(nests);
    if (this.facts.isBasic) return { scop: first.scop, parts };

    const { isTentative } = first;
    const rows = first.namedRows();
    const withRows = rows.size > 0 ? modelWith({ ...nothingPresumed, rows }) : first;
    const [general, named] = withRows instanceof Declined ? [first, nothingPresumed.rows] : [withRows, rows];
    const fromCase = ([usual, ...others]: readonly UsualStrides[]): DetectedScop => {
      if (usual === undefined) return { scop: general.scop, parts, isTentative };
      const model = modelWith({ rows: named, values: usual.values });
      if (model instanceof Declined) return fromCase(others);
      const special = { isTheRule: usual.isTheRule, next: () => fromCase(others) };
      return { scop: model.scop, parts, isTentative, special };
    };
    return fromCase(general.usualStrides());
  }

  /** In terms of the host's function. */
  private model(region: Region, presumed: Presumptions, respelt?: RespeltNest): Model | Declined {
    const { stepsPerRegion = defaultStepsPerRegion, ignoreAliasing = false, lowered, roundings } = this.options;
    try {
      const model = withBudget(stepsPerRegion, () => modelRegion(region, presumed, ignoreAliasing));
      const asWritten = respelt?.restore(model.scop) ?? model.scop;
      const restored = lowered?.restore(asWritten) ?? asWritten;
      const site = { ...restored.site, ...roundingsAround(restored.site.blocks, roundings) };
      const assumptions = [...restored.assumptions, ...unsplitSums(restored, site.blocks, roundings)];
      return { ...model, scop: { ...restored, site, assumptions, privateArrays: privateArraysOf(restored) } };
    } catch (error) {
      if (error instanceof BudgetExceeded) return new Declined("too-complex");
      if (error instanceof Declined) return error;
      throw error;
    }
  }

  private partsOf(nests: readonly Loop[]): Detection {
    if (nests.length === 1) return this.among(this.facts.nodesIn(nests[0]));
    return joined(nests.map((nest) => this.among([nest])));
  }

  /** The rejection stands for the single loops inside, and for the inner nests that the same obstacle stops. */
  private rejected(loop: Loop, why: Declined): Detection {
    if (isOptimized(loop)) return nothing;
    const { scops, rejections } = this.among(this.facts.nodesIn(loop));
    const isTooLarge = why.reason === "too-many-assignments";
    const outer = (isTooLarge ? why : (blameRaggedLoop(loop, why) ?? why)).rejecting(terminatorOf(loop.header));
    const nests = loopsIn(loop).filter(({ children }) => children.length > 0);
    const isNews = (inner: Rejection): boolean => {
      const nest = nests.find(({ header }) => hostOf(terminatorOf(header)) === inner.nest);
      return nest !== undefined && inner.reason !== "no-effect" && !speaksFor(outer, inner, nest);
    };
    return { scops, rejections: [outer, ...(isTooLarge ? rejections : rejections.filter(isNews))] };
  }
}

/** Whether the outer rejection gives the same cause as the inner one, and points into its nest or nowhere. */
function speaksFor(outer: Rejection, inner: Rejection, { blocks }: Loop): boolean {
  const isInside = ({ instructions }: Block): boolean => instructions.map(hostOf).includes(outer.instruction);
  return outer.message === inner.message && (outer.instruction === outer.nest || blocks.some(isInside));
}

/** Sets apart the segment with the offending instruction; without one, halves the run. */
function splitAround(run: readonly Segment[], { instruction }: Declined): (readonly Segment[])[] {
  const culprit = run.findIndex(({ nodes }) => nodes.flatMap(blocksOf).some((block) => block === instruction?.parent));
  if (culprit >= 0) return [run.slice(0, culprit), [run[culprit]], run.slice(culprit + 1)];
  return [run.slice(0, run.length >> 1), run.slice(run.length >> 1)];
}
