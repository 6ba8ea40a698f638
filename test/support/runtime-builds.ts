/** Builds of the programs in `programs/runtime`, whose nests are compiled with Hedron and whose callers without. */
import { join } from "node:path";
import { parseTrace } from "@hedron/cli";
import { expect } from "vitest";
import { clangPath, Folder, succeeded, toolchain } from "../../packages/registration/test/hosts.ts";
import { testProgram } from "./paths.ts";

export interface CrossTarget {
  readonly name: string;
  readonly flags: readonly string[];
  readonly emulator: string;
}

/** Each processor whose system calls and floating-point registers the runtime knows. */
export const crossTargets: readonly CrossTarget[] = [
  ["x86_64", "x86_64"],
  ["aarch64", "aarch64"],
  ["riscv64", "riscv64", "-mno-relax"],
  ["powerpc64le", "ppc64le"],
  ["s390x", "s390x"],
  ["loongarch64", "loongarch64", "-mno-lsx"],
].map(([name, emulated, ...flags]) => ({
  name,
  flags: [`--target=${name}-linux-gnu`, ...flags],
  emulator: `qemu-${emulated}`,
}));

export function source(name: string): string {
  return testProgram(`runtime/${name}`);
}

export class RuntimeBuild extends Folder {
  /** For the program. Idle threads sleep, since there may be fewer cores than threads. */
  readonly variables: Record<string, string> = { OMP_NUM_THREADS: "3", OMP_WAIT_POLICY: "passive" };

  /** Gives the remarks. The counts of a trace must not depend on a clock. */
  optimize(args: readonly string[], options: readonly string[] = []): string {
    const { stderr } = succeeded(
      this.clang(["-Rpass=polly", ...args], { options: ["-hedron-measure=false", ...options] }),
    );
    expect(stderr).toContain("[-Rpass=polly]");
    return stderr;
  }

  link(...args: readonly string[]): void {
    succeeded(this.run(clangPath, ["-O1", "-w", ...args, "-o", "program"]));
  }

  linkWithoutLibrary(...args: readonly string[]): void {
    this.link("-ffreestanding", "-nostdlib", "-static", "-fuse-ld=lld", ...args);
  }

  /** Asserts that only new code ran, and that no sanitizer spoke. Gives the output. */
  runTraced(...args: readonly string[]): string {
    const { stdout, stderr } = succeeded(this.run("./program", args, { env: this.variables }));
    const trace = parseTrace(stderr);
    expect(trace.some((count) => count.new > 0)).toBe(true);
    expect(trace.filter(({ fallback }) => fallback > 0)).toEqual([]);
    expect(stderr).not.toContain("Sanitizer");
    return stdout;
  }

  /** The output of one of LLVM's tools. */
  tool(name: string, ...args: readonly string[]): string {
    return succeeded(this.run(join(toolchain.prefix, "bin", name), args)).stdout;
  }

  undefinedIn(object: string): string[] {
    return this.tool("llvm-nm", "--undefined-only", "--just-symbol-name", object).split("\n").filter(Boolean);
  }
}
