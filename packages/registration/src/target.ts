/** The machine that a function is compiled for, from its attributes and what the host knows. */

import type { IrFunction } from "@hedron/ir";
import { cacheSizesAttribute } from "@hedron/pass-manager";
import { cachesOf } from "@hedron/schedule";
import { type Extension, extensions, type Fusion, type Target } from "@hedron/scop";
import type { VectorFacts } from "./host.ts";
import { platformOf } from "./platform.ts";
import { forbidsVectors } from "./regions/demands.ts";

const noVectors: VectorFacts = { vectorBits: 0, vectorRegisters: 0 };

/** For IR that names a CPU and no features, as rustc's does. */
const featuresByCpu: readonly (readonly [RegExp, readonly string[]])[] = [
  [
    /^(znver[4-9]|skylake-avx512|skx|cascadelake|cooperlake|icelake-\w+|tigerlake|rocketlake|\w+rapids(-d)?|x86-64-v4)$/,
    ["avx", "fma", "avx512f"],
  ],
  [/^(znver\d|haswell|core-avx2|broadwell|\w+lake(-s)?|x86-64-v3)$/, ["avx", "fma"]],
  [/^(sandybridge|ivybridge)$/, ["avx"]],
];

/** In bits. ThreadSanitizer passes over wider accesses. */
const widestRaceCheck = 128;

export function targetOf(
  fn: IrFunction,
  facts: { vectors?: VectorFacts; fusion?: Fusion },
  caches?: Target["caches"],
): Target {
  const triple = fn.parent.triple ?? "";
  const architecture = /^(x86_64|i\d86)/.test(triple) ? "x86" : /^(aarch64|arm64)/.test(triple) ? "aarch64" : "other";
  const cpu = fn.attributes.get("target-cpu") ?? "generic";
  const features = featuresOf(fn, cpu);
  const sanitizer = (["memory", "thread"] as const).find((kind) => fn.attributes.has(`sanitize_${kind}`));
  const { vectorBits, vectorRegisters } = forbidsVectors(fn)
    ? noVectors
    : (facts.vectors ?? guessVectors(fn, architecture, cpu, features));
  const fusedMultiplyAdd = architecture === "aarch64" || features.has("fma") || features.has("fma4");
  const isSpelledOut = architecture !== "other" && fn.attributes.has("target-features");
  const listed = isSpelledOut ? usualFusion(fusedMultiplyAdd) : undefined;
  return {
    architecture,
    cpu,
    // LLVM reports no width for a target without vectors, whose scalar registers then serve.
    vectorBits: (sanitizer === "thread" ? Math.min(vectorBits, widestRaceCheck) : vectorBits) || 64,
    vectorRegisters: vectorRegisters || 8,
    maskedMemory: features.has("avx"),
    fusedMultiplyAdd,
    extensions: sanitizer ? [] : extensionsOf(fn, features),
    fusion: fn.attributes.has("target-cpu") ? (facts.fusion ?? listed) : undefined,
    caches: caches ?? attachedCaches(fn) ?? cachesOf(cpu),
    sanitizer,
    ...platformOf(fn),
  };
}

/** For a host that cannot ask the back end. */
export function usualFusion(fusedMultiplyAdd: boolean): Fusion {
  return { types: fusedMultiplyAdd ? ["float", "double"] : [], ignoresFlags: false };
}

function attachedCaches(fn: IrFunction): Target["caches"] | undefined {
  const [first, second, third] = (fn.attributes.get(cacheSizesAttribute) ?? "").split(",").map(Number);
  return first > 0 && second > 0 && third > 0 ? [first, second, third] : undefined;
}

function featuresOf(fn: IrFunction, cpu: string): Set<string> {
  const features = new Set(featuresByCpu.find(([pattern]) => pattern.test(cpu))?.[1]);
  for (const change of (fn.attributes.get("target-features") ?? "").split(",")) {
    if (change.startsWith("+")) features.add(change.slice(1));
    else features.delete(change.slice(1));
  }
  return features;
}

function extensionsOf(fn: IrFunction, features: ReadonlySet<string>): Extension[] {
  const isNarrow = /-evex512|\+avx10\.\d-256/.test(fn.attributes.get("target-features") ?? "");
  return extensions.filter((name) => features.has(name) && !(isNarrow && name.startsWith("avx512")));
}

/** LLVM prefers 256 bits on Intel's CPUs with AVX-512, unless told otherwise. */
function guessVectors(fn: IrFunction, architecture: string, cpu: string, features: ReadonlySet<string>): VectorFacts {
  if (architecture === "aarch64") return { vectorBits: 128, vectorRegisters: 32 };
  const widest = features.has("avx512f") ? 512 : features.has("avx") ? 256 : 128;
  const preferred = Number(fn.attributes.get("prefer-vector-width")) || (cpu.startsWith("znver") ? 512 : 256);
  return { vectorBits: Math.min(widest, preferred), vectorRegisters: widest === 512 ? 32 : 16 };
}
