/** Threads, barriers and memory on the stand-in, and the PTX that it refuses. */
import { describe, expect, test } from "vitest";
import { ptxToC } from "./ptx/translate.ts";
import { bytesOf, kernelIr, llvmVersions, ptxOf, runOnStandIn } from "./support/small-kernels.ts";

const barrier = "call void @llvm.nvvm.barrier0()";
const tile = "@tile = internal addrspace(3) global [32 x i32] undef, align 16";
const input = Int32Array.from({ length: 32 }, (_, at) => at * at);
const launch = { input, outputBytes: input.byteLength, grid: [1], block: [32] };

const load = (index) => `%from = getelementptr i32, ptr %in, i32 ${index}\n %x = load i32, ptr %from`;
const store = (value, index = "%t") => `%to = getelementptr i32, ptr %out, i32 ${index}\n store i32 ${value}, ptr %to`;

/** Three times, each thread adds its neighbour's value to its own, through shared memory. */
function neighbourSums({ afterWrite = barrier, afterRead = barrier, step = 1, mask = 31 } = {}) {
  const body = `${load("%t")}
      %shifted = add i32 %t, ${step}
      %other = and i32 %shifted, ${mask}
      %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %t
      %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
      br label %loop
    loop:
      %round = phi i32 [0, %entry], [%next, %loop]
      %sum = phi i32 [%x, %entry], [%more, %loop]
      store i32 %sum, ptr addrspace(3) %mine
      ${afterWrite}
      %y = load i32, ptr addrspace(3) %theirs
      ${afterRead}
      %more = add i32 %sum, %y
      %next = add i32 %round, 1
      %done = icmp eq i32 %next, 3
      br i1 %done, label %end, label %loop, !llvm.loop !0
    end:
      ${store("%more")}`;
  return kernelIr(body, `${tile}\n!0 = distinct !{!0, !1}\n!1 = !{!"llvm.loop.unroll.disable"}`);
}

describe.each(llvmVersions)("PTX from LLVM %s", (llvm) => {
  const run = (ir, changes = {}) => runOnStandIn(ptxOf(ir, llvm), { ...launch, ...changes });
  async function output(ir, changes = {}) {
    const { result } = await run(ir, changes);
    expect(result).toMatchObject({ status: 0, stderr: "" });
    return [...new Int32Array(Uint8Array.from(result.stdout).buffer)];
  }

  test.each([1, -1])("needs both barriers to read the neighbour at %i", async (step) => {
    const round = (values) => values.map((value, t) => value + values[(t + step) & 31]);
    const expected = round(round(round([...input])));
    expect(await output(neighbourSums({ step }))).toEqual(expected);
    expect(await output(neighbourSums({ step, afterWrite: "" }))).not.toEqual(expected);
    expect(await output(neighbourSums({ step, afterRead: "" }))).not.toEqual(expected);
  });

  test("may not leave some threads out of a barrier", async () => {
    const body = `%few = icmp ult i32 %t, 5\n br i1 %few, label %wait, label %end\n wait:\n ${barrier}\n br label %end\n end:`;
    const { errors, result } = await run(kernelIr(body));
    expect(errors).toEqual([expect.stringMatching(/thread \(4,0,0\): threads disagree .* waits .* has ended/)]);
    expect(result.stderr).toContain("cuCtxSynchronize failed with 719");
  });

  test.each([
    [
      "a read past the end",
      kernelIr(`%i = add i32 %t, 1\n ${load("%i")}\n ${store("%x")}`),
      "offset 128 of allocation 0",
    ],
    ["a write before the start", kernelIr(`%i = add i32 %t, -1\n ${store(1, "%i")}`), "offset -4 of allocation 1"],
    [
      "an overrun of shared memory",
      neighbourSums({ mask: 63 }),
      "offset 128 of shared variable 0, which has 128 bytes",
    ],
    ["a misaligned access", kernelIr("%to = getelementptr i8, ptr %out, i32 2\n store i32 1, ptr %to"), "misaligned"],
  ])("is stopped at %s", async (_, ir, message) => {
    const { errors, result } = await run(ir);
    expect(errors).toEqual([expect.stringContaining(message)]);
    expect(result.stderr).toMatch(/cuCtxSynchronize failed with 7(00|16)/);
  });

  test("finds NaNs in fresh global and shared memory", async () => {
    const read =
      "%at = getelementptr i32, ptr addrspace(3) @tile, i32 %t\n %x = load volatile i32, ptr addrspace(3) %at";
    const { result } = await run(kernelIr(`${read}\n ${store("%x")}`, tile), { block: [16] });
    const { buffer } = Uint8Array.from(result.stdout);
    expect([...new Float32Array(buffer), ...new Float64Array(buffer)]).toEqual(Array(48).fill(NaN));
  });

  test("knows each thread's place in three dimensions", async () => {
    const levels = ["ctaid", "tid"].flatMap((name) => ["z", "y", "x"].map((axis) => `${name}.${axis}`));
    const steps = levels.map(
      (level, d) => `%size${d} = call i32 @llvm.nvvm.read.ptx.sreg.n${level}()
        %place${d} = call i32 @llvm.nvvm.read.ptx.sreg.${level}()
        %scaled${d} = mul i32 ${d === 0 ? 0 : `%i${d - 1}`}, %size${d}
        %i${d} = add i32 %scaled${d}, %place${d}`,
    );
    const shape = { grid: [2, 3, 4], block: [5, 3, 2], outputBytes: 720 * 4 };
    expect(await output(kernelIr(`${steps.join("\n")}\n ${store("%i5", "%i5")}`), shape)).toEqual([
      ...Array(720).keys(),
    ]);
  });

  test("does not run blocks in the order of the loop that they came from", async () => {
    const body = `%here = getelementptr i32, ptr %out, i32 %b\n %x = load i32, ptr %here
      %first = icmp eq i32 %b, 0\n %y = select i1 %first, i32 7, i32 %x\n %next = add i32 %b, 1\n ${store("%y", "%next")}`;
    const values = await output(kernelIr(body), { grid: [31], block: [1] });
    expect(values[1]).toBe(7);
    expect(values[2]).not.toBe(7);
  });

  test("keeps each thread's local array across a barrier, and moves vectors", async () => {
    const body = `%array = alloca [4 x i32], align 16
      %from = getelementptr <4 x i32>, ptr %in, i32 %t
      %four = load <4 x i32>, ptr %from, align 16
      store <4 x i32> %four, ptr %array, align 16
      ${barrier}
      %i = and i32 %t, 3
      %at = getelementptr i32, ptr %array, i32 %i
      store i32 -1, ptr %at
      %changed = load <4 x i32>, ptr %array, align 16
      %to = getelementptr <4 x i32>, ptr %out, i32 %t
      store <4 x i32> %changed, ptr %to, align 16`;
    expect(ptxOf(kernelIr(body), llvm)).toMatch(/ld\.global\.nc\.v[24].*st\.local/s);
    const expected = [...input].map((value, at) => (at % 4 === (at >> 2) % 4 ? -1 : value));
    expect(await output(kernelIr(body), { block: [8] })).toEqual(expected);
  });

  test("packs and unpacks bytes", async () => {
    const body = `%from = getelementptr i32, ptr %in, i32 %t
      %bytes = load <4 x i8>, ptr %from, align 4
      %sums = add <4 x i8> %bytes, <i8 1, i8 2, i8 3, i8 200>
      %halves = bitcast <4 x i8> %sums to <2 x i16>
      %swapped = shufflevector <2 x i16> %halves, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
      %x = bitcast <2 x i16> %swapped to i32
      ${store("%x")}`;
    const bytes = bytesOf(input);
    const expected = Uint8Array.from(bytes, (_, at) => bytes[at ^ 2] + [1, 2, 3, 200][(at ^ 2) % 4]);
    expect(await output(kernelIr(body))).toEqual([...new Int32Array(expected.buffer)]);
  });

  test("branches many ways", async () => {
    const ways = [0, 1, 2, 3, 4, 5, 6, 7];
    const body = `switch i32 %t, label %end [${ways.map((k) => `i32 ${k}, label %way${k}`).join(" ")}]
      ${ways.map((k) => `way${k}:\n %x${k} = ${["mul", "xor", "shl", "or", "add", "lshr", "and", "sub"][k]} i32 %b, ${k}\n ${"store volatile i32 0, ptr %in\n".repeat(k)} br label %end`).join("\n")}
    end:
      %x = phi i32 [-1, %entry], ${ways.map((k) => `[%x${k}, %way${k}]`)}
      ${store("%x")}`;
    expect(await output(kernelIr(body))).toEqual([0, 1, 0, 3, 4, 0, 0, -7, ...Array(24).fill(-1)]);
  });
});

describe("the stand-in refuses", () => {
  const moduleWith = (line) => `.version 7.0\n.visible .entry kernel()\n{\n.reg .f32 %f<2>;\n${line};\nret;\n}`;

  test.each([
    ["add.f32 %f0, %f1, %f1", "without .rn"],
    ["mul.f64 %f0, %f1, %f1", "without .rn"],
    ["add.rn.ftz.f32 %f0, %f1, %f1", ".ftz does not give"],
    ["sqrt.approx.f32 %f0, %f1", ".approx does not give"],
    ["div.full.f32 %f0, %f1, %f1", ".full does not give"],
    ["add.rz.f32 %f0, %f1, %f1", "unknown instruction add.rz.f32"],
    ["atom.global.add.f32 %f0, [%f1], %f1", "unknown instruction atom.global.add.f32"],
    ["mov.b32 %f0, %laneid", "unknown operand %laneid"],
    [".const .b8 table[4]", "unknown directive"],
  ])("%s", (line, reason) => {
    expect(() => ptxToC(moduleWith(line))).toThrow(`line 5 of the PTX, '${line}': ${reason}`);
  });

  test("more than 48 KiB of shared memory", () => {
    expect(ptxToC(moduleWith(".shared .b8 tile[49152]"))).toContain("49152");
    expect(() => ptxToC(moduleWith(".shared .b8 tile[49153]"))).toThrow("the limit is 49152");
  });

  test("a module when it is loaded, and says why", async () => {
    const { errors, result } = await runOnStandIn(moduleWith("sub.f32 %f0, %f1, %f1"), launch);
    expect(errors).toEqual([expect.stringContaining("without .rn")]);
    expect(result.stderr).toMatch(/without \.rn.*cuModuleLoadData failed with 218/s);
  });
});
