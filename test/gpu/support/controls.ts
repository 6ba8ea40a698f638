/** Steers and watches the stand-in for CUDA and the shim before OpenCL. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "@hedron/cli";
import type { Variables } from "./libraries.ts";

export interface PlantedFailure {
  readonly name: string;
  /** Counted from 1, which is the default. */
  readonly nth?: number;
  /** By default `CUDA_ERROR_UNKNOWN` or `CL_OUT_OF_RESOURCES`. */
  readonly status?: number;
}

export interface Controls {
  /** Such a call does nothing, except that a copy to the host leaves garbage. */
  readonly fail?: readonly PlantedFailure[];
  /** The most bytes that may be allocated at once; by default 4 GiB. */
  readonly memory?: number;
  /** A file to which the driver appends. */
  readonly log?: string;
  /** An existing folder, which gets each module of PTX or SPIR-V. */
  readonly keep?: string;
}

export interface DriverCall {
  readonly name: string;
  readonly status: number;
  readonly planted: boolean;
  /** Of an allocation, a copy or a module. */
  readonly bytes?: number;
  /** Of a launch. The grid is counted in blocks, also for OpenCL. */
  readonly kernel?: string;
  readonly grid?: readonly [number, number, number];
  readonly block?: readonly [number, number, number];
}

export interface Remains {
  readonly allocations: number;
  readonly bytes: number;
  /** Pushed and not popped. Always 0 for OpenCL. */
  readonly contexts: number;
}

export interface DriverLog {
  readonly calls: readonly DriverCall[];
  /** The misuses that the stand-in saw. Planted failures, full memory and calls after a fork are none. */
  readonly errors: readonly string[];
  /** Missing unless the program loaded the driver and then exited. */
  readonly remains: Remains | undefined;
}

export interface Observed<Result> extends DriverLog {
  readonly result: Result;
  /** The distinct modules that the driver was given. */
  readonly ptx: readonly string[];
  readonly spirv: readonly Buffer[];
}

export function controlVariables({ fail, memory, log, keep }: Controls): Variables {
  const failures = fail?.map(({ name, nth = 1, status }) => [name, nth, ...(status ? [status] : [])].join(":"));
  return {
    ...(failures && { HEDRON_DRIVER_FAIL: failures.join(",") }),
    ...(memory !== undefined && { HEDRON_DRIVER_MEMORY: String(memory) }),
    ...(log && { HEDRON_DRIVER_LOG: log }),
    ...(keep && { HEDRON_DRIVER_KEEP: keep }),
  };
}

export function parseDriverLog(text: string): DriverLog {
  const lines = text.split("\n").filter(Boolean);
  const records = lines.map((line): DriverCall | { error: string } | { remains: Remains } => JSON.parse(line));
  return {
    calls: records.flatMap((record) => ("name" in record ? [record] : [])),
    errors: records.flatMap((record) => ("error" in record ? [record.error] : [])),
    remains: records.flatMap((record) => ("remains" in record ? [record.remains] : [])).at(-1),
  };
}

/** Calls `run` with `environment`, which is the stand-in's or the shim's, and gives what the driver saw meanwhile. */
export function observe<Result>(
  environment: Variables,
  run: (environment: Variables) => Promise<Result>,
): Promise<Observed<Result>> {
  return withScratchFolder(async (folder) => {
    const [log, keep] = [join(folder, "log"), join(folder, "modules")];
    writeFileSync(log, "");
    mkdirSync(keep);
    const result = await run({ ...environment, ...controlVariables({ log, keep }) });
    const kept = (extension: string): Buffer[] =>
      readdirSync(keep).flatMap((name) => (name.endsWith(extension) ? [readFileSync(join(keep, name))] : []));
    return { ...parseDriverLog(readFileSync(log, "utf8")), result, ptx: kept(".ptx").map(String), spirv: kept(".spv") };
  });
}
