/**
 * What the tags of type-based alias analysis prove. LLVM takes two accesses to be apart if neither tag is an ancestor
 * of the other. The languages promise less, and a new order of a whole nest brings the difference out:
 *
 * - In C and C++ a store gives allocated memory a new type. A load never sees what a store of another type wrote,
 *   but the store may well come after it.
 * - flang's tags keep a routine's dummy arguments apart for one call. Inlining copies the tags, and the output of one
 *   call may be the input of the next.
 */
import { asNode, type Instruction, type IrFunction, type MetadataNode, phisOf, type Value } from "@hedron/ir";
import { underlyingPointer } from "./pointers.ts";

export type TagEvidence =
  /** The accesses never touch the same memory. */
  | "apart"
  /** Neither reads what the other has written. So a load sees the value that its cell had before all such stores. */
  | "noFlow"
  /** The tags differ, which proves nothing, though a test is likely to pass. */
  | "likelyApart"
  | "none";

const weakestFirst: readonly TagEvidence[] = ["none", "likelyApart", "noFlow", "apart"];

const flangRoot = "Flang function root ";
const flangDummies = "dummy arg data";

/** What holds for each access of one list with each of the other. */
export function tagEvidence(first: readonly Instruction[], second: readonly Instruction[]): TagEvidence {
  const [these, those] = [first, second].map((accesses) => [...new Set(accesses.map(accessedTag))].map(ancestryOf));
  const found = these.flatMap((a) => those.map((b) => evidenceOf(a, b, first[0].parent.parent)));
  return weakestFirst.find((evidence) => found.includes(evidence)) ?? "apart";
}

/** Whether the loads, wherever they stand among the stores, read what their cells held before the first store. */
export function neverSee(loads: readonly Instruction[], stores: readonly Instruction[]): boolean {
  return ["apart", "noFlow"].includes(tagEvidence(loads, stores));
}

function evidenceOf(a: readonly MetadataNode[], b: readonly MetadataNode[], fn: IrFunction): TagEvidence {
  const root = a.at(-1);
  if (!root || root !== b.at(-1) || a.includes(b[0]) || b.includes(a[0])) return "none";
  if (!nameOf(root).startsWith(flangRoot)) return "noFlow";
  const holdsForOneCall = [...a, ...b].some((tag) => nameOf(tag) === flangDummies);
  return !holdsForOneCall || isOneCallOf(nameOf(root).slice(flangRoot.length), fn) ? "apart" : "likelyApart";
}

/** Whether the function is the routine itself, and has not turned its tail calls into a loop over its arguments. */
function isOneCallOf(routine: string, fn: IrFunction): boolean {
  // LLVM and OpenMP name their copies and parts of a function by suffixes, and `_QPf` is known to the linker as `f_`.
  const [name] = fn.name.split(".");
  if (routine !== name && `${routine}_` !== `_QP${name}`) return false;
  const hasTailLoop = tailLoops.get(fn) ?? fn.blocks.flatMap(phisOf).some(carriesArgument);
  tailLoops.set(fn, hasTailLoop);
  return !hasTailLoop;
}

const tailLoops = new WeakMap<IrFunction, boolean>();

/** A pointer that starts as an argument, and goes round a loop. */
function carriesArgument({ type, operands, parent }: Instruction): boolean {
  const isCarried = (operand: Value): boolean => {
    const source = underlyingPointer(operand, parent.parent.parent.dataLayout);
    return source.kind === "instruction" && source.opcode === "phi" && source.parent === parent;
  };
  return type.kind === "pointer" && operands.some(({ kind }) => kind === "argument") && operands.some(isCarried);
}

function accessedTag(access: Instruction): MetadataNode | undefined {
  return asNode(access.metadata.get("tbaa")?.operands[1]);
}

/** The tag and its ancestors, the root last; empty unless it is a scalar's. */
function ancestryOf(tag: MetadataNode | undefined): MetadataNode[] {
  const chain: MetadataNode[] = [];
  for (let type = tag; type; type = asNode(type.operands[1])) {
    if (type.operands[0]?.kind !== "string" || type.operands.length > 3 || chain.includes(type)) return [];
    chain.push(type);
  }
  return chain;
}

function nameOf({ operands: [name] }: MetadataNode): string {
  return name?.kind === "string" ? name.value : "";
}
