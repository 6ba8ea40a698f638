/** The same IR, on the CPU and as PTX on the stand-in, for all pairs of awkward values and for random ones. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "@hedron/cli";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sampling } from "../support/environment.ts";
import { clang } from "./support/driver-builds.ts";
import { bytesOf, kernelIr, llvmVersions, ptxOf, runOnStandIn } from "./support/small-kernels.ts";

const widths = [8, 16, 32, 64];
const floats = { float: 32, double: 64 };

/**
 * A case is the type of its operands `$a`, `$b` and `$c`, the type of its result, and instructions with `T` for the
 * former. `$0`, `$1`, … are the earlier instructions' values. No case is undefined for any operands.
 */
function integerCases(bits) {
  const T = `i${bits}`;
  const same = (...steps) => [T, T, ...steps];
  const wide = `i${2 * bits}`;
  const divisions = ["sdiv", "udiv", "srem", "urem"];
  const predicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
  const others = widths.filter((other) => other !== bits);
  return [
    ...["add", "sub", "mul", "and", "or", "xor"].map((op) => same(`${op} T $a, $b`)),
    same("mul T $a, $b", "add T $0, $c"),
    same("xor T $a, -1"),
    same("sub T 0, $a"),
    ...divisions.map((op) =>
      same("add T $b, 1", "icmp ult T $0, 2", "select i1 $1, T 3, T $b", "freeze T $2", `${op} T $a, $3`),
    ),
    ...divisions.flatMap((op) => [7, 8, -3].map((by) => same(`${op} T $a, ${by}`))),
    ...["shl", "lshr", "ashr"].flatMap((op) => [
      same(`and T $b, ${bits - 1}`, `${op} T $a, $0`),
      same(`${op} T $a, 3`),
    ]),
    same("lshr T $a, 2", "and T $0, 15"),
    same("shl T $a, 2", "ashr T $0, 4"),
    ...["smin", "smax", "umin", "umax", "sadd.sat", "usub.sat"].map((op) => same(`call T @llvm.${op}.T(T $a, T $b)`)),
    ...["fshl", "fshr"].flatMap((op) => ["$c", "5"].map((by) => same(`call T @llvm.${op}.T(T $a, T $b, T ${by})`))),
    ...["abs", "ctlz", "cttz"].map((op) => same(`call T @llvm.${op}.T(T $a, i1 false)`)),
    ...["ctpop", "bitreverse", ...(bits > 8 ? ["bswap"] : [])].map((op) => same(`call T @llvm.${op}.T(T $a)`)),
    ...predicates.map((predicate) => [T, "i1", `icmp ${predicate} T $a, $b`]),
    same("icmp slt T $a, $b", "trunc T $c to i1", "xor i1 $0, $1", "select i1 $2, T $a, T $c"),
    same("icmp ult T $a, $b", "sext i1 $0 to T"),
    ...["sext", "zext"].flatMap((op) => {
      const product = [`${op} T $a to ${wide}`, `${op} T $b to ${wide}`, `mul ${wide} $0, $1`];
      const high = same(...product, `lshr ${wide} $2, ${bits}`, `trunc ${wide} $3 to T`);
      return bits < 64 ? [high, [T, wide, ...product]] : [high];
    }),
    ...others.flatMap((to) =>
      (to < bits ? ["trunc"] : ["sext", "zext"]).map((op) => [T, `i${to}`, `${op} T $a to i${to}`]),
    ),
    ...Object.keys(floats).flatMap((to) => ["sitofp", "uitofp"].map((op) => [T, to, `${op} T $a to ${to}`])),
  ];
}

function floatCases(T) {
  const same = (...steps) => [T, T, ...steps];
  const call = (name, ...args) => `call T @llvm.${name}.f${floats[T]}(${args.map((arg) => `T ${arg}`)})`;
  const relations = ["eq", "ne", "lt", "le", "gt", "ge"].flatMap((name) => [`o${name}`, `u${name}`]);
  return [
    ...["fadd", "fsub", "fmul", "fdiv"].flatMap((op) => [same(`${op} T $a, $b`), same(`${op} T 1.0, $b`)]),
    same("fmul T $a, $b", "fadd T $0, $c"),
    same("fneg T $a"),
    same(call("fma", "$a", "$b", "$c")),
    same(call("copysign", "$a", "$b")),
    // Adding 0 removes the sign of a zero, and quiets a NaN; IR leaves both open here.
    ...["minnum", "maxnum"].map((name) => same("fadd T $a, 0.0", "fadd T $b, 0.0", call(name, "$0", "$1"))),
    ...["minimum", "maximum"].map((name) => same(call(name, "$a", "$b"))),
    ...["sqrt", "fabs", "floor", "ceil", "trunc", "rint"].map((name) => same(call(name, "$a"))),
    ...[...relations, "ord", "uno"].map((predicate) => [T, "i1", `fcmp ${predicate} T $a, $b`]),
    same("fcmp olt T $a, $b", "select i1 $0, T $c, T 2.5"),
    same("fcmp olt T $a, $b", "uitofp i1 $0 to T"),
    T === "float" ? [T, "double", "fpext T $a to double"] : [T, "float", "fptrunc T $a to float"],
    ...widths.flatMap((bits) =>
      ["fptosi", "fptoui"].flatMap((op) => {
        const [low, end] =
          op === "fptosi" ? [-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1)] : [0n, 2n ** BigInt(bits)];
        const inRange = [`fcmp oge T $a, ${low}.0`, `fcmp ole T $a, ${end / 2n + end / 4n}.0`, "and i1 $0, $1"];
        return [
          [T, `i${bits}`, ...inRange, "select i1 $2, T $a, T 1.0", `${op} T $3 to i${bits}`],
          [T, `i${bits}`, `call i${bits} @llvm.${op}.sat.i${bits}.f${floats[T]}(T $a)`],
        ];
      }),
    ),
  ];
}

/** `@compute` reads three operands from 8 bytes each, and writes 8 bytes for each case. All NaNs are made alike. */
function computeIr(cases) {
  const lines = cases.flatMap(([type, result, ...steps], k) => {
    const value = `$${steps.length - 1}`;
    const bits = `i${floats[result]}`;
    const widened = floats[result]
      ? [
          `$n = fcmp uno ${result} ${value}, 0.0`,
          `$i = bitcast ${result} ${value} to ${bits}`,
          `$r = select i1 $n, ${bits} -1, ${bits} $i`,
        ]
      : [`$r = freeze ${result} ${value}`];
    const narrow = floats[result] ? bits : result;
    return [
      ...["a", "b", "c"].flatMap((name, at) => [
        `$p${name} = getelementptr i64, ptr %in, i64 ${at}`,
        `$${name} = load T, ptr $p${name}`,
      ]),
      ...steps.map((step, at) => `$${at} = ${step}`),
      ...widened,
      `$w = ${narrow === "i64" ? "bitcast" : "zext"} ${narrow} $r to i64`,
      `$o = getelementptr i64, ptr %out, i64 ${k}`,
      "store i64 $w, ptr $o",
    ].map((line) => line.replace(/\bT\b/g, type).replaceAll("$", `%v${k}.`));
  });
  return `define void @compute(ptr %in, ptr %out) alwaysinline {\n${lines.join("\n")}\nret void\n}`;
}

function awkwardValues(type) {
  if (!floats[type]) {
    const powers = [7n, 8n, 15n, 16n, 24n, 31n, 32n, 53n, 63n].flatMap((n) => [2n ** n - 1n, 2n ** n, 2n ** n + 1n]);
    return [0n, 1n, 2n, 7n, 33n, -1n, -2n, -7n, ...powers];
  }
  const sizes = [
    0,
    5e-324,
    1e-310,
    1e-40,
    0.1,
    0.5,
    1,
    1.5,
    2.5,
    100.7,
    255.9,
    4e4,
    2 ** 31,
    3e9,
    2 ** 63,
    3e38,
    1e308,
    Infinity,
  ];
  return [NaN, ...sizes.flatMap((size) => [size, -size])].map((value) =>
    type === "float"
      ? BigInt(new Uint32Array(Float32Array.of(value).buffer)[0])
      : new BigInt64Array(Float64Array.of(value).buffer)[0],
  );
}

function operandsFor(type) {
  const values = awkwardValues(type);
  const pairs = values.flatMap((a, i) => values.flatMap((b, j) => [a, b, values[(i + 3 * j) % values.length]]));
  const random = fc.sample(fc.noBias(fc.bigInt(0n, 2n ** 64n - 1n)), sampling(1500));
  return BigInt64Array.from([...pairs, ...random]);
}

function onCpu(ir, input, results) {
  const main = `#include <stdio.h>
    void compute(long *, long *);
    int main(void) {
      long in[3], out[${results}];
      while (fread(in, sizeof in, 1, stdin)) compute(in, out), fwrite(out, sizeof out, 1, stdout);
    }`;
  return withScratchFolder(async (cwd) => {
    writeFileSync(join(cwd, "compute.ll"), ir);
    execFileSync(clang, ["-w", "-ffp-contract=off", "compute.ll", "-x", "c", "-", "-lm"], { cwd, input: main });
    return execFileSync("./a.out", { cwd, input: bytesOf(input), maxBuffer: 1 << 28 });
  });
}

const casesByType = [
  ...widths.map((bits) => [`i${bits}`, integerCases(bits)]),
  ...Object.keys(floats).map((type) => [type, floatCases(type)]),
];

describe.each(llvmVersions)("PTX from LLVM %s", (llvm) => {
  test.each(casesByType)("gives the CPU's bits for %s", async (type, cases) => {
    const compute = computeIr(cases);
    const input = operandsFor(type);
    const expected = await onCpu(compute, input, cases.length);
    const body = `
      %from = getelementptr [3 x i64], ptr %in, i32 %b
      %to = getelementptr [${cases.length} x i64], ptr %out, i32 %b
      call void @compute(ptr %from, ptr %to)`;
    const ptx = ptxOf(kernelIr(body, compute.replace("define", "define internal")), llvm);
    const launch = { input, outputBytes: expected.length, grid: [input.length / 3], block: [1], misuse: "round-up" };
    const { result, errors } = await runOnStandIn(ptx, launch);
    expect(errors).toEqual([]);
    expect(result.stdout.length).toBe((input.length / 3) * cases.length * 8);
    const wrong = new Map();
    for (let at = 0; at < expected.length / 8; at++) {
      const [cpu, device] = [expected, result.stdout].map((bytes) => bytes.readBigUInt64LE(8 * at).toString(16));
      if (cpu === device) continue;
      const first = 3 * Math.floor(at / cases.length);
      const operands = [...input.slice(first, first + 3)].map((value) => BigInt.asUintN(64, value).toString(16));
      wrong.set(cases[at % cases.length].slice(2).join("; "), `${operands} give ${device}, not ${cpu}`);
    }
    expect(Object.fromEntries(wrong)).toEqual({});
  });
});
