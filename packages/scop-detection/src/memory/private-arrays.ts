/** Finds the program's own temporaries: arrays that nothing reads once the region has run. */
import { type Block, calleeName, type Instruction, postOrderFrom, successors, UseLists, type Value } from "@hedron/ir";
import { arraysReadIn, evaluationsOf, nodesOf, type Scop, type Site } from "@hedron/scop";
import { allocator, callsLibrary } from "../regions/library.ts";

/** These look at no cell of their pointer arguments. */
const blindCallee = /^(free|_Zd[al]Pvm?|llvm\.lifetime\..*|llvm\.memset\..*)$/;

export function privateArraysOf(scop: Scop & { site: Site }): string[] {
  const allocations = scop.inputs.flatMap(({ source }) =>
    source.kind === "host" && isAllocation(source.value) ? [source.value] : [],
  );
  if (allocations.length === 0) return [];
  const uses = new UseLists(allocations[0].parent.parent);
  return allocations.flatMap((allocation) => {
    const pointers = new Set<Value>(postOrderFrom(allocation, (from) => uses.usersOf(from).filter(derivesPointer)));
    const isPrivate =
      runsOncePer(allocation, scop.site) &&
      [...pointers].every((pointer) => uses.usersOf(pointer).every((user) => keepsPrivate(user, pointers, scop.site)));
    return isPrivate ? soleView(scop, pointers) : [];
  });
}

function isAllocation(value: Value): value is Instruction {
  if (value.kind !== "instruction") return false;
  return value.opcode === "alloca" || isLibraryCall(value, allocator);
}

function isLibraryCall(instruction: Instruction, names: RegExp): boolean {
  return instruction.opcode === "call" && callsLibrary(instruction) && names.test(calleeName(instruction) ?? "");
}

function derivesPointer({ opcode }: Instruction): boolean {
  return opcode === "getelementptr" || opcode === "phi";
}

function keepsPrivate(user: Instruction, pointers: ReadonlySet<Value>, { blocks }: Site): boolean {
  switch (user.opcode) {
    case "getelementptr":
    case "icmp":
      return true;
    case "phi":
      return user.operands.every((operand) => pointers.has(operand));
    case "load":
      return blocks.includes(user.parent);
    case "store":
      return !pointers.has(user.operands[0]);
    default:
      return (
        isLibraryCall(user, blindCallee) ||
        (isLibraryCall(user, /^llvm\.mem(cpy|move)\./) && blocks.includes(user.parent))
      );
  }
}

/** Otherwise the original loops, on a later run, might read what this one should have stored. */
function runsOncePer(allocation: Instruction, { blocks }: Site): boolean {
  const exits = blocks.flatMap(successors).filter((block) => !blocks.includes(block));
  const next = (block: Block): readonly Block[] => (block === allocation.parent ? [] : successors(block));
  return !exits.some((exit) => postOrderFrom(exit, next).some((block) => blocks.includes(block)));
}

/** The array through which the model sees the memory, if it has no other way to it. */
function soleView(scop: Scop, pointers: ReadonlySet<Value>): string[] {
  const { inputs, arrays } = scop;
  const [input, ...others] = inputs.filter(({ source }) => source.kind === "host" && pointers.has(source.value));
  const views = arrays
    .filter(
      ({ storage }) => storage.kind === "memory" && storage.base.kind === "input" && storage.base.name === input.name,
    )
    .map(({ name }) => name);
  const inInputs = evaluationsOf(scop).flatMap(({ role, value }) => (role === "input" ? value : []));
  const feedsInput =
    nodesOf(...inInputs).some((node) => node.kind === "input" && node.name === input.name) ||
    arraysReadIn(...inInputs).some((name) => views.includes(name));
  const holdsRows = arrays.some(
    ({ storage }) => storage.kind === "memory" && storage.base.kind === "rows" && views.includes(storage.base.table),
  );
  return others.length === 0 && views.length === 1 && !feedsInput && !holdsRows ? views : [];
}
