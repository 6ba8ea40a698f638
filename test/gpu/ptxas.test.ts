import { expect, test } from "vitest";
import { llvmVersion } from "../support/environment.ts";
import { assemble } from "./support/ptxas.ts";
import { kernelIr, ptxOf } from "./support/small-kernels.ts";

test("each kernel's shared memory is reported for each architecture", async () => {
  const others = `@tile = internal addrspace(3) global [100 x i32] undef
    define ptx_kernel void @empty() { ret void }`;
  const body = "%at = getelementptr i32, ptr addrspace(3) @tile, i32 %t\n store volatile i32 1, ptr addrspace(3) %at";
  const resources = await assemble(ptxOf(kernelIr(body, others), llvmVersion));
  expect(
    resources.map((each) => `${each.kernel} ${each.architecture} ${each.sharedBytes} ${each.spillBytes}`).sort(),
  ).toEqual(["empty sm_75 0 0", "empty sm_90 0 0", "kernel sm_75 400 0", "kernel sm_90 400 0"]);
});

test("300 values that are live at once take nearly all registers, and spill", async () => {
  const values = [...Array(300).keys()];
  const loads = values.map((k) => `%x${k} = load volatile i32, ptr %in`);
  const stores = values.map((k) => `store volatile i32 %x${k}, ptr %out`);
  const resources = await assemble(ptxOf(kernelIr([...loads, ...stores].join("\n")), llvmVersion));
  expect(resources).toHaveLength(2);
  for (const { registers, spillBytes, stackBytes } of resources) {
    expect(registers).toBeGreaterThan(200);
    expect(stackBytes).toBeGreaterThanOrEqual(4 * (300 - 255));
    expect(spillBytes).toBeGreaterThanOrEqual(8 * (300 - 255));
  }
});

test("bad PTX fails with the assembler's message", async () => {
  const ptx = ptxOf(kernelIr(""), llvmVersion).replace("ret;", "leave;");
  await expect(assemble(ptx)).rejects.toThrow(/sm_75.*leave/s);
});
