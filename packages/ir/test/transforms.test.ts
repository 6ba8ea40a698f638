import { describe, expect, test } from "vitest";
import { sampling } from "../../../test/support/environment.ts";
import {
  canonicalizeCounters,
  DominatorTree,
  definedFunctions,
  formLcssa,
  instructionsOf,
  LoopInfo,
  parseModule,
  predecessors,
  printFunction,
  printModule,
  promoteAllocas,
  removeCommonSubexpressions,
  removeDeadCode,
  rotateLoop,
  simplifyCfg,
  simplifyInstructions,
  simplifyLoops,
  verify,
} from "../src/index.ts";
import { compileFixture, execute, rawFlags, throughOpt } from "./llvm.ts";
import { randomProgram, randomSource, seedsUpTo } from "./random-function.ts";

const onEachLoop = (transform) => (fn) =>
  new LoopInfo(fn).all.toReversed().filter(({ header }) => transform(new LoopInfo(fn).loopFor(header))).length > 0;

const transforms = {
  promoteAllocas,
  simplifyInstructions,
  cse: (fn) => removeCommonSubexpressions(fn, new DominatorTree(fn)),
  simplifyCfg,
  simplifyLoops,
  rotate: onEachLoop(rotateLoop),
  counters: onEachLoop(canonicalizeCounters),
  lcssa: (fn) => formLcssa(new LoopInfo(fn), new DominatorTree(fn)),
  removeDeadCode,
};

function transformed(text: string, ...steps) {
  const fn = parseModule(text).functions.get("f");
  for (const step of steps) step(fn);
  verify(fn);
  return fn;
}
const opcodes = (fn) =>
  instructionsOf(fn)
    .map(({ opcode }) => opcode)
    .join(" ");

test("in any order, the transforms keep what random functions compute, and say whether they changed them", () => {
  const text = randomProgram(seedsUpTo(sampling(120).numRuns));
  const module = parseModule(text);
  const entries = Object.entries(transforms);
  const changes = new Map(entries.map(([name]) => [name, 0]));
  for (const [seed, fn] of definedFunctions(module).slice(0, -1).entries()) {
    const random = randomSource(seed);
    const shuffled = Array.from({ length: 8 }, () => entries[random(entries.length)]);
    for (const [name, transform] of seed % 2 ? [...entries, ...shuffled] : [...shuffled, ...entries]) {
      const before = printFunction(fn);
      const changed = transform(fn);
      expect(() => verify(fn), `${name} on\n${before}`).not.toThrow();
      expect(changed, `${name} on\n${before}`).toBe(printFunction(fn) !== before);
      if (changed) changes.set(name, changes.get(name) + 1);
    }
  }
  expect([...changes].filter(([, count]) => count < 10)).toEqual([]);
  expect(execute(throughOpt(printModule(module)))).toBe(execute(text));
});

test.each(["constructs.c", "exceptions.cpp"])("the transforms keep what %s prints", (fixture) => {
  const text = compileFixture(fixture, [...rawFlags, "-g"]);
  const module = parseModule(text);
  for (const fn of definedFunctions(module)) for (const transform of Object.values(transforms)) transform(fn);
  const printed = throughOpt(printModule(module));
  expect(printed.match(/alloca/g).length).toBeLessThan(text.match(/alloca/g).length / 2);
  expect(printed).toContain("#dbg_value");
  expect(execute(printed)).toBe(execute(text));
});

test("only a slot that is loaded and stored whole is promoted", () => {
  const fn = transformed(
    `define i32 @f(ptr %out) {
      %plain = alloca i32
      %escapes = alloca i32
      %punned = alloca i32
      %watched = alloca i32
      %indirect = alloca i32
      %holder = alloca ptr
      store i32 1, ptr %plain
      store ptr %escapes, ptr %out
      store i8 1, ptr %punned
      store volatile i32 1, ptr %watched
      store ptr %indirect, ptr %holder
      %p = load ptr, ptr %holder
      store i32 5, ptr %p
      %x = load i32, ptr %indirect
      ret i32 %x
    }`,
    promoteAllocas,
  );
  expect(instructionsOf(fn).flatMap(({ name }) => name || [])).toEqual(["escapes", "punned", "watched"]);
  expect(printFunction(fn)).toContain("ret i32 5");
});

test("a load is reused only until something may write", () => {
  const fn = transformed(
    `define void @f(ptr %p, ptr %q) {
      %a = load i32, ptr %p
      %b = load i32, ptr %p
      store i32 %b, ptr %q
      %c = load i32, ptr %p
      ret void
    }`,
    transforms.cse,
  );
  expect(opcodes(fn)).toBe("load store load ret");
});

test.each([
  ["add i32 %x, 1", "icmp add select ret"],
  ["sdiv i32 7, %x", "icmp br sdiv br phi ret"],
  ["sdiv i32 %x, -1", "icmp br sdiv br phi ret"],
  ["load i32, ptr %p", "icmp br load br phi ret"],
])("a branch around '%s' becomes: %s", (operation, expected) => {
  const text = `define i32 @f(i32 %x, ptr %p) {
    entry:
      %c = icmp sgt i32 %x, 0
      br i1 %c, label %then, label %merge
    then:
      %y = ${operation}
      br label %merge
    merge:
      %z = phi i32 [ %y, %then ], [ 0, %entry ]
      ret i32 %z
    }`;
  expect(opcodes(transformed(text, simplifyCfg))).toBe(expected);
});

describe("loop forms", () => {
  const loopsAfter = (...steps) =>
    definedFunctions(parseModule(randomProgram(seedsUpTo(40)))).flatMap((fn) => {
      for (const step of [simplifyCfg, promoteAllocas, ...steps]) step(fn);
      return new LoopInfo(fn).all;
    });

  test("simple form: a preheader, one latch and exits of its own", () => {
    const isSimple = (loop) =>
      loop.preheader &&
      loop.latch &&
      loop
        .exitBlocks()
        .flatMap(predecessors)
        .every((from) => loop.contains(from));
    expect(loopsAfter().every(isSimple)).toBe(false);
    expect(loopsAfter(simplifyLoops).every(isSimple)).toBe(true);
  });

  test("closed form: outside, only phis on exit edges use a loop's values", () => {
    const isClosed = (loop) =>
      instructionsOf(loop.header.parent).every(({ operands, opcode, blocks, parent }) =>
        operands.every((value, k) => !loop.defines(value) || loop.contains(opcode === "phi" ? blocks[k] : parent)),
      );
    expect(loopsAfter().every(isClosed)).toBe(false);
    expect(loopsAfter(transforms.lcssa).every(isClosed)).toBe(true);
  });

  const nest = `define void @f(ptr %a, i32 %n) {
    entry:
      br label %outer
    outer:
      %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
      %twin = phi i32 [ 0, %entry ], [ %twin.next, %outer.latch ]
      %more = icmp slt i32 %i, %n
      br i1 %more, label %inner, label %exit
    inner:
      %j = phi i32 [ %n, %outer ], [ %j.next, %body ]
      %again = icmp sgt i32 %j, %twin
      br i1 %again, label %body, label %outer.latch
    body:
      %sum = add nsw i32 %i, %j
      %index = sext i32 %sum to i64
      %cell = getelementptr i8, ptr %a, i64 %index
      store i8 0, ptr %cell
      %j.next = sub nsw i32 %j, 1
      br label %inner, !llvm.loop !1
    outer.latch:
      %i.next = add nsw i32 %i, 1
      %twin.next = add nsw i32 %twin, 1
      br label %outer, !llvm.loop !0
    exit:
      ret void
    }
    !0 = distinct !{!0, !{!"outer"}}
    !1 = distinct !{!1, !{!"inner"}}`;

  test("rotation moves each test to the latch, and each loop keeps its metadata", () => {
    const fn = transformed(nest, transforms.rotate, simplifyCfg);
    const loops = new LoopInfo(fn).all;
    expect(loops.map((loop) => loop.exitingBlocks())).toEqual(loops.map((loop) => [loop.latch]));
    expect(loops.map((loop) => [...loop.properties().keys()])).toEqual([["outer"], ["inner"]]);
    expect(printFunction(fn).match(/!llvm.loop/g)).toHaveLength(2);
  });

  test("counters become wide, additive and unique", () => {
    const text = printFunction(transformed(nest, transforms.counters, transforms.cse, removeDeadCode));
    expect(text.match(/phi i\d+/g)).toEqual(["phi i64", "phi i64"]);
    expect(text).toContain("add nsw i64 %j, -1");
    expect(text).toContain("getelementptr i8, ptr %a, i64 %sum");
    expect(text).not.toContain("trunc");
  });

  test("a counter that may wrap stays narrow", () => {
    const text = printFunction(transformed(nest.replaceAll(" nsw", ""), transforms.counters));
    expect(text.match(/phi i\d+/g)).toEqual(["phi i32", "phi i32"]);
  });
});

test.each([
  ["label %loop, label %exit", 1n],
  ["label %exit, label %loop", 0n],
])("a counter that adds its own test steps by a constant under br %s", (targets, step) => {
  const text = `define i64 @f(i64 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 1, %entry ], [ %next, %loop ]
      %more = icmp ult i64 %i, %n
      %step = zext i1 %more to i64
      %next = add nuw i64 %i, %step
      br i1 %more, ${targets}
    exit:
      ret i64 %next
    }`;
  const instructions = instructionsOf(transformed(text, transforms.counters));
  expect(instructions.find(({ opcode }) => opcode === "phi").operands[1].operands[1].value).toBe(step);
  expect(instructions.at(-1).operands[0].operands[1].opcode).toBe("zext");
});
