/** Every option, by its name without the leading dash. `docs/options.md` is generated from this table. */
import {
  cacheSizes,
  count,
  integer,
  integers,
  oneOf,
  onOff,
  outputPaths,
  paths,
  patterns,
  size,
  text,
  type ValueKind,
} from "./kinds.ts";

export interface OptionEntry<Value> {
  readonly kind: ValueKind<NonNullable<Value>>;
  readonly initial: Value;
  readonly description: string;
  /** Why this value changes nothing, if it does not. */
  notice?(value: NonNullable<Value>): string | undefined;
}

function option<Value extends NonNullable<unknown>>(
  kind: ValueKind<Value>,
  initial: NoInfer<Value>,
  description: string,
  notice?: (value: Value) => string | undefined,
): OptionEntry<Value> {
  return { kind, initial, description, notice };
}

function unset<Value extends NonNullable<unknown>>(
  kind: ValueKind<Value>,
  description: string,
): OptionEntry<Value | undefined> {
  return { kind, initial: undefined, description };
}

/** An option of Polly's that is checked and accepted, with a notice. */
function ignored<Value extends NonNullable<unknown>>(
  kind: ValueKind<Value>,
  why: string,
): OptionEntry<Value | undefined> {
  return { kind, initial: undefined, description: `No effect: ${why}.`, notice: () => why };
}

const largestTile = 999_999;

export const optionTable = {
  // Where and whether to run
  polly: option(onOff, true, "Loading the plugin turns it on; `-polly=false` turns it off again."),
  "polly-position": option(
    oneOf("early", "before-vectorizer"),
    "before-vectorizer",
    "Runs at the start of the pipeline, before inlining, or at vectorizer-start.",
  ),
  "polly-run-inliner": option(onOff, false, "At the early position, runs LLVM's inliner first."),
  "polly-only-func": option(patterns, [], "Optimizes only the functions whose names match."),
  "polly-ignore-func": option(patterns, [], "Leaves out the functions whose names match."),
  "polly-process-unprofitable": option(
    onOff,
    false,
    "Every modelled nest is regenerated, whatever the predicted gain, and its new code runs at any size.",
  ),
  "polly-only-scop-detection": option(onOff, false, "Stops after detection."),
  "polly-code-generation": option(
    oneOf("full", "ast", "none"),
    "full",
    "Generates code, stops after the loop AST, or stops after scheduling.",
  ),
  "polly-target": option(
    oneOf("cpu", "gpu", "hybrid"),
    "cpu",
    "`gpu` runs each nest that can be on a [device](devices.md), and `hybrid` only where that is faster.",
  ),
  "polly-gpu-runtime": option(
    oneOf("libcudart", "libopencl"),
    "libcudart",
    "PTX through CUDA's driver, or SPIR-V through OpenCL, which needs LLVM 22.",
  ),
  "polly-gpu-arch": option(
    oneOf("nvptx64", "spir32", "spir64"),
    "nvptx64",
    "Either SPIR value implies OpenCL. Addresses always have 64 bits.",
  ),

  // The model
  "polly-ignore-aliasing": option(onOff, false, "Takes different arrays to be disjoint, without a test. Unsafe."),
  "polly-use-runtime-alias-checks": option(onOff, true, "If off, declines nests that need a run-time overlap test."),
  "polly-allow-nonaffine": option(
    onOff,
    true,
    "If off, declines nests with a read that is not affine. A write must always be affine.",
  ),
  "polly-allow-nonaffine-branches": option(onOff, true, "If off, declines nests that branch on data."),
  "polly-invariant-load-hoisting": option(
    onOff,
    true,
    "If off, declines nests that need a size or pointer loaded ahead of their loops.",
  ),
  "polly-enable-simplify": option(onOff, true, "Runs `polly-simplify`."),
  "polly-enable-optree": option(onOff, true, "Runs `polly-optree`."),
  "polly-enable-delicm": option(onOff, true, "Runs `polly-delicm`."),
  "polly-enable-mse": option(onOff, false, "Runs `polly-mse`."),
  "polly-run-dce": option(onOff, false, "Runs `polly-dce`."),
  "polly-enable-prune-unprofitable": option(onOff, true, "Runs `polly-prune-unprofitable`."),
  "polly-dependences-computeout": unset(integer(0, Number.MAX_SAFE_INTEGER), "Polly's name for `-hedron-budget`."),

  // The schedule
  "polly-optimizer": option(
    oneOf("none", "isl"),
    "isl",
    "`none` keeps the original order; `isl` is Hedron's scheduler.",
  ),
  "polly-tiling": option(onOff, true, "Tiles for the caches."),
  "polly-tile-sizes": option(
    integers(1, largestTile),
    [],
    "Tiles every band of two or more loops with these sizes, outermost first, whatever the predicted gain.",
  ),
  "polly-default-tile-size": unset(
    integer(1, largestTile),
    "Tiles likewise, with this size wherever `-polly-tile-sizes` gives none.",
  ),
  "polly-2nd-level-tiling": option(onOff, false, "Tiles likewise, and tiles each tile again at half the size."),
  "polly-register-tiling": option(onOff, true, "Unrolls and jams, to hold values in registers."),
  "polly-loopfusion-greedy": option(onOff, false, "Fuses loops wherever that is legal."),
  "polly-opt-fusion": unset(
    oneOf("min", "max"),
    "`max` is `-polly-loopfusion-greedy`; `min` distributes loops wherever that is legal.",
  ),
  "polly-vectorizer": option(
    oneOf("none", "stripmine", "polly"),
    "stripmine",
    "`none` emits scalar code, which LLVM may vectorize; the other two emit vector code.",
  ),
  "polly-prevect-width": unset(
    integer(1, 64),
    "The lanes of a vector, instead of the target's; rounded down to a power of two, and at most 64.",
  ),

  // Threads
  "polly-parallel": option(onOff, false, "Runs independent loops on OpenMP threads where that pays."),
  "polly-parallel-force": option(onOff, false, "With `-polly-parallel`, uses threads whatever the size."),
  "polly-num-threads": option(integer(0), 0, "The number of threads; 0 leaves it to the OpenMP runtime."),
  "polly-omp-backend": option(
    oneOf("GNU", "LLVM"),
    "GNU",
    "Starts threads through `GOMP_parallel`, which libomp has too, or through libomp's own `__kmpc_fork_call`.",
  ),
  "polly-scheduling": option(
    oneOf("static", "dynamic", "guided", "runtime"),
    "runtime",
    "Gives threads equal shares (`static`) or work on demand (`dynamic`, `guided`); `runtime` lets the model choose.",
  ),
  "polly-scheduling-chunksize": option(
    integer(0),
    0,
    "The iterations, or tiles, that a thread takes at a time: in turns under `static`, else on demand. 0 lets Hedron choose.",
  ),

  // Files and pictures
  "polly-import": option(onOff, false, "Runs `polly-import-jscop`; an imported schedule is used as it is."),
  "polly-export": option(onOff, false, "Runs `polly-export-jscop` after scheduling."),
  "polly-import-jscop-dir": option(text("DIR"), ".", "Where JSCoP files are read and written."),
  "polly-import-jscop-postfix": option(text("TEXT"), "", "Import reads `NAME.jscop.TEXT`."),
  "polly-dump-before": option(onOff, false, "Writes each function that Hedron sees to `MODULE-FUNCTION-before.ll`."),
  "polly-dump-after": option(onOff, false, "Writes each function that Hedron saw to `MODULE-FUNCTION-after.ll`."),
  "polly-dump-before-file": option(
    outputPaths,
    [],
    "The same, with the stem of FILE in place of `MODULE` and no `-before`.",
  ),
  "polly-dump-after-file": option(
    outputPaths,
    [],
    "The same, with the stem of FILE in place of `MODULE` and no `-after`.",
  ),
  "polly-dot": option(onOff, false, "Runs `polly-scop-printer`."),
  "polly-dot-only": option(onOff, false, "Runs `polly-scop-only-printer`."),
  "polly-show": option(onOff, false, "Runs `polly-scop-viewer`."),
  "polly-show-only": option(onOff, false, "Runs `polly-scop-only-viewer`."),
  "polly-view-cfg": option(onOff, false, "Runs `polly-scop-viewer` after code generation."),

  // Hedron's own
  "hedron-strict": option(onOff, false, "A fault in Hedron fails the compile instead of declining the nest."),
  "hedron-trace": option(
    onOff,
    false,
    "At exit the program prints `hedron: FILE:LINE new=N fallback=M` for each transformed nest.",
  ),
  "hedron-measure": option(
    onOff,
    true,
    "The program times the versions of a nest on its own calls, keeps the fastest, and rests teams of threads that lose time. If off, the cost model alone chooses.",
  ),
  "hedron-force-version": unset(
    oneOf("original", "large", "small", "skinny"),
    "Every call runs this version of its nest, at any size. A nest with no such version runs the large one.",
  ),
  "hedron-verify": option(
    onOff,
    false,
    "Runs both versions of each transformed nest on the program's data, and reports the first cell that differs.",
  ),
  "hedron-report": option(
    onOff,
    false,
    "Prints a line of JSON on stdout for each nest: the input of `hedron explain`.",
  ),
  "hedron-caches": unset(cacheSizes, "The sizes of the data caches, instead of those in the table of CPUs."),
  "hedron-tuning": option(
    text("FILE"),
    "",
    "Builds by what `hedron profile` and `hedron tune` have saved in this file.",
  ),
  "hedron-profile": option(
    text("FILE"),
    "",
    "The program notes in this file which nest it is in, and `FILE.sites` gets a line of JSON for each: the input of `hedron profile`.",
  ),
  "hedron-tuning-log": option(
    text("FILE"),
    "",
    "Appends a line of JSON for each nest that is scheduled: the input of `hedron tune`.",
  ),
  "hedron-bisect": unset(count, "Transforms only the first N regions of each module that would be transformed."),
  "hedron-budget": unset(count, "The steps that one region may take, in place of 3,000,000; 0 means no limit."),
  "hedron-timeout": option(size, 300, "The seconds to wait for an answer from Node before taking it to be hung."),
  "hedron-load": option(paths, [], "Loads a plugin of your own: a TypeScript or JavaScript module."),
  "hedron-passes": unset(text("PASSES"), "The scop passes to run in place of the default ones."),

  // Polly's, with nothing to switch in Hedron
  "polly-pattern-matching-based-opts": ignored(onOff, "no nest is optimized by matching a pattern"),
  "polly-allow-nonaffine-loops": ignored(onOff, "a loop with non-affine bounds always ends a region"),
  "polly-detect-keep-going": ignored(onOff, "every declined nest is reported, with its first obstacle"),
  "polly-ast-use-context": ignored(onOff, "the context always simplifies the loops"),
  "polly-detect-profitability-min-per-loop-insts": ignored(integer(0), "the machine model judges each nest"),
};

export type OptionName = keyof typeof optionTable;

export type Options = { readonly [Name in OptionName]: (typeof optionTable)[Name]["initial"] };
