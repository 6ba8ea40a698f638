export { withScratchFolder } from "./files.ts";
export { commandPath } from "./layout.ts";
export { type Captured, capture, describeEnding } from "./processes.ts";
export { pluginPath } from "./toolchain/bridge.ts";
export { findToolchain, requireTool, type Toolchain } from "./toolchain/discovery.ts";
export { runMain, UserError } from "./user-error.ts";
