/** The plugin reaches the place where loops are optimized, and the trace keeps its lines on the way. */
import { parseTrace, requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { kernelOf, main, product } from "../../packages/registration/test/programs.ts";
import { inFolder } from "../support/commands.ts";
import { inCheckout } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const source = inCheckout("examples/matrix-product.c");
const productRan = expect.objectContaining({ line: 6, new: 1, fallback: 0 });

test.each([[[]], [["-flto=thin"]], [["-flto"]], [["-flto", "-fuse-ld=lld"]]])(
  "compiling and linking apart under %j runs the new code",
  (flags) =>
    inFolder({}, async ({ hedron, run }) => {
      const common = ["cc", "-O3", "-Werror", "-hedron-trace"];
      const quiet = { status: 0, stderr: "" };
      expect(await hedron([...common, ...flags.slice(0, 1), "-c", source, "-o", "a.o"])).toMatchObject(quiet);
      expect(await hedron([...common, ...flags, "a.o"])).toMatchObject(quiet);
      expect(parseTrace((await run("./a.out")).stderr)).toContainEqual(productRan);
    }),
);

test.each([[["-flto=thin"]], [["-flto", "-fuse-ld=lld"]]])(
  "under %j no nest is optimized twice, even when forced",
  (flags) =>
    inFolder({ "k.c": kernelOf(product, "__attribute__((noinline))"), "main.c": main }, async ({ hedron, run }) => {
      const common = ["cc", "-O3", "-hedron-trace", "-polly-process-unprofitable", "-Rpass=polly"];
      const compiled = await hedron([...common, flags[0], "-c", "k.c"]);
      await run(requireTool(toolchain, "clang"), ["-O3", flags[0], "-c", "main.c"]);
      const linked = await hedron([...common, ...flags, "k.o", "main.o"]);
      expect(linked.status).toBe(0);
      const nests = parseTrace((await run("./a.out")).stderr).filter(({ file }) => file === "k.c");
      expect(nests).toEqual([expect.objectContaining({ line: 2, new: 1, fallback: 0 })]);
      expect((compiled.stderr + linked.stdout + linked.stderr).match(/^k\.c:\d+:\d+: /gm)).toHaveLength(1);
    }),
);

test("a ThinLTO link without Node goes on, with one warning that --fatal-warnings does not promote", () =>
  inFolder({ "k.c": kernelOf(product), "main.c": main }, async ({ hedron, run, folder }) => {
    const common = ["cc", "-O3", "-flto=thin", "-Werror", "-hedron-strict=false"];
    await hedron([...common, "-c", "k.c", "main.c"]);
    const env = { HEDRON_NODE: `${folder}/absent` };
    const { status, stderr } = await hedron([...common, "-Wl,--fatal-warnings", "k.o", "main.o"], { env });
    expect(stderr).toMatch(/^hedron: warning: Node cannot be run from .*\n$/);
    expect(status).toBe(0);
    await run(requireTool(toolchain, "clang"), ["-O3", "k.c", "main.c", "-o", "plain"]);
    expect(await run("./a.out")).toEqual(await run("./plain"));
  }));

test("hedron flags --lto serves a stock clang", () =>
  inFolder({}, async ({ hedron, run }) => {
    const env = { HEDRON_OPTIONS: "-hedron-strict -hedron-trace" };
    const flags = (await hedron(["flags", "--lto"], { env })).stdout.trim().split(" ");
    await run(requireTool(toolchain, "clang"), ["-O3", "-flto=thin", ...flags, source], { env });
    expect(parseTrace((await run("./a.out")).stderr)).toContainEqual(productRan);
  }));

test("ThinLTO with a linker that cannot load the plugin gets a warning", () =>
  inFolder({}, async ({ hedron }) => {
    const { stderr } = await hedron(["cc", "-###", "-O3", "-flto=thin", "-fuse-ld=bfd", source]);
    expect(stderr).toContain("hedron: warning: no loop is optimized, since -flto=thin needs the linker lld");
    expect(stderr).not.toContain("--load-pass-plugin");
  }));
