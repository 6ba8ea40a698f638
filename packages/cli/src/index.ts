export { withScratchFolder } from "./files.ts";
export { commandPath } from "./layout.ts";
export { type Build, BuildFailure, buildProgram } from "./measure/builds.ts";
export { parseRemarks, parseTrace, type Remark, type TraceCount } from "./measure/reports.ts";
export { type Captured, type CaptureOptions, capture, describeEnding } from "./processes.ts";
export { pluginPath } from "./toolchain/bridge.ts";
export { findToolchain, requireTool, type Toolchain } from "./toolchain/discovery.ts";
export { runMain, UserError } from "./user-error.ts";
