/** Runs commands as a user would, in a folder of their own. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CaptureOptions, capture, commandPath, withScratchFolder } from "@hedron/cli";
import { toolchain } from "./programs.ts";

export interface Finished {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Shell {
  readonly folder: string;
  run(program: string, args?: readonly string[], options?: CaptureOptions): Promise<Finished>;
  hedron(args: readonly string[], options?: CaptureOptions): Promise<Finished>;
}

/** The progress line of a first use, which whichever test comes first will see. */
const bridgeProgress = /^hedron: compiling the bridge.*\n/m;

export function inFolder(files: Readonly<Record<string, string>>, use: (shell: Shell) => Promise<void>): Promise<void> {
  return withScratchFolder((folder) => {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const run: Shell["run"] = async (program, args = [], options = {}) => {
      const env = {
        HEDRON_LLVM: String(toolchain.version),
        HEDRON_OPTIONS: "-hedron-strict",
        NO_COLOR: "1",
        ...options.env,
      };
      const { status, stdout, stderr } = await capture(program, args, { ...options, cwd: folder, env });
      return { status, stdout: stdout.toString(), stderr: stderr.replace(bridgeProgress, "") };
    };
    return use({ folder, run, hedron: (args, options) => run(process.execPath, [commandPath, ...args], options) });
  });
}
