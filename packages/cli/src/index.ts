export { splitWords } from "./driver/response-files.ts";
export { withScratchFolder, writeResult } from "./files.ts";
export { commandPath } from "./layout.ts";
export { escaped } from "./markup.ts";
export { type Build, BuildFailure, buildProgram, type Optimizer } from "./measure/builds.ts";
export { describeMachine } from "./measure/machine.ts";
export {
  type DeviceTrace,
  parseDeviceTrace,
  parseRemarks,
  parseTrace,
  type Remark,
  type TraceCount,
} from "./measure/reports.ts";
export { type Run, runOnce } from "./measure/run.ts";
export { type Contestant, runInTurns, type Timing } from "./measure/turns.ts";
export { type Captured, type CaptureOptions, capture, describeEnding } from "./processes.ts";
export { withProgress } from "./progress.ts";
export { pluginPath } from "./toolchain/bridge.ts";
export { systemCacheSizes } from "./toolchain/cache-sizes.ts";
export { findToolchain, requireTool, type Toolchain } from "./toolchain/discovery.ts";
export { runtimeTools } from "./toolchain/runtime.ts";
export { runMain, UserError } from "./user-error.ts";
export { wholeNumberFrom } from "./whole-number.ts";
