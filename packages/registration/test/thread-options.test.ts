import { commandPath } from "@hedron/cli";
import { expect, test } from "vitest";
import { forced } from "./compiles.ts";
import { Folder, succeeded, toolchain } from "./hosts.ts";

const kernel = `void kernel(long n, double A[restrict][2000]) {
  for (long i = 0; i < n; i++)
    for (long j = 1; j < n; j++) A[i][j] = __builtin_log(A[i][j - 1]);
}`;

const main = `#include <stdio.h>
int omp_get_thread_num(void);
void kernel(long, double (*)[2000]);
static double A[40][2000];
static _Atomic int calls;
/* Shows which thread ran each row. */
double __wrap_log(double x) { calls++; return omp_get_thread_num() + 1; }
int main(void) {
  kernel(23, A);
  for (int i = 0; i < 23; i++) printf("%g", A[i][22]);
  printf(" %d", calls);
}`;

function owners(...flags: string[]) {
  const folder = new Folder({ "k.c": kernel, "main.c": main });
  const options = [
    forced,
    "-polly-parallel",
    "-polly-parallel-force",
    "-polly-num-threads=3",
    "-polly-only-func=kernel",
  ];
  const plain = ["-polly-tiling=false", "-polly-register-tiling=false"];
  const args = [
    commandPath,
    "cc",
    "-O3",
    "-fno-math-errno",
    "k.c",
    "main.c",
    "-Wl,--wrap=log",
    "-o",
    "program",
    ...options,
    ...plain,
    ...flags,
  ];
  expect(succeeded(folder.run(process.execPath, args, { env: { HEDRON_LLVM: `${toolchain.version}` } })).stderr).toBe(
    "",
  );
  const [rows, calls] = succeeded(folder.run("./program", [])).stdout.split(" ");
  expect(Number(calls)).toBe(23 * 22);
  return { rows, symbols: folder.read("program") };
}

test.each([
  ["GNU", "GOMP_parallel", "__kmpc_fork_call"],
  ["LLVM", "__kmpc_fork_call", "GOMP_parallel"],
])("the %s back end starts its team with %s", (backend, used, unused) => {
  const { rows, symbols } = owners(`-polly-omp-backend=${backend}`, "-polly-scheduling=static");
  expect(rows).toBe("11111111222222223333333");
  expect([symbols.includes(used), symbols.includes(unused)]).toEqual([true, false]);
});

test("static chunks go to the threads in turns", () => {
  expect(owners("-polly-scheduling=static", "-polly-scheduling-chunksize=3").rows).toBe("11122233311122233311122");
  expect(owners("-polly-scheduling=static", "-polly-scheduling-chunksize=99").rows).toBe("1".repeat(23));
});

test("a dynamic chunk stays with one thread", () => {
  const { rows } = owners("-polly-scheduling=dynamic", "-polly-scheduling-chunksize=10");
  expect(rows).toMatch(/^([123])\1{9}([123])\2{9}([123])\3{2}$/);
});
