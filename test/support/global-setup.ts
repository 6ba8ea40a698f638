/** Runs once before all tests: the command and the server that they start are bundles of the current source. */
import { execFileSync } from "node:child_process";
import { inCheckout } from "./paths.ts";

export default function setup(): void {
  execFileSync("npm", ["run", "--silent", "build"], { cwd: inCheckout("."), stdio: "inherit" });
}
