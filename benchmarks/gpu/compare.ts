/** `npm run bench -- gpu`: the benchmarks on a device, beside the threaded build for the CPU. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  buildProgram,
  parseDeviceTrace,
  runInTurns,
  type Toolchain,
  withProgress,
  withScratchFolder,
} from "@hedron/cli";
import { z } from "zod";
import type { Benchmark } from "../catalog.ts";
import { describeSetting, percent, print, printHeader, printRow } from "../harness/output.ts";
import { buildPlain, mapOnAllCores, runForReport } from "../harness/programs.ts";
import { best } from "../harness/samples.ts";

export interface DeviceChoices {
  readonly flags: readonly string[];
  readonly rounds: number;
  readonly runtime: string;
}

export async function compareOnDevice(
  toolchain: Toolchain,
  chosen: readonly Benchmark[],
  choices: DeviceChoices,
): Promise<number> {
  const { flags, rounds, runtime } = choices;
  const builds = [
    { name: "plain", optimizer: "plain", options: [] },
    { name: "threaded", optimizer: "hedron", options: ["-hedron-strict", "-polly-parallel"] },
    {
      name: "device",
      optimizer: "hedron",
      options: ["-hedron-strict", "-hedron-trace", "-polly-target=gpu", `-polly-gpu-runtime=${runtime}`],
    },
  ] as const;
  print(`${describeSetting(toolchain, flags)}. Seconds: the best of ${rounds} rounds, and the last round's kernels.`);
  print("Each program makes one call, which also starts the driver.");
  return withScratchFolder(async (folder) => {
    const library = runtime === "libcudart" ? await cublasSeconds(toolchain, folder) : undefined;
    const devices = new Set<string>();
    let status = 0;
    printHeader(["Nest", "Threaded CPU", "Whole call", "Kernels", "MB moved", "cuBLAS", "Bits"]);
    for (const { name, source, flags: own, openBlasFlags } of chosen) {
      const contestants = await mapOnAllCores(builds, async (build) => {
        const request = {
          toolchain,
          sources: [source],
          flags: [...flags, ...own, "-lm"],
          output: join(folder, build.name),
        };
        return { name: build.name, path: (await buildProgram({ ...request, ...build })).path };
      });
      const [, threaded, device] = await withProgress((show) =>
        runInTurns(contestants, rounds, (text) => show(`${name}: ${text}`)),
      );
      const trace = parseDeviceTrace(device.stderr);
      const isRight = [threaded, device].every(({ matches, failure }) => matches && !failure);
      if (!isRight) status = 1;
      if (trace.name) devices.add(trace.name);
      const onDevice = [
        best(device.seconds).toFixed(4),
        trace.kernelSeconds.toFixed(4),
        ((trace.bytesSent + trace.bytesFetched) / 1e6).toFixed(1),
        library && openBlasFlags ? `${library.toFixed(4)} (${percent(library / trace.kernelSeconds)})` : "",
      ];
      const stayed = [`on the CPU: ${Object.keys(trace.stayed)[0] ?? "it has no kernel"}`, "", "", ""];
      printRow([
        name,
        best(threaded.seconds).toFixed(4),
        ...(trace.calls > 0 ? onDevice : stayed),
        isRight ? "same" : "DIFFER",
      ]);
    }
    print();
    print(devices.size > 0 ? `The device is ${[...devices].join(", ")}.` : "No device was used.");
    if (library === undefined) print("cuBLAS did not run: it needs CUDA, a card and the library.");
    return status;
  });
}

async function cublasSeconds(toolchain: Toolchain, folder: string): Promise<number | undefined> {
  const source = fileURLToPath(new URL("cublas.c", import.meta.url));
  const program = await buildPlain(toolchain, [source], ["-O1", "-ldl"], join(folder, "cublas"));
  return (await runForReport("cuBLAS", [program], z.object({ seconds: z.number().optional() }))).seconds;
}
