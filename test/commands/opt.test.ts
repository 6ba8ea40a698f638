/** The conventions of `hedron opt`, and its answers to bad input. */
import { readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";

const withDeadCode = `define i32 @f(i32 %x) {
  %dead = mul i32 %x, 3
  %sum = add i32 %x, 1
  ret i32 %sum
}
`;

test.each([[["-passes=dce"]], [["--passes", "dce"]], [["-p", "dce", "-o=-", "-"]], [["-O2"]]])(
  "%j reads standard input and writes standard output, with no LLVM at hand",
  (args) =>
    inFolder({}, async ({ hedron, folder }) => {
      const { status, stdout } = await hedron(["opt", "-S", ...args], { input: withDeadCode, env: { PATH: folder } });
      expect(stdout).toContain("%sum = add i32 %x, 1");
      expect(stdout).not.toContain("%dead");
      expect(status).toBe(0);
    }),
);

test.each(["\r\n", "\r"])(
  "a byte-order mark, lines that end in %j, no final newline and an odd path change nothing",
  (end) => {
    const name = "é 'x' $y.ll";
    return inFolder(
      { [name]: `\uFEFF; A comment.\n${withDeadCode.trim()}`.replaceAll("\n", end) },
      async ({ hedron }) => {
        const clean = await hedron(["opt", "-S"], { input: withDeadCode });
        expect(clean.stdout).toContain("%dead");
        expect(await hedron(["opt", "-S", name])).toEqual(clean);
        expect((await hedron(["opt", "-S", "-stream", name])).stdout.trimEnd()).toBe(clean.stdout.trimEnd());
      },
    );
  },
);

test("bitcode is written without -S, and read", () =>
  inFolder({ "in.ll": withDeadCode }, async ({ hedron, folder }) => {
    await hedron(["opt", "in.ll", "-o", "out.bc"]);
    expect(readFileSync(join(folder, "out.bc"), "latin1")).toMatch(/^BC/);
    expect((await hedron(["opt", "out.bc", "-S"])).stdout).toContain("%dead = mul i32 %x, 3");
    expect((await hedron(["opt", "out.bc", "-S"], { env: { PATH: folder } })).stderr).toContain("out.bc is bitcode");
    expect((await hedron(["opt", "out.bc", "-S", "-stream"])).stderr).toContain("-stream reads no bitcode");
    truncateSync(join(folder, "out.bc"), 100);
    expect((await hedron(["opt", "out.bc", "-S"])).stderr).toContain(
      "out.bc is bitcode, and LLVM could not convert it",
    );
  }));

test("a loop that is not understood passes through unchanged", () => {
  const input = `define void @f(ptr %p, i64 %n) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = atomicrmw add ptr %p, i64 %i seq_cst, align 8
  call void asm sideeffect "nop", ""()
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
`;
  return inFolder({}, async ({ hedron }) => {
    const { status, stdout } = await hedron(["opt", "-S", "-passes=scop(polly-codegen)"], { input });
    expect(stdout.replace(/ *;.*/g, "")).toContain(input);
    expect(status).toBe(0);
  });
});

test("-stream writes the functions that a whole run writes", () => {
  const functions = Array.from({ length: 1500 }, (_, index) => withDeadCode.replace("@f", `@"é${index}"`));
  return inFolder({ "in.ll": `\uFEFF${functions.join("").replaceAll("\n", "\r\n")}` }, async ({ hedron, folder }) => {
    const { stdout } = await hedron(["opt", "-O2", "-S", "in.ll"]);
    expect(stdout.match(/%sum = add/g)).toHaveLength(functions.length);
    expect((await hedron(["opt", "-O2", "-S", "-stream", "in.ll", "-o", "out.ll"])).stderr).toBe("");
    expect(readFileSync(join(folder, "out.ll"), "utf8").trimEnd()).toBe(stdout.trimEnd());
  });
});

test("the target attaches the CPU, its features and its caches", () =>
  inFolder({}, async ({ hedron }) => {
    const args = ["opt", "-S", "-O1", "-mcpu=znver3", "-mattr=+avx2", "-hedron-caches=1K,2K,4K"];
    const { stdout } = await hedron(args, { input: withDeadCode });
    for (const fact of ['cpu"="znver3"', 'features"="+avx2"', 'cache-sizes"="1024,2048,4096"']) {
      expect(stdout).toContain(`"target-${fact}`);
    }
  }));

test.each(["plugin.mjs", "plugin.ts"])("%s, outside the checkout, imports the host's own packages", (name) => {
  const plugin = `import { functionLevel, Preserved } from "@hedron/pass-manager";
    const run = (fn, context) => (context.print("saw " + fn.name, "stderr"), Preserved.all);
    export default { register: (builder) => builder.registerPass(functionLevel, { name: "mine", create: () => ({ name: "mine", run }) }) };`;
  return inFolder({ [name]: plugin }, async ({ hedron }) => {
    const args = ["opt", "-S", `-load-pass-plugin=${name}`, "-passes=mine"];
    expect((await hedron(args, { input: withDeadCode })).stderr).toBe("saw f");
  });
});

const badFiles = {
  "empty.mjs": "export {}",
  "in.ll": withDeadCode,
  "malformed.ll": withDeadCode.replace("add i32 %x, 1", "add i32 %x 1"),
  "refuses.mjs": 'export default { register() { throw new Error("planted"); } };',
  "throws.ts": 'throw new Error("planted");',
  "unverifiable.ll": withDeadCode.replace("mul i32 %x", "mul i32 %sum"),
};

test.each([
  [["malformed.ll"], /malformed\.ll:3:21: .*\n {2}%sum = add i32 %x 1\n {20}\^/],
  [["unverifiable.ll"], /unverifiable\.ll:2:3: '%sum' does not dominate this use\n {2}%dead = .*\n {2}\^/],
  [["-stream", "unverifiable.ll"], /unverifiable\.ll:2:3: '%sum' does not dominate/],
  [["in.ll", "-passes=dce", "-print-after=dcee"], /-print-after: unknown pass 'dcee'; did you mean 'dce'/],
  [["in.ll", "-load-pass-plugin=refuses.mjs"], /the plugin refuses\.mjs failed to register: planted/],
  [["absent.ll"], /cannot read absent\.ll: no such file/],
  [["in.ll", "-passes=scop(polly-codgen)"], /column 6: unknown pass 'polly-codgen'.*polly-codegen/],
  [["in.ll", "-passes=scop(polly-codegen"], /pipeline, column \d+/],
  [["in.ll", "-polly-default-tile-size=big"], /-polly-default-tile-size takes .* not 'big'/],
  [["in.ll", "-pass-remarks=("], /pass-remarks.*regular expression/],
  [["in.ll", "-pases=dce"], /unknown option '--pases=dce'/],
  [["in.ll", "-load-pass-plugin=absent.ts"], /cannot load the plugin absent\.ts: there is no such file/],
  [["in.ll", "-load-pass-plugin=in.ll"], /in\.ll: it is not a JavaScript or TypeScript module/],
  [["in.ll", "-load-pass-plugin=empty.mjs"], /empty\.mjs: its default export has no method 'register'/],
  [["in.ll", "-load-pass-plugin=throws.ts"], /throws\.ts: planted/],
  [["-stream"], /-stream reads its input twice/],
  [["-stream", "absent.ll"], /cannot read absent\.ll: no such file/],
  [["-stream", "malformed.ll"], /malformed\.ll:3:21: /],
  [["-stream", "in.ll", "-passes=print-module"], /print-module/],
  [["-stream", "in.ll", "-o", "absent/out.ll"], /cannot write absent\/out\.ll: no such file/],
  [["in.ll", "-o", "absent/out.ll"], /cannot write absent\/out\.ll: no such file/],
])("%j gets one message and no output file", (args, message) =>
  inFolder(badFiles, async ({ hedron, folder }) => {
    const { status, stdout, stderr } = await hedron(["opt", "-S", "-o", "out.ll", ...args]);
    expect(stderr).toMatch(message);
    expect(stderr.match(/error:/g)).toHaveLength(1);
    expect(stderr).not.toMatch(/^ +at /m);
    expect([status, stdout]).toEqual([1, ""]);
    expect(readdirSync(folder).sort()).toEqual(Object.keys(badFiles));
  }),
);
