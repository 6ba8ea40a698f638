import { describe, expect, test } from "vitest";
import {
  callArgumentAttributes,
  callAttributes,
  floatValue,
  IrSyntaxError,
  instructionsOf,
  LoopInfo,
  ModuleStream,
  parseModule,
  printModule,
  printValue,
} from "../src/index.ts";
import { throughOpt } from "./llvm.ts";

const read = (text: string, options = {}) => instructionsOf(parseModule(text, options).functions.get("f"));

test("flags, predicates, alignment and ordering are fields", () => {
  const [add, or, compare, product, load] = read(`define void @f(i32 %a, ptr %p) {
    %b = add nuw nsw i32 %a, -1
    %c = or disjoint i32 %b, 4294967294
    %d = icmp samesign ult i32 %b, %c
    %e = fmul fast double 0x3FF8000000000000, -2.5e+00
    %v = load atomic volatile i32, ptr %p acquire, align 4
    ret void
  }`);
  expect([...add.flags]).toEqual(["nuw", "nsw"]);
  expect(or.operands).toMatchObject([add, { kind: "integer", value: -2n }]);
  expect([compare.predicate, ...compare.flags, compare.type.text]).toEqual(["ult", "samesign", "i1"]);
  expect(product.flags.has("reassoc")).toBe(true);
  expect(product.operands.map(floatValue)).toEqual([1.5, -2.5]);
  expect(load).toMatchObject({ volatile: true, atomic: "acquire", alignment: 4 });
});

test("a constant getelementptr leads to its global", () => {
  const [load] = read(`define void @f() {
    %x = load i8, ptr getelementptr inbounds ([4 x i8], ptr @"a b", i64 0, i64 2)
    ret void
  }
  @"a b" = global [4 x i8] zeroinitializer`);
  const [base, ...indices] = load.operands[0].operands;
  expect([base.kind, base.name, ...indices.map(({ value }) => value)]).toEqual(["global", "a b", 0n, 2n]);
});

test("a call has the attributes of its site and of its callee", () => {
  const [call] = read(`define void @f(ptr %p) {
    call void @g(ptr align 8 %p) #1
    ret void
  }
  declare void @g(ptr noalias) #0
  attributes #0 = { nounwind memory(argmem: readwrite) "key"="a\\22b" }
  attributes #1 = { memory(argmem: read) }`);
  const attributes = callAttributes(call);
  expect(["nounwind", "memory", "key", "cold"].map((name) => attributes.get(name))).toEqual([
    "",
    "argmem: read",
    'a"b',
    undefined,
  ]);
  expect(String(callArgumentAttributes(call, 0))).toBe("noalias align 8");
});

test("metadata is a graph, with loop properties and locations", () => {
  const fn = parseModule(`define void @f() {
    br label %loop
  loop:
    br label %loop, !llvm.loop !0
  }
  !0 = distinct !{!0, !2, !1}
  !1 = !{!"llvm.loop.unroll.count", i32 4}
  !2 = !DILocation(line: 7, column: 3, scope: !3)
  !3 = distinct !DISubprogram(name: "f", file: !4)
  !4 = !DIFile(filename: "caf\\C3\\A9.c", directory: "")`).functions.get("f");
  const [loop] = new LoopInfo(fn).all;
  expect(loop.id.operands[0]).toBe(loop.id);
  expect(loop.properties().get("llvm.loop.unroll.count")).toMatchObject([{ value: { value: 4n } }]);
  expect(loop.location()).toEqual({ file: "café.c", line: 7, column: 3 });
});

test("an opaque instruction knows its values and blocks, and gets its type from a use", () => {
  const [exchange, jump] = read(`%T = type { i32 }
  define i32 @f(ptr %T, i32 %v) {
    %old = atomicrmw add ptr %T, i32 %v seq_cst
    indirectbr ptr %T, [label %done]
  done:
    %next = va_arg ptr %T, %T
    ret i32 %old
  }`);
  expect([exchange.opcode, exchange.mnemonic, exchange.type.text]).toEqual(["opaque", "atomicrmw", "i32"]);
  expect([...exchange.operands, ...jump.blocks].map(printValue)).toEqual(["%T", "%v", "%done"]);
  expect(jump.blocks[0].instructions[0].operands).toHaveLength(1);
});

test("leniently, an instruction or a flag from a later LLVM is opaque and prints back", () => {
  const lines = ["%b = frobnicate i32 %a, 3", "%c = add saturating i32 %b, %a"];
  const text = `define i32 @f(i32 %a) {\n${lines.join("\n")}\nret i32 %c\n}`;
  expect(read(text, { lenient: true }).map(({ opcode }) => opcode)).toEqual(["opaque", "opaque", "ret"]);
  expect(printModule(parseModule(text, { lenient: true }))).toContain(lines.join("\n  "));
});

test("quoted names and rare forms print back", () => {
  const text = `module asm "nop"
  %"a;b" = type <{ i8, ptr addrspace(3) }>
  $"any\\22one" = comdat any
  @0 = private thread_local(initialexec) addrspace(1) global %"a;b" zeroinitializer, comdat($"any\\22one"), align 2 #0
  @"\\01\\FFraw" = external global i8
  define fastcc { i32, i1 } @"f}"(i32 %"x y", <vscale x 2 x i32>) alignstack(16) align 32 prefix { i32 } { i32 1 } {
  "the \\22entry":
    add i32 %"x y", 1
    %p = alloca i8, i32 %1, align 4
    %r = insertvalue { i32, i1 } poison, i32 ptrtoint (ptr @"\\01\\FFraw" to i32), 0
    ret { i32, i1 } %r
  }
  attributes #0 = { "bss-section"="x" }`;
  expect(throughOpt(printModule(parseModule(text)))).toBe(throughOpt(text));
});

describe("malformed text is reported with its position", () => {
  const inBody = (line: string) => `define i32 @f(i32 %a) {\n  ${line}\n  ret i32 0\n}`;
  test.each([
    [inBody("%b = ad i32 %a, 1"), "2:8: unknown instruction 'ad'"],
    [inBody("%b = add i32 %c, 1"), "2:16: '%c' is not defined"],
    [inBody("%b = add i64 %a, 1"), "2:16: '%a' has type i32, but is used as i64"],
    [inBody("%b = add i32 %a 1"), "2:19: expected ',', found '1'"],
    [inBody("%b = add i32 %a, 1.5"), "2:20: expected a value of type i32, found '1.5'"],
    [inBody("%a = add i32 1, 1"), "2:3: '%a' is defined twice"],
    [inBody("br label %gone"), "2:12: block '%gone' is not defined"],
    [inBody("call void @g()"), "2:13: '@g' is not defined"],
    [inBody("%b = alloca %S"), "2:15: type '%S' is not defined"],
    [inBody("%b = alloca i32, !dbg !7"), "2:25: metadata '!7' is not defined"],
    [inBody("%b = load i32, i32* null"), "2:21: typed pointers are from LLVM 14 and older; write 'ptr'"],
    ["define void @f() {\n  %b = alloca i32\n}", "3:1: block '%0' does not end in a terminator"],
    ["define void @f() {\n  ret void\n", "1:18: this function body has no closing '}'"],
    ['@s = global [1 x i8] c"a', "1:23: this string has no closing quote"],
    ["declare void @f()\ndeclare void @f()", "2:14: '@f' is defined twice"],
    ["int main() {}", "1:1: expected a definition or a declaration, found 'int'"],
    ["BC\xc0\xde", "1:1: this is bitcode, not text; convert it with llvm-dis"],
  ])("%j", (text, message) => {
    expect(() => parseModule(text, { file: "in.ll" })).toThrow(`in.ll:${message}`);
  });

  test("also when streaming", () => {
    const stream = (text: string) => [...new ModuleStream(() => text.split("\n"), { file: "in.ll" }).functions()];
    const first = "define void @e() {\n  ret void\n}\n";
    expect(() => stream(first + inBody("%b = ad i32 %a, 1"))).toThrow("in.ll:5:8: unknown instruction");
    expect(() => stream(`${first}@g = glob`)).toThrow("in.ll:4:10: expected 'global'");
  });

  test("wherever a module is cut off, the error is a syntax error", () => {
    const text = `%S = type { i32, [2 x <2 x float>] }
    @g = global %S zeroinitializer, align 4
    define i32 @f(i32 noundef %a) #0 personality ptr null {
      %b = atomicrmw add ptr @g, i32 %a seq_cst, !note !0
      ret i32 %b
    }
    attributes #0 = { memory(read) "a"="b" }
    !0 = !DIThing(line: 1, flags: A | B)`;
    for (let length = text.indexOf("define") + 1; length < text.length; length++) {
      expect(() => parseModule(text.slice(0, length))).toThrow(IrSyntaxError);
    }
  });
});

test("sizes and offsets follow the data layout", () => {
  const sizes = (layout: string) => {
    const { dataLayout, structs } = parseModule(`target datalayout = "${layout}"
      %S = type { i8, i64, x86_fp80, [3 x i24], ptr, <3 x float>, <{ i8, i32 }> }`);
    const type = structs.get("S");
    return [...type.fields.map((_, index) => dataLayout.offsetOf(type, index)), dataLayout.sizeOf(type)];
  };
  expect(sizes("e-i64:64-f80:128")).toEqual([0, 8, 16, 32, 48, 64, 80, 96]);
  expect(sizes("e-p:32:32-f64:32:64-f80:32")).toEqual([0, 4, 12, 24, 36, 48, 64, 80]);
});
