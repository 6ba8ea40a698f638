/** The two ways to a device: Hedron's options for each, and the environment in which a program finds it. */
import { cudaEnvironment } from "./cuda.ts";
import { poclEnvironment } from "./pocl.ts";

export const devices = {
  cuda: { options: ["-polly-target=gpu"], environment: cudaEnvironment },
  opencl: { options: ["-polly-target=gpu", "-polly-gpu-runtime=libopencl"], environment: poclEnvironment },
} as const;

export type DeviceName = keyof typeof devices;
