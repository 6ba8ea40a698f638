/**
 * Memory that one iteration of a loop allocates, uses and releases: a line buffer, a variable-length array, or flang's
 * temporary for an array expression. Nothing else can see it, so a model has a temporary array in its place.
 */
import {
  calleeName,
  type Instruction,
  type Loop,
  type LoopInfo,
  postOrderFrom,
  type UseLists,
  type Value,
} from "@hedron/ir";
import { classifyCall } from "./effects.ts";
import { callsLibrary } from "./library.ts";

const allocators = "malloc|_Zn[aw]m";
const releasers = "free|_Zd[al]Pvm?";

/** A pattern for the names of the calls that a model may leave out. */
export const bufferCallNames = `${allocators}|${releasers}`;

const [allocator, releaser] = [allocators, releasers].map((names) => new RegExp(`^(${names})$`));

export class Buffers {
  readonly allocations = new Set<Value>();
  /** The allocations, their releases, and the marks of the stack around them. */
  readonly bookkeeping = new Set<Instruction>();

  constructor(
    private readonly loops: LoopInfo,
    private readonly uses: UseLists,
    inLoops: readonly Instruction[],
  ) {
    for (const instruction of inLoops) {
      const loop = loops.loopFor(instruction.parent);
      const isAllocation = instruction.opcode === "alloca" || isCallOf(instruction, allocator);
      const releases = loop && (isAllocation ? this.releasesOf(instruction, loop) : this.restoresOf(instruction));
      if (!releases) continue;
      if (isAllocation) this.allocations.add(instruction);
      // The others clean up after a failed check, which only the original loops can reach.
      const own = releases.filter(({ parent }) => loops.loopFor(parent) === loop);
      for (const each of [instruction, ...own]) this.bookkeeping.add(each);
    }
  }

  /** Absent if the memory may be seen outside the iteration. */
  private releasesOf(allocation: Instruction, loop: Loop): Instruction[] | undefined {
    const derives = ({ opcode }: Instruction): boolean => opcode === "getelementptr" || opcode === "phi";
    const pointers = new Set<Value>(postOrderFrom(allocation, (from) => this.uses.usersOf(from).filter(derives)));
    const users = [...pointers].flatMap((pointer) => this.uses.usersOf(pointer));
    const isOwn = (value: Value): boolean => pointers.has(value) || isNull(value);
    const keepsItIn = (user: Instruction): boolean => {
      const { opcode, operands, parent } = user;
      if (opcode === "phi") return operands.every(isOwn) && !this.loops.loopAt(parent)?.contains(allocation.parent);
      if (!loop.contains(parent)) return isCallOf(user, releaser);
      if (opcode === "store") return !pointers.has(operands[0]);
      if (opcode === "icmp") return operands.every(isOwn);
      if (opcode === "call") return isCallOf(user, releaser) || ["block", "hint"].includes(classifyCall(user).kind);
      return opcode === "load" || opcode === "getelementptr";
    };
    return users.every(keepsItIn) ? users.filter((user) => isCallOf(user, releaser)) : undefined;
  }

  private restoresOf(mark: Instruction): readonly Instruction[] | undefined {
    const users = isCallOf(mark, /^llvm\.stacksave/) ? this.uses.usersOf(mark) : undefined;
    return users?.every((user) => isCallOf(user, /^llvm\.stackrestore/)) ? users : undefined;
  }
}

function isCallOf(instruction: Instruction, names: RegExp): boolean {
  if (instruction.opcode !== "call") return false;
  const name = calleeName(instruction) ?? "";
  return names.test(name) && (name.startsWith("llvm.") || callsLibrary(instruction));
}

export function isNull(value: Value): boolean {
  return value.kind === "constant" && value.text === "null";
}
