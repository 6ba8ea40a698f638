/** Function passes that submit edits written by hand, to test the bridge apart from the optimizer. */
import { instructionsOf, loopProperty, parseModule, terminatorOf } from "@hedron/ir";
import { functionLevel, Preserved } from "@hedron/pass-manager";

/** Sums 0 … n-1 in closed form for n ≥ 10, plus 1000 to show that it ran. */
const closedForm = `
define internal i1 @kernel(i64 %n, ptr %sum) {
  %large = icmp sge i64 %n, 10
  br i1 %large, label %new, label %old
new:
  %last = sub i64 %n, 1
  %twice = mul i64 %n, %last
  %half = lshr i64 %twice, 1
  %marked = add i64 %half, 1000
  store i64 %marked, ptr %sum
  ret i1 true
old:
  ret i1 false
}`;

/** Calls a function that stays outlined, and reports the count of its calls at exit. */
const withRuntime = `
@calls = internal global i64 0
@format = private constant [11 x i8] c"calls=%ld\\0A\\00"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @report, ptr null }]
declare i32 @printf(ptr, ...)
define internal void @report() {
  %calls = load i64, ptr @calls
  %printed = call i32 (ptr, ...) @printf(ptr @format, i64 %calls)
  ret void
}
define internal void @outlined(ptr %table) noinline {
  %row = load volatile <8 x i64>, ptr %table, align 8
  %before = load i64, ptr @calls
  %after = add i64 %before, 1
  store i64 %after, ptr @calls
  ret void
}
define internal i1 @kernel(i64 %first, ptr %table, i64 %bonus, ptr %total) {
  call void @outlined(ptr %table)
  %sum = add i64 %first, %bonus
  store i64 %sum, ptr %total
  ret i1 true
}`;

function replacements(fn, change = (edit) => edit) {
  const named = (name) => [...fn.parameters, ...fn.blocks, ...instructionsOf(fn)].find((local) => local.name === name);
  const first = {
    kind: "replace-region",
    start: { kind: "before", instruction: terminatorOf(named("entry")) },
    end: { kind: "edges", to: named("between") },
    blocks: [named("entry"), named("first")],
    kernel: parseModule(closedForm),
    entry: "kernel",
    arguments: [named("n")],
    liveOuts: [named("sum")],
    addsCalls: false,
  };
  const second = {
    ...first,
    start: { kind: "edge", from: named("between"), to: named("second") },
    end: { kind: "before", instruction: terminatorOf(named("exit")) },
    blocks: [named("second"), named("exit")],
    kernel: parseModule(withRuntime),
    arguments: [named("sum"), fn.parent.globals.get("table"), named("j.next").operands[1]],
    liveOuts: [named("total.next")],
    addsCalls: true,
  };
  return [change(first), second];
}

const passes = {
  "hedron-test-replace": (fn) => replacements(fn),
  "hedron-test-bad-call": (fn) => replacements(fn, (edit) => ({ ...edit, arguments: [] })),
  "hedron-test-bad-kernel": (fn) =>
    replacements(fn, (edit) => ({ ...edit, kernel: parseModule(closedForm.replace("ret i1 false", "ret i64 %n")) })),
  "hedron-test-metadata": (fn) => {
    const header = fn.blocks.find(({ name }) => name === "second");
    return [
      {
        kind: "set-loop-metadata",
        header,
        properties: [loopProperty("llvm.loop.unroll.count", 4)],
        parallelAccesses: header.instructions.filter(({ opcode }) => opcode === "load"),
      },
      { kind: "split-block", before: terminatorOf(fn.blocks[0]), name: "split" },
    ];
  },
};

export default {
  name: "hand-made-edits",
  register(builder) {
    for (const [name, editsFor] of Object.entries(passes)) {
      const run = (fn, context) => {
        if (fn.name === "sums") for (const edit of editsFor(fn)) context.submit(edit);
        return Preserved.all;
      };
      builder.registerPass(functionLevel, { name, create: () => ({ name, run }) });
    }
  },
};
