/** What new functions take from the function that they came from, their parent. */
import { stringAttribute } from "../core/attributes.ts";
import type { IrFunction, Module } from "../core/graph.ts";
import { definedFunctions, instructionsOf } from "../core/module.ts";
import { printName } from "../core/names.ts";
import { printValue } from "../text/module-printer.ts";

/** Holds the N of `-Wframe-larger-than=N`. */
export const frameLimitAttribute = "warn-stack-size";

/**
 * The most bytes that the calls of kernels add to their parent's frame: arguments, results, saved registers and a red
 * zone. The bridge's `edits.h` has the same number.
 */
export const kernelCallBytes = 512;

/** Any other attribute says how code is to be compiled, hardened or instrumented, and so holds for new code too. */
const notInherited = new RegExp(
  `^(${[
    // What the parent does or returns.
    "memory|nofree|nosync|nocallback|norecurse|willreturn|mustprogress|noreturn|returns_twice|speculatable",
    "nocreateundeforpoison|allockind|allocsize|alloc-.*|modular-format|sanitize_realtime_blocking",
    // What may happen to a call of it.
    "alwaysinline|noinline|inlinehint|optnone|builtin|nobuiltin|noduplicate|nomerge|dontcall-.*|presplitcoroutine|coro_.*",
    // How it is entered. OpenMP calls a threaded body through a pointer, as an ordinary C function.
    "naked|nocf_check|interrupt|no_calle[er]_saved_registers|preallocated|thunk|jumptable|hybrid_patchable",
    // The names under which it is known.
    "wasm-(ex|im)port-.*|vector-function-abi-variant|_ZGV.*|fmv-features",
    // New code is planned within this limit. What the back end then spills is nothing that the user could mend.
    frameLimitAttribute,
  ].join("|")})$`,
);

/** An attribute that a function of `generated` has already keeps its value. */
export function inheritAttributes(generated: Module, parent: IrFunction): void {
  const inherited = parent.attributes.list.filter(({ name }) => !notInherited.test(name));
  for (const fn of definedFunctions(generated)) {
    fn.attributes = fn.attributes.with(...inherited.filter(({ name }) => !fn.attributes.has(name)));
  }
}

/** The clause `section "NAME"` in a function's suffix. */
export function sectionClauseOf(suffix: string): string | undefined {
  return /^section "[^"]*"/.exec(suffix)?.[0];
}

/**
 * Puts the functions that only the parent runs in its section, partition and comdat, and aligns them like it. The linker
 * may drop a comdat, so nothing outside must refer to its local members: the parent is then no longer inlined.
 */
export function placeWithParent(kernel: Module, parent: IrFunction): void {
  const clauses = /^(section "[^"]*")? ?(partition "[^"]*")? ?(comdat(?:\(\$(?:"[^"]*"|[^)]*)\))?)? ?(align \d+)?/;
  const [, section, partition, comdat, alignment] = clauses.exec(parent.suffix) ?? [];
  const joins = comdat && !parent.attributes.has("alwaysinline") && !parent.attributes.has("presplitcoroutine");
  const group = joins && (comdat === "comdat" ? `comdat($${printName(parent.name)})` : comdat);
  const suffix = [section, partition, group, alignment].filter(Boolean).join(" ");
  if (suffix === "") return;
  for (const fn of privateFunctions(kernel)) fn.suffix ||= suffix;
  if (joins) parent.attributes = parent.attributes.with("noinline");
}

/** The internal ones that no variable, such as the list of destructors, and no public function leads to. */
function privateFunctions(kernel: Module): IrFunction[] {
  const functions = definedFunctions(kernel);
  const tables = [...kernel.globals.values()].map(({ initializer }) => (initializer ? printValue(initializer) : ""));
  const named = new Set(tables.flatMap((text) => text.match(/@("[^"]*"|[-\w$.]+)/g) ?? []));
  const shared = new Set(functions.filter((fn) => fn.linkage !== "internal" || named.has(printValue(fn))));
  for (const fn of shared) {
    for (const operand of instructionsOf(fn).flatMap(({ operands }) => operands)) {
      if (operand.kind === "function") shared.add(operand);
    }
  }
  return functions.filter((fn) => !shared.has(fn));
}

/** The limit on the parent's frame goes on judging the user's own code. */
export function allowForKernelCalls(parent: IrFunction): void {
  const limit = parent.attributes.get(frameLimitAttribute);
  if (limit === undefined) return;
  const raised = Math.min(Number(limit) + kernelCallBytes, 2 ** 32 - 1);
  parent.attributes = parent.attributes.with(stringAttribute(frameLimitAttribute, `${raised}`));
}
