/** Builds through ccache, in a folder whose `PATH` has Hedron's commands. */
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { type Finished, inFolder } from "./commands.ts";
import { inCheckout } from "./paths.ts";

type Settings = Readonly<Record<string, string>>;

export interface CachingShell {
  readonly folder: string;
  /** Runs shell commands, which must succeed. */
  shell(command: string, env?: Settings): Promise<Finished>;
  /** Whether ccache answered the one compile of the command. */
  outcome(command: string, env?: Settings): Promise<"hit" | "miss">;
}

export function withCcache(files: Settings, use: (shell: CachingShell) => Promise<void>): Promise<void> {
  return inFolder(files, async ({ folder, run }) => {
    const PATH = inCheckout("node_modules/.bin") + delimiter + process.env.PATH;
    const shell: CachingShell["shell"] = async (command, env = {}) => {
      const result = await run("sh", ["-ec", command], { env: { PATH, CCACHE_DIR: join(folder, "ccache"), ...env } });
      expect(result.status, result.stdout + result.stderr).toBe(0);
      return result;
    };
    const outcome: CachingShell["outcome"] = async (command, env) => {
      const { stdout } = await shell(`ccache -z; ${command}; ccache --print-stats`, env);
      const count = (name: string): number => Number(new RegExp(`^${name}\\t(\\d+)`, "m").exec(stdout)?.[1]);
      expect(count("direct_cache_hit") + count("preprocessed_cache_hit") + count("cache_miss")).toBe(1);
      return count("cache_miss") === 1 ? "miss" : "hit";
    };
    // ccache keeps no record in its direct mode of a file that has just been written.
    await shell("touch -d yesterday *");
    await use({ folder, shell, outcome });
  });
}
