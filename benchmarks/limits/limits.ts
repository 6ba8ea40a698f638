/** The least time in which one core could do a nest's work, after the roofline model of Williams et al. (2009). */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Toolchain, UserError } from "@hedron/cli";
import { z } from "zod";
import { buildPlain, runForReport } from "../harness/programs.ts";

const count = z.number().nonnegative();

/** What `WORK` in benchmark.h prints. */
const workSchema = z.object({
  type: z.enum(["float", "double", "int"]),
  points: z.number().positive(),
  operations: z.object({ multiplyAdds: count, multiplies: count, adds: count, comparisons: count, divides: count }),
  bytesRead: count,
  bytesWritten: count,
  passes: z.number().positive(),
});

export type Work = z.infer<typeof workSchema>;

const arithmeticSchema = z.object({ pointsPerSecond: z.number() });
const bandwidthSchema = z.object({ read: z.number(), write: z.number() });

/** In bytes a second, for `read` and `write`. */
export type Rates = z.infer<typeof arithmeticSchema> & z.infer<typeof bandwidthSchema>;

export interface Limit {
  readonly kind: "compute" | "read" | "write";
  readonly seconds: number;
  /** Operations or bytes a second. A multiply-add counts as two operations. */
  readonly rate: number;
}

export function workOf(name: string, stderr: string): Work {
  const text = /^work (.*)/m.exec(stderr)?.[1];
  if (!text) throw new UserError(`${name} does not state its work; see WORK in benchmark.h`);
  return workSchema.parse(JSON.parse(text));
}

/** Arithmetic, reading and writing may overlap in full, so the slowest of them sets the limit. */
export function limitOf({ points, operations, bytesRead, bytesWritten, passes }: Work, rates: Rates): Limit {
  const operationsOfPoint = Object.values(operations).reduce((total, each) => total + each, operations.multiplyAdds);
  const limits: Limit[] = [
    { kind: "compute", seconds: points / rates.pointsPerSecond, rate: operationsOfPoint * rates.pointsPerSecond },
    { kind: "read", seconds: (passes * bytesRead) / rates.read, rate: rates.read },
    { kind: "write", seconds: (passes * bytesWritten) / rates.write, rate: rates.write },
  ];
  return limits.reduce((slowest, limit) => (limit.seconds > slowest.seconds ? limit : slowest));
}

/** Gives a function that measures the machine's rates for a nest's work, with the nests' own compiler flags. */
export function rateMeter(
  toolchain: Toolchain,
  flags: readonly string[],
  folder: string,
): (work: Work) => Promise<Rates> {
  const programs = new Map<string, string>();
  const probe = async (source: string, macros: Readonly<Record<string, string | number>>): Promise<string> => {
    const defines = Object.entries(macros).map(([name, value]) => `-D${name}=${value}`);
    const key = [source, ...defines].join(" ");
    const sources = [fileURLToPath(new URL(source, import.meta.url))];
    const output = join(folder, `probe-${programs.size}`);
    const program =
      programs.get(key) ?? (await buildPlain(toolchain, sources, [...flags, "-O3", "-fwrapv", ...defines], output));
    programs.set(key, program);
    return program;
  };
  return async ({ type, operations, bytesRead, bytesWritten }) => {
    const arithmetic = await probe("arithmetic.c", {
      TYPE: type,
      MULTIPLY_ADDS: operations.multiplyAdds,
      MULTIPLIES: operations.multiplies,
      ADDS: operations.adds,
      COMPARISONS: operations.comparisons,
      DIVIDES: operations.divides,
    });
    // The written cells may be among those read, so this is the least that the working set can be.
    const bandwidth = [await probe("bandwidth.c", {}), Math.max(bytesRead, bytesWritten)];
    const { pointsPerSecond } = await runForReport("the arithmetic probe", [arithmetic], arithmeticSchema);
    const { read, write } = await runForReport("the bandwidth probe", bandwidth, bandwidthSchema);
    return { pointsPerSecond, read, write };
  };
}
