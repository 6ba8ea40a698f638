/** Where Hedron's own files are. This module and its bundle both lie one folder below `packages/cli`. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const checkoutRoot: string = fileURLToPath(new URL("../../..", import.meta.url));
export const commandPath: string = join(checkoutRoot, "packages/cli/bin/hedron.js");
export const fingerprintHeader: string = join(checkoutRoot, "packages/cli/launcher/fingerprint.h");
export const cmakeFolder: string = join(checkoutRoot, "packages/cli/cmake");
export const bridgeSourceFolder: string = join(checkoutRoot, "packages/registration/native");
export const runtimeSourceFolder: string = join(checkoutRoot, "packages/codegen/runtime");
export const serverBundle: string = join(checkoutRoot, "packages/registration/dist/server.cjs");
