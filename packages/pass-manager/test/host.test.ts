import { parseModule, printModule } from "@hedron/ir";
import { describe, expect, test } from "vitest";
import {
  functionLevel,
  loopLevel,
  moduleLevel,
  PassBuilder,
  PassHost,
  Preserved,
  runOpt,
  runOptStreamed,
} from "../src/index.ts";
import { oneFunction, opt, passPlugin, storeLevel, storePlugin, twoFunctions } from "./sample.ts";

function streamed(input: string, options, onText = (_: string) => {}): string {
  let output = "";
  const emit = (text: string) => {
    output += text;
    onText(text);
  };
  runOptStreamed(() => input.split("\n"), emit, options);
  return output;
}

/** Replaces each store by a kernel that declines. */
const guardStores = passPlugin(storeLevel, "guard", (store, context) => {
  const { instructions } = store.parent;
  const start = { kind: "before", instruction: store };
  const end = { kind: "before", instruction: instructions[instructions.indexOf(store) + 1] };
  const kernel = parseModule("define i1 @kernel() { ret i1 false }");
  context.submit({
    kind: "replace-region",
    start,
    end,
    blocks: [],
    kernel,
    entry: "kernel",
    arguments: [],
    liveOuts: [],
  });
  return Preserved.all;
});

describe.each([
  ["in batch", runOpt],
  ["streamed", streamed],
])("%s", (_, run) => {
  test("each pass is initialized once before any runs, and finalized once after all have", () => {
    const events: string[] = [];
    const plugins = [functionLevel, loopLevel, storeLevel].map((level) => {
      const record = (unit) => {
        events.push(level.describe(unit));
        return Preserved.all;
      };
      const hooks = { initialize: () => events.push(`+${level.name}`), finalize: () => events.push(`-${level.name}`) };
      return passPlugin(level, `on-${level.name}`, record, hooks);
    });
    run(twoFunctions, { passes: "on-function,loop(on-loop),store(on-store)", plugins: [storePlugin, ...plugins] });
    const visits = (fn) => [fn, `loop %inner in ${fn}`, `loop %outer in ${fn}`, `${fn}.inner`, `${fn}.latch`];
    expect(events).toEqual([
      "+function",
      "+loop",
      "+store",
      ...visits("f"),
      ...visits("g"),
      "-function",
      "-loop",
      "-store",
    ]);
  });

  test("definitions added at the end are in the output", () => {
    const finalize = (_module, context) =>
      context.submit({ kind: "add-definitions", module: parseModule("@added = global i8 1") });
    const plugins = [passPlugin(functionLevel, "add", () => Preserved.all, { finalize })];
    expect(run(twoFunctions, { passes: "add", plugins }).match(/@added = global i8 1/g)).toHaveLength(1);
  });
});

test("streaming gives the same functions, and writes each before it reads the next", () => {
  const events: string[] = [];
  const look = passPlugin(functionLevel, "look", (fn) => {
    events.push(
      `in memory: ${[...fn.parent.functions.values()].filter(({ blocks }) => blocks.length > 0).map(({ name }) => name)}`,
    );
    return Preserved.all;
  });
  const options = { passes: "look,default<O2>,store(guard)", plugins: [storePlugin, guardStores, look] };
  const text = streamed(twoFunctions, options, (part) =>
    events.push(`written: ${part.match(/(?<=^define.*@)[\w.]+/gm)}`),
  );
  expect(events.slice(0, 4)).toEqual([
    "in memory: f",
    "written: f,kernel,kernel.1",
    "in memory: g",
    "written: g,kernel.2,kernel.3",
  ]);
  const functions = (ir: string) => ir.match(/^define[\s\S]*?^}/gm).sort();
  expect(functions(runOpt(text))).toEqual(functions(runOpt(twoFunctions, options)));
});

describe("edits", () => {
  const plugins = [guardStores];

  test("take effect together when the adaptor returns, and its analyses are computed again", () => {
    const { ir, stdout, stderr } = opt("store(guard,show),store(show)", {
      plugins,
      verifyEach: true,
      debugPassManager: true,
    });
    expect(ir.match(/call i1 @kernel/g)).toHaveLength(2);
    expect(stdout).toBe("1 2 1 2 ");
    expect(stderr.match(/Running analysis: find-stores/g)).toHaveLength(2);
  });

  test("are returned, and the function left alone, for another host", () => {
    const module = parseModule(oneFunction);
    const [text, fn] = [printModule(module), module.functions.get("f")];
    const builder = new PassBuilder().use(storePlugin, guardStores);
    let log = "";
    const write = (line: string) => {
      log += line;
    };
    const host = new PassHost({ collectEdits: true, debugPassManager: true, write });
    const run = (passes: string) => host.runOnFunction(builder.parseFunctionPipeline(passes), fn);
    expect(run("guard").map(({ start }) => start.instruction.parent.name)).toEqual(["inner", "latch"]);
    expect(printModule(module)).toBe(text);
    expect(run("show")).toEqual([]);
    expect(log.match(/Running analysis: find-stores/g)).toHaveLength(1);
    host.release(fn);
    run("show");
    expect(log.match(/Running analysis: find-stores/g)).toHaveLength(2);
  });

  test("to a function are refused from a module pass", () => {
    const stray = passPlugin(moduleLevel, "stray", (_, context) => context.submit({ kind: "split-block" }));
    expect(() => opt("stray", { plugins: [stray] })).toThrow("a 'split-block' edit needs a current function");
  });
});

test("an optnone function sees only the required passes", () => {
  const input = oneFunction.replace(") {", ") noinline optnone {");
  const { stdout, stderr } = opt("store(show),print<loops>", { debugPassManager: true }, input);
  expect(stdout).toBe("");
  expect(stderr).toContain("Skipping pass: show on f.inner");
  expect(stderr).toContain("loop at depth 2: %inner");
});

test.each([
  ["print<loops>", "Loops of 'f':\n  loop at depth 1: %outer, %inner, %latch\n  loop at depth 2: %inner\n"],
  ["print<regions>", "Regions of 'f':\n  %outer => %exit\n  %inner => %latch\n"],
  ["print<domtree>", "  %inner -> %latch\n"],
  ["print", "define void @f("],
  ["print-module", "define void @f("],
])("%s", (pass, text) => {
  expect(opt(pass).stderr).toContain(text);
});

test("default<O3> turns a front end's loop into a canonical one", () => {
  const raw = `define void @f(ptr %a, i32 %n) {
    entry:
      %i = alloca i32
      store i32 0, ptr %i
      br label %test
    test:
      %now = load i32, ptr %i
      %more = icmp slt i32 %now, %n
      br i1 %more, label %body, label %exit
    body:
      %again = load i32, ptr %i
      %index = sext i32 %again to i64
      %cell = getelementptr i8, ptr %a, i64 %index
      store i8 0, ptr %cell
      br label %step
    step:
      %old = load i32, ptr %i
      %next = add nsw i32 %old, 1
      store i32 %next, ptr %i
      br label %test
    exit:
      ret void
    }`;
  expect(opt("default<O3>", { verifyEach: true }, raw).ir).toContain(`body.top:
  %i = phi i64 [ 0, %body.top.preheader ], [ %next, %body.top ]
  %cell = getelementptr i8, ptr %a, i64 %i
  store i8 0, ptr %cell
  %next = add nsw i64 %i, 1
  %more.1 = icmp slt i64 %next, %0
  br i1 %more.1, label %body.top, label %exit`);
});

describe("instrumentation", () => {
  const breaker = passPlugin(functionLevel, "break", (fn) => {
    fn.blocks[1].instructions.shift();
    return Preserved.none;
  });

  test("verifyEach names the pass that broke the function; without it the output is still refused", () => {
    expect(() => opt("break,dce", { plugins: [breaker], verifyEach: true })).toThrow(
      "pass 'break' failed on f: in function",
    );
    expect(() => opt("break", { plugins: [breaker] })).toThrow(/^in function '@f'.* is not defined/);
  });

  test("a pass that throws is named with its unit", () => {
    const thrower = passPlugin(loopLevel, "throw", () => {
      throw new Error("no luck");
    });
    expect(() => opt("throw", { plugins: [thrower] })).toThrow(/^pass 'throw' failed on loop %inner in f: no luck$/);
  });

  test("printAfter shows the IR after the named passes only", () => {
    const titles = (options) =>
      opt("dce,lcssa,store(guard)", { plugins: [guardStores], ...options }).stderr.match(/(?<=After )\S+/g);
    expect(titles({ printAfter: ["lcssa"] })).toEqual(["lcssa"]);
    expect(titles({ printAfterAll: true })).toEqual(["dce", "lcssa", "guard", "guard", "store"]);
  });

  test("timePasses counts the runs of each pass and analysis", () => {
    const { stderr } = opt("dce,loop(no-op-loop)", { timePasses: true }, twoFunctions);
    for (const row of ["2  dce", "4  no-op-loop", "2  loops (analysis)"]) expect(stderr).toContain(` ${row}\n`);
  });
});

describe("remarks", () => {
  const input = `${oneFunction.replace("label %exit\n", "label %exit, !llvm.loop !0\n")}
    !0 = distinct !{!0, !DILocation(line: 4, column: 3, scope: !1)}
    !1 = distinct !DISubprogram(file: !DIFile(filename: "a.c", directory: ""))`;
  const run = (kind: string, remarks = {}) => {
    const speak = passPlugin(functionLevel, "speak", (fn, context) => {
      context.remark({ kind, pass: "speak", message: "hello", at: fn.blocks[1] });
      return Preserved.all;
    });
    return opt("speak", { plugins: [speak], remarks }, input).stderr;
  };

  test("are printed on request, at their loop", () => {
    expect(run("missed", { missed: /pea/ })).toBe("remark: a.c:4:3: hello\n");
    expect(run("missed", { passed: /pea/, missed: /other/ })).toBe("");
  });

  test("a warning is always printed, and an error fails the run", () => {
    expect(run("warning")).toBe("warning: a.c:4:3: hello\n");
    expect(() => run("error")).toThrow("a.c:4:3: hello");
  });
});
