import { describe, expect, test } from "vitest";
import {
  addFunction,
  addGlobal,
  addIncoming,
  applyEdits,
  arrayType,
  Builder,
  createModule,
  f64,
  floatConstant,
  functionType,
  i1,
  i32,
  i64,
  instructionLocation,
  instructionsOf,
  integerConstant,
  LoopInfo,
  loopProperty,
  parseModule,
  printFunction,
  printModule,
  ptr,
  verify,
  zeroOf,
} from "../src/index.ts";
import { compileFixture, execute, throughOpt } from "./llvm.ts";

/** In each of two rounds, `first` counts to n and `second` goes on from there to 2n. */
const host = `@format = constant [4 x i8] c"%d \\00"
declare i32 @printf(ptr, ...)
define i32 @f(i32 %n) nofree nounwind "target-cpu"="generic" {
entry:
  br label %round
round:
  %r = phi i32 [ 0, %entry ], [ %r.next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %total.next, %latch ]
  %limit = shl i32 %n, 1
  %empty = icmp eq i32 %n, 0
  br i1 %empty, label %latch, label %first
first:
  %i = phi i32 [ 0, %round ], [ %i.next, %first ]
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %first, label %second
second:
  %j = phi i32 [ %i.next, %first ], [ %j.next, %second ]
  %j.next = add i32 %j, 1
  %again = icmp slt i32 %j.next, %limit
  br i1 %again, label %second, label %between
between:
  %both = add i32 %i.next, %j.next
  br label %latch
latch:
  %result = phi i32 [ -1, %round ], [ %both, %between ]
  %total.next = add i32 %total, %result
  %r.next = add i32 %r, 1
  %repeat = icmp slt i32 %r.next, 2
  br i1 %repeat, label %round, label %exit
exit:
  ret i32 %total.next
}
define i32 @main() {
${[0, 1, 2, 3].map((n) => `%r${n} = call i32 @f(i32 ${n})\ncall i32 (ptr, ...) @printf(ptr @format, i32 %r${n})`).join("\n")}
  ret i32 0
}`;

function setUp(text = host) {
  const module = parseModule(text);
  const fn = module.functions.get("f");
  const named = Object.fromEntries(
    [...fn.parameters, ...fn.blocks, ...instructionsOf(fn)].map((local) => [local.name, local]),
  );
  const run = (...edits) => {
    applyEdits(fn, edits);
    verify(module);
    return execute(throughOpt(printModule(module))).trim();
  };
  return { module, fn, named, run };
}

/** A kernel that declines if its first argument is `declined`, and otherwise gives it plus `bias` as every live-out. */
function replacement(start, end, argument, liveOuts, declined: number, bias: number) {
  const kernel = createModule();
  const fn = addFunction(kernel, "kernel", functionType(i1, [i32, ...liveOuts.map(() => ptr)]));
  const [input, ...outs] = fn.parameters;
  const builder = new Builder(fn);
  for (const out of outs) builder.store(builder.add(input, integerConstant(i32, bias)), out);
  builder.ret(builder.icmp("ne", input, integerConstant(i32, declined)));
  return {
    kind: "replace-region",
    start,
    end,
    blocks: [],
    kernel,
    entry: "kernel",
    arguments: [argument],
    liveOuts,
    addsCalls: false,
  };
}
const before = (instruction) => ({ kind: "before", instruction });
const edge = (from, to) => ({ kind: "edge", from, to });
const edges = (to) => ({ kind: "edges", to });

describe("replacing regions", () => {
  test("the host alone", () => {
    expect(setUp().run()).toBe("-2 6 12 18");
  });

  test("live-outs come from the kernel if it ran and from the loop if not; only that loop is marked", () => {
    const { fn, named: v, run } = setUp();
    const edit = replacement(edge(v.first, v.second), before(v.both), v.n, [v["j.next"]], 2, 100);
    expect(run(edit)).toBe("-2 204 12 212");
    const marked = new LoopInfo(fn).all.filter((loop) => loop.properties().has("hedron.optimized"));
    expect(marked.map(({ header }) => header.name)).toEqual(["second"]);
  });

  test("a slot whose life starts in the region loses its lifetime markers, and no other does", () => {
    const mark = (end, slot) => `call void @llvm.lifetime.${end}.p0(i64 4, ptr %${slot})\n`;
    const text = host
      .replace("entry:\n", `$&%inner = alloca i32\n%outer = alloca i32\n${mark("start", "outer")}`)
      .replace("%i.next = add", `${mark("start", "inner")}$&`)
      .replace("exit:\n", `$&${mark("end", "inner")}${mark("end", "outer")}`);
    const declarations = ["start", "end"].map((end) => `\ndeclare void @llvm.lifetime.${end}.p0(i64, ptr)`).join("");
    const { fn, named: v } = setUp(text + declarations);
    applyEdits(fn, [replacement(edge(v.round, v.first), edges(v.latch), v.n, [v.result], 2, 100)]);
    const markers = instructionsOf(fn).filter(({ operands }) => operands.at(-1)?.name?.startsWith("llvm.lifetime"));
    expect(markers.map(({ operands }) => operands[1].name)).toEqual(["outer", "outer"]);
  });

  test("the end may have other predecessors", () => {
    const { named: v, run } = setUp();
    expect(run(replacement(edge(v.round, v.first), edges(v.latch), v.n, [v.result], 2, 100))).toBe("-2 202 12 206");
  });

  test.each([false, true])(
    "one region's exit edge starts the next, and its live-out feeds it (reversed: %s)",
    (reversed) => {
      const { named: v, run } = setUp();
      const edits = [
        replacement(edge(v.round, v.first), edges(v.second), v.n, [v.j, v["i.next"]], 2, 10),
        replacement(edge(v.first, v.second), before(v.both), v["i.next"], [v["j.next"]], 13, 100),
      ];
      // n = 1: both kernels, 11 + 111; n = 2: the second, 2 + 102; n = 3: the first, 13 + 14.
      expect(run(...(reversed ? edits.reverse() : edits))).toBe("-2 244 208 54");
    },
  );

  test.each([false, true])(
    "one region ends before the instruction where the next starts (reversed: %s)",
    (reversed) => {
      const { named: v, run } = setUp();
      const edits = [
        replacement(before(v.limit), before(v["total.next"]), v.n, [v.result], 2, 10),
        replacement(before(v["total.next"]), before(v["r.next"]), v.result, [v["total.next"]], 13, 100),
      ];
      expect(run(...(reversed ? edits.reverse() : edits))).toBe("110 111 106 26");
    },
  );

  test("regions within another share its start and its end, and run where it declines", () => {
    const { named: v, run } = setUp();
    const edits = [
      replacement(edge(v.round, v.first), edges(v.latch), v.n, [v.result], 2, 100),
      replacement(edge(v.round, v.first), edges(v.second), v.n, [v.j, v["i.next"]], 0, 10),
      replacement(edge(v.first, v.second), edges(v.latch), v["i.next"], [v.result], 0, 1000),
    ];
    // n = 2: the inner kernels give 12, and then 1012.
    expect(run(...edits)).toBe("-2 202 2024 206");
  });

  test("a value may leave both a region and the one around it", () => {
    const { named: v, run } = setUp();
    const edits = [
      replacement(edge(v.round, v.first), before(v.both), v.n, [v["i.next"], v["j.next"]], 2, 100),
      replacement(edge(v.round, v.first), edges(v.second), v.n, [v.j, v["i.next"]], 0, 10),
    ];
    // n = 2: the inner kernel gives 12, from which the second loop counts to 13.
    expect(run(...edits)).toBe("-2 404 50 412");
  });

  test("a kernel brings its globals and constructors, renamed where they collide, and is compiled like its host", () => {
    const { module, fn, named: v, run } = setUp();
    const kernel = (word: string) =>
      parseModule(`@format = private constant [3 x i8] c"${word} \\00"
      @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
      declare i32 @printf(ptr, ...)
      define internal void @start() {
        call i32 (ptr, ...) @printf(ptr @format)
        ret void
      }
      define i1 @kernel(i32, ptr) { ret i1 false }`);
    const edit = replacement(edge(v.round, v.first), edges(v.latch), v.n, [v.result], 0, 0);
    const printed = run(
      { ...edit, kernel: kernel("a"), addsCalls: true },
      { kind: "add-definitions", module: kernel("b") },
    );
    expect(printed.split(" ").sort()).toEqual("a b -2 6 12 18".split(" ").sort());
    expect(module.functions.get("kernel").attributes.get("target-cpu")).toBe("generic");
    expect(["nofree", "nounwind"].map((name) => fn.attributes.has(name))).toEqual([false, true]);
  });

  test("a contradictory edit is refused before anything changes", () => {
    const { module, fn, named: v } = setUp();
    const text = printModule(module);
    const edit = replacement(edge(v.round, v.first), edges(v.latch), v.n, [], 0, 0);
    expect(() => applyEdits(fn, [edit])).toThrow("phi '%result' at the end of the region is not among the live-outs");
    expect(() => applyEdits(fn, [{ ...edit, liveOuts: [v.result] }])).toThrow("is called as i1 (i32, ptr)");
    expect(printModule(module)).toBe(text);
  });

  test("under -g, a generated instruction has the line of its origin", () => {
    const module = parseModule(compileFixture("constructs.c", ["-O1", "-g"]));
    const fn = module.functions.get("synchronize");
    const store = instructionsOf(fn).find((instruction) => instruction.opcode === "store");
    const next = store.parent.instructions[store.parent.instructions.indexOf(store) + 1];
    const edit = replacement(before(store), before(next), fn.parameters[0], [], 0, 0);
    const [generated] = instructionsOf(edit.kernel.functions.get("kernel"));
    generated.origin = store;
    applyEdits(fn, [edit]);
    expect(instructionLocation(generated)).toEqual(instructionLocation(store));
    // LLVM would drop invalid debug information rather than fail.
    expect(throughOpt(printModule(module))).toContain('DISubprogram(name: "kernel"');
  });
});

test("loop metadata is set, replaced and removed, and blocks are split", () => {
  const { fn, named: v, run } = setUp();
  const set = (fields) => ({ kind: "set-loop-metadata", header: v.first, properties: [], ...fields });
  const output = run(
    set({ properties: [loopProperty("a", 1), loopProperty("b", true)] }),
    set({ properties: [loopProperty("a", 2)], remove: ["b"] }),
    { kind: "split-block", before: v.more, name: "tail" },
  );
  expect(output).toBe("-2 6 12 18");
  expect([...new LoopInfo(fn).loopAt(v.first).properties()]).toMatchObject([["a", [{ value: { value: 2n } }]]]);
  expect(printFunction(fn)).toContain("[ %i.next, %tail ]");
});

test("an access that is parallel in two loops is in both groups", () => {
  const fn = parseModule(host.replace("%more =", "%x = load i8, ptr @format\n%more =")).functions.get("f");
  const load = instructionsOf(fn).find(({ name }) => name === "x");
  const loops = new LoopInfo(fn).all.slice(0, 2);
  applyEdits(
    fn,
    loops.map(({ header }) => ({ kind: "set-loop-metadata", header, properties: [], parallelAccesses: [load] })),
  );
  const groups = loops.flatMap((loop) => loop.properties().get("llvm.loop.parallel_accesses"));
  expect(load.metadata.get("llvm.access.group").operands.map((group) => groups.indexOf(group))).toEqual([0, 1]);
  expect(throughOpt(printModule(fn.parent))).toContain("!llvm.access.group");
});

test("the builder makes a vector loop that LLVM runs", () => {
  const module = parseModule(`@format = constant [6 x i8] c"%g %g\\00"\ndeclare i32 @printf(ptr, ...)`);
  const cells = addGlobal(module, "cells", arrayType(f64, 8), { initializer: zeroOf(arrayType(f64, 8)) });
  const builder = new Builder(addFunction(module, "main", functionType(i32, [])));
  const [entry, loop, exit] = [builder.block, builder.addBlock("loop"), builder.addBlock("loop")];
  const half = builder.splat(floatConstant(f64, 0.5), 2);
  builder.br(loop);
  const offset = builder.positionAtEnd(loop).phi(i64, [[integerConstant(i64, 0), entry]], "offset");
  const lanes = builder.insertElement(half, builder.cast("sitofp", offset, f64), 1);
  const sum = builder.intrinsic("llvm.fmuladd", [builder.shuffle(lanes, undefined, [1, 0]), half, half]);
  builder.store(sum, builder.offset(cells, offset, ["inbounds"]));
  const next = builder.add(offset, integerConstant(i64, 16), ["nsw"], "offset");
  addIncoming(offset, next, loop);
  builder.condBr(builder.icmp("slt", next, integerConstant(i64, 64)), loop, exit);
  const last = builder.positionAtEnd(exit).load(sum.type, builder.offset(cells, 48));
  const printed = [0, 1].map((lane) => builder.extractElement(last, lane));
  builder.call(module.functions.get("printf"), [module.globals.get("format"), ...printed]);
  builder.ret(integerConstant(i32, 0));
  verify(module);
  expect(execute(printModule(module))).toBe("24.5 0.75");
});
