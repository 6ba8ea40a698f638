/** A nest that is affine only in another spelling. That is written into a copy of the function, and modelled there. */
import {
  addBlock,
  type Block,
  type Instruction,
  type Load,
  type Loop,
  LoopInfo,
  renameIncoming,
  retarget,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import type { Input, Scop, Site } from "@hedron/scop";
import { withOrigins } from "../lowering/origins.ts";
import { WorkingCopy } from "../lowering/working-copy.ts";
import { isStillReadable } from "../memory/earlier-loads.ts";
import { FunctionFacts } from "../regions/function-facts.ts";
import { Region } from "../regions/region.ts";
import { Declined } from "../rejection.ts";
import { carriedLoadsBehind, loadAgain } from "./carried-loads.ts";
import { collapsedLoopOf, restoreLoops } from "./collapsed-loops.ts";
import { countedLoopOf } from "./counted-loops.ts";
import { countUpToLongest, raggedLoopsIn } from "./ragged-loops.ts";
import { lookUpSums, tableStepsIn } from "./table-steps.ts";
import { Workshop } from "./workshop.ts";

export class RespeltNest {
  /** In the copy. */
  readonly region: Region;
  private readonly copy: WorkingCopy;
  /** The original derives its counters by division, which hides from LLVM how the addresses move. */
  private readonly isCollapsed: boolean;

  /** Absent if the region is not one nest that calls for it. */
  static of(region: Region): RespeltNest | undefined {
    const { facts, nodes, nests } = region;
    const [nest] = nests;
    if (facts.isBasic || nodes.length > 1 || region.start.kind !== "edge") return undefined;
    if (facts.cutCalls.some(({ test }) => nest.contains(test))) return undefined;
    const isCalledFor = collapsedLoopOf(nest) || raggedLoopsIn(nest).length + tableStepsIn(nest).length > 0;
    return isCalledFor ? new RespeltNest(region) : undefined;
  }

  private constructor(private readonly original: Region) {
    const { facts, nests, exit } = original;
    this.copy = new WorkingCopy(facts.fn);
    const { fn } = this.copy;
    const copies = new Map(fn.blocks.map((block) => [this.copy.hostBlock(block), block]));
    const copyOf = (block: Block): Block => copies.get(block) ?? block;
    const workshop = new Workshop(this.copy);
    const header = copyOf(nests[0].header);
    const loopAt = (block: Block): Loop => new LoopInfo(fn).loopAt(block) ?? nests[0];
    const nest = (): Loop => loopAt(header);

    const addPreheader = (to: Block, from: Block): Block => {
      const block = addBlock(fn, "ahead");
      retarget(terminatorOf(from), to, block);
      renameIncoming(to, from, block);
      workshop.builderFor(terminatorOf(to)).positionAtEnd(block).br(to);
      return block;
    };

    // The nest gets code ahead of its loops, and a region starts with the end of a block that lies outside.
    const head = addPreheader(header, copyOf(original.head));
    const start = addPreheader(header, head);

    for (const step of tableStepsIn(nest())) lookUpSums(workshop, step);
    const bounds = raggedLoopsIn(nest()).flatMap(({ counter, bound }) => [counter.start, bound]);
    const isReadable = ({ origin }: Load): boolean => origin?.opcode === "load" && isStillReadable(original, origin);
    for (const carried of carriedLoadsBehind(bounds, nest(), isReadable)) loadAgain(workshop, carried);
    for (const { loop } of raggedLoopsIn(nest())) {
      addPreheader(loop.header, loopAt(loop.header).entering[0]);
      // The loops before this one have changed, and it may have been entered from them.
      const ragged = countedLoopOf(loopAt(loop.header));
      if (ragged) countUpToLongest(workshop, ragged);
    }
    const collapsed = collapsedLoopOf(nest());
    this.isCollapsed = collapsed !== undefined;
    const outermost = collapsed ? restoreLoops(workshop, collapsed) : header;

    const respelt = new FunctionFacts(fn, [], false, facts.keepsAllocations, workshop.obligations);
    const loop = respelt.loops.loopAt(outermost);
    const nodes = [...new Set([head, start, ...(loop ? [...loop.entering, loop] : [])])];
    this.region = new Region(respelt, nodes, copyOf(exit), new Set([...original.replaceable].map(copyOf)));
  }

  /** The model in terms of the original region. */
  restore(scop: Scop & { site: Site }): Scop & { site: Site } {
    const { start, exit, blocks, nests } = this.original;
    const inputs = scop.inputs.map((input): Input => {
      const { source } = input;
      const isLocal = source.kind === "host" && source.value.kind === "instruction";
      return isLocal ? { ...input, source: { kind: "host", value: this.twinOf(source.value) } } : input;
    });
    const arrays = scop.arrays.map((array) =>
      this.isCollapsed && nests[0].children.length === 0 && array.storage.kind === "memory"
        ? { ...array, isObscure: true }
        : array,
    );
    return {
      ...withOrigins({ ...scop, inputs, arrays }),
      site: {
        start,
        end: { kind: "edges", to: exit },
        blocks,
        nests: nests.map(({ header }) => terminatorOf(header)),
        liveOuts: scop.site.liveOuts.map((each) => ({ ...each, instruction: this.twinOf(each.instruction) })),
      },
    };
  }

  private twinOf(value: Value): Instruction {
    const twin = this.copy.twinOf(value);
    if (!twin) throw new Declined("unknown-trip-count");
    return twin;
  }
}
