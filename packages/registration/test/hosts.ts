/** Runs stock clang and opt with the plugin, each test in a folder of its own. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { commandPath, findToolchain, pluginPath, requireTool } from "@hedron/cli";
import { expect, onTestFinished } from "vitest";
import { llvmVersion } from "../../../test/support/environment.ts";

export const toolchain = findToolchain(llvmVersion);
export const bridge = await pluginPath(toolchain);
export const clangPath = requireTool(toolchain, "clang");

export function fixture(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

export interface Settings {
  /** For `HEDRON_OPTIONS`, after `-hedron-strict`. */
  readonly options?: readonly string[];
  readonly env?: Record<string, string>;
}

export class Folder {
  readonly path = mkdtempSync(join(tmpdir(), "hedron-test-"));

  constructor(files: Record<string, string> = {}) {
    onTestFinished(() => rmSync(this.path, { recursive: true, force: true }));
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name: string, text: string): void {
    writeFileSync(join(this.path, name), text, { mode: 0o755 });
  }

  read(name: string): string {
    return readFileSync(join(this.path, name), "utf8");
  }

  environment({ options = [], env }: Settings = {}) {
    // The counts of a trace must depend on no clock.
    const words = [
      "-hedron-strict",
      ...(options.includes("-hedron-trace") ? ["-hedron-measure=false"] : []),
      ...options,
    ];
    return { ...process.env, TMPDIR: this.path, HEDRON_OPTIONS: words.join(" "), ...env };
  }

  run(program: string, args: readonly string[], settings?: Settings) {
    const env = this.environment(settings);
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: this.path,
      env,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    return { status, stdout, stderr };
  }

  clang(args: readonly string[], settings?: Settings) {
    return this.run(clangPath, ["-O3", `-fpass-plugin=${bridge}`, ...args], settings);
  }

  opt(passes: string, args: readonly string[], settings?: Settings) {
    const common = [`-load-pass-plugin=${bridge}`, `-passes=${passes}`, "-verify-each", "-S"];
    return this.run(requireTool(toolchain, "opt"), [...common, ...args], settings);
  }

  hedronOpt(passes: string, args: readonly string[], settings?: Settings) {
    return this.run(
      process.execPath,
      [commandPath, "opt", `-passes=${passes}`, "-verify-each", "-S", ...args],
      settings,
    );
  }

  list(): string[] {
    return readdirSync(this.path).sort();
  }

  /** Builds the files without the plugin and runs the program. */
  execute(...args: readonly string[]) {
    succeeded(this.run(clangPath, ["-O1", "-w", ...args, "-o", "program"]));
    return succeeded(this.run("./program", []));
  }
}

export function succeeded<Result extends { status: number | null; stderr: string }>(result: Result): Result {
  expect(result.status, result.stderr).toBe(0);
  return result;
}
