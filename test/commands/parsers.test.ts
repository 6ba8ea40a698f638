/** Whatever text our parsers get, they give a result or an error that says where. */
import { runtimeTools } from "@hedron/cli";
import { IrSyntaxError, parseModule, printModule } from "@hedron/ir";
import { describePipeline, PipelineError, runOpt, runOptStreamed } from "@hedron/pass-manager";
import { NotationError, parseConditions, Relation } from "@hedron/polyhedra";
import { hedronPlugin, OptionError, parseOptions } from "@hedron/registration";
import { exportJscop, importJscop, JscopError, originalOrder, parseScop } from "@hedron/scop";
import { describe, expect, test } from "vitest";
import { mutantsOf } from "../support/mutations.ts";

/** Both outcomes must occur, or the texts would test only one path. */
function expectResultsOrRefusals(texts: string[], read: (text: string) => unknown, Refusal, place: RegExp) {
  const outcomes = texts.map((text) => {
    try {
      read(text);
      return "read";
    } catch (error) {
      if (error instanceof Refusal && place.test(error.message)) return "refused";
      throw new Error(`neither read nor refused with a place:\n${text}`, { cause: error });
    }
  });
  expect(new Set(outcomes)).toEqual(new Set(["read", "refused"]));
}

const repeated = (count: number, item: (index: number) => string, separator: string) =>
  Array.from({ length: count }, (_, index) => item(index)).join(separator);
const nestedIn = (open: string, core: string, close: string) => open.repeat(20_000) + core + close.repeat(20_000);
const plugins = [hedronPlugin(parseOptions(["-hedron-strict", "-polly-process-unprofitable"]).options, runtimeTools)];

describe("IR", () => {
  const nest = `target datalayout = "e-p:64:64-i64:64-n32:64"
%Cell = type { i32, [2 x double] }
@cells = global [8 x [8 x %Cell]] zeroinitializer, align 8
define double @sum(i64 noundef %n, ptr noalias %a) #0 {
entry:
  %slot = alloca double, align 8
  store double 0.0, ptr %slot
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %cell = getelementptr inbounds [8 x [8 x %Cell]], ptr @cells, i64 0, i64 %j, i64 %i, i32 1
  %x = load double, ptr %cell, align 8
  %y = call double @llvm.fabs.f64(double %x)
  %to = getelementptr inbounds double, ptr %a, i64 %j
  store double %y, ptr %to, align 8
  %j.next = add nsw i64 %j, 1
  %more = icmp slt i64 %j.next, 8
  br i1 %more, label %inner, label %latch, !llvm.loop !0
latch:
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp slt i64 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  %result = load double, ptr %slot
  ret double %result
}
declare double @llvm.fabs.f64(double)
attributes #0 = { nounwind "target-cpu"="x86-64" }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 1}
`;
  const rarities = `source_filename = "caf\\C3\\A9.c"
$group = comdat any
@text = private constant [2 x i8] c"a\\00", comdat($group)
@other = alias i8, ptr @text
define { i32, i1 } @"a b"(i32 %0, ptr %p, <2 x i32> %v) personality ptr null !dbg !1 {
  #dbg_value(i32 %0, !1, !DIExpression(), !0)
  %old = atomicrmw add ptr %p, i32 %0 seq_cst, !dbg !0
  %lane = extractelement <2 x i32> %v, i64 1
  %byte = load i8, ptr getelementptr (i8, ptr @text, i64 1)
  %wide = zext i8 %byte to i32
  switch i32 %old, label %call [ i32 1, label %done ]
call:
  invoke void (ptr, ...) @g(ptr nonnull %p) [ "tag"(i32 %lane) ] to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
done:
  %pair = insertvalue { i32, i1 } poison, i32 %wide, 0
  ret { i32, i1 } %pair
}
declare void @g(ptr, ...)
!named = !{!0}
!0 = !DILocation(line: 1, column: 2, scope: !1)
!1 = distinct !DISubprogram(name: "a b", flags: DIFlagA | DIFlagB)
`;
  const mutants = mutantsOf([nest, rarities], 1500);
  const place = /^<input>:[1-9]\d*:[1-9]\d*: /;

  test("damaged text is refused, or goes through the whole optimizer", () => {
    const optimize = (text: string) => runOpt(text, { passes: "default<O2>", plugins });
    expect(optimize(nest)).toContain("hedron.generated");
    expectResultsOrRefusals([nest, rarities, ...mutants], optimize, IrSyntaxError, place);
  });

  test("damaged text is refused, or streamed", () => {
    const stream = (text: string) =>
      runOptStreamed(
        () => text.split("\n"),
        () => {},
      );
    expectResultsOrRefusals([...mutants, nest.replace("\ndefine", " define")], stream, IrSyntaxError, place);
  });

  test.each([
    `@g = external global ${nestedIn("[1 x ", "i8", "]")}`,
    `@g = external global ${nestedIn("{", "i8", "}")}`,
    `@g = global i8 add ${nestedIn("(", "", ")")}`,
    `!0 = ${nestedIn("!{", "", "}")}`,
    `define ptr @f() { ret ptr ${nestedIn("getelementptr (i8, ptr ", "null", ")")} }`,
  ])("deep nesting %# is refused", (text) => {
    expect(() => parseModule(text)).toThrow(/^<input>:1:\d+: brackets are nested more than 256 deep/);
  });

  test("a type that holds itself is refused", () => {
    expect(() => parseModule("%A = type { i8, [2 x %B] }\n%B = type { %A }")).toThrow(
      "<input>:2:1: type '%B' holds itself",
    );
  });

  test("a long chain of metadata prints back", () => {
    const chain = `!named = !{!0}\n\n${repeated(20_000, (k) => `!${k} = !{!${k + 1}}\n`, "")}!20000 = !{}\n`;
    expect(printModule(parseModule(chain))).toBe(chain);
  });
});

describe("isl's notation", () => {
  const samples = [
    "[n, m] -> { S[i, j] -> A[i + 1, floor((2j - n)/4)] : 0 <= i, j < min(n, 3m); T[] -> [[k = 2] -> B[]] }",
    "{ S[i] -> [o] : exists (e = ceild(i, 3) : o = 3e) or not (i mod 2 = 0 and o != max(i, 0)) }",
  ];

  test("damaged text is refused, or prints back as the same relation", () => {
    const read = (text: string) => {
      const relation = Relation.parse(text);
      expect(Relation.parse(`${relation}`).equals(relation)).toBe(true);
    };
    expectResultsOrRefusals(mutantsOf(samples, 2000), read, NotationError, / at line \d+, column \d+$/);
  });

  test.each([
    ["nested more than 200 deep", `x = ${nestedIn("(", "1", ")")}`],
    ["nested more than 200 deep", `x = ${nestedIn("-", "1", "")}`],
    ["nested more than 200 deep", nestedIn("not ", "true", "")],
    ["more than 1024 cases", repeated(40, (k) => `x${k} != 0`, " and ")],
    ["more than 1024 cases", `x = ${repeated(40, (k) => `min(x${k}, 0)`, " + ")}`],
    ["more than 1024 cases", `not (${repeated(40, (k) => `x${k} = 0`, " or ")})`],
  ])("a text that is %s is refused (%#)", (reason, text) => {
    expect(() => parseConditions(text)).toThrow(new RegExp(`${reason} at line 1, column \\d+$`));
  });

  test("a minimum has one case for each operand", () => {
    expect(parseConditions(`x = min(${repeated(12, (k) => `x${k}`, ", ")})`).pieces).toHaveLength(12);
  });
});

describe("pipelines", () => {
  const describeText = (passes: string) => describePipeline({ passes, plugins });

  test("damaged text is refused, or expands to a pipeline that means the same", () => {
    const samples = [
      "default<O2>,function(loop(indvars),require<polly-detect>,scop(polly-dce,print<polly-ast>)),print-module",
      "polly-opt-isl,invalidate<all>,polly-codegen<if-faster>",
      "hedron,polly<no-delicm;dce>,polly-custom<codegen>",
    ];
    const read = (text: string) => {
      const expanded = describeText(text).trim();
      expect(describeText(expanded).trim()).toBe(expanded);
    };
    expectResultsOrRefusals(mutantsOf(samples, 1500), read, PipelineError, /^pipeline, column \d+: /);
  });

  test("deep nesting is refused", () => {
    expect(() => describeText(nestedIn("function(", "dce", ")"))).toThrow(/^pipeline, column 585: .* 64 deep/);
  });
});

test("damaged options are refused by name, or give a pipeline", () => {
  const samples = [
    "-polly-tile-sizes=4,8 -polly-only-func=^k(a|b),c --polly-position=early -polly-tiling=false",
    "-hedron-caches=32K,1M,8M -hedron-budget=1000 -polly-dump-before-file=a.ll -polly-isl-arg=x -polly",
  ];
  const read = (text: string) =>
    describePipeline({ passes: "hedron", plugins: [hedronPlugin(parseOptions(text.split(" ")).options)] });
  expectResultsOrRefusals(mutantsOf(samples, 1000), read, OptionError, /^(unknown option '|-(polly|hedron)\S* )/);
});

describe("JSCoP", () => {
  const scop = parseScop(`
    double A[n][m], B[m];
    for (i = 0; i < n; i++) {
      for (j = 0; j < m; j++) S: A[i][j] = A[i][j] + B[j];
      T: A[i][0] = 1.0;
    }`);
  const exported = exportJscop({ scop, tree: originalOrder(scop.statements) }, { name: "%a---%b" });
  const read = (text: string) => importJscop(scop, text);

  test("a damaged file is refused with its key or its line, or imported", () => {
    const place = /^((arrays|context|statements|name)\S*: |not JSON: .* at line \d+, column \d+$|expected object$)/s;
    expectResultsOrRefusals(mutantsOf([exported], 1500), read, JscopError, place);
  });
});
