/** `hedron cc`, `c++` and `fc`: the compiler itself, with the plugin loaded. */
import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { splitArguments, withEnvironmentOptions } from "../driver/arguments.ts";
import { type Driver, hedronInvocation } from "../driver/invocation.ts";
import { expandResponseFiles, responseFileText } from "../driver/response-files.ts";
import { noteShortcut } from "../driver/shortcut.ts";
import { withScratchFolder } from "../files.ts";
import { delegate, type Ending } from "../processes.ts";
import { findToolchain } from "../toolchain/discovery.ts";

export const compilerCommands: ReadonlyMap<string, Driver> = new Map([
  ["cc", "clang"],
  ["c++", "clang++"],
  ["fc", "flang"],
]);

export async function compile(driver: Driver, args: readonly string[]): Promise<number> {
  const expanded = expandResponseFiles(args);
  const { llvm, options, rest } = splitArguments(expanded);
  const allOptions = withEnvironmentOptions(options);
  const invocation = await hedronInvocation(findToolchain(llvm), driver, rest, allOptions);
  noteShortcut(invocation, allOptions);
  const { program, before, after, env } = invocation;
  const run = (middle: readonly string[]): Promise<Ending> => delegate(program, [...before, ...middle, ...after], env);

  if (isSameList(rest, expanded)) return endLike(await run(args));
  if (isSameList(args, expanded)) return endLike(await run(rest));
  // The expanded arguments may be too long for a command line.
  return endLike(
    await withScratchFolder((folder) => {
      const file = join(folder, "arguments.rsp");
      writeFileSync(file, responseFileText(rest));
      return run([`@${file}`]);
    }),
  );
}

function isSameList(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((word, at) => word === b[at]);
}

/** Dies of the compiler's signal. Node ignores a few, such as SIGPIPE; they give the status that a shell would show. */
function endLike({ status, signal }: Ending): number {
  if (signal === null) return status ?? 1;
  process.kill(process.pid, signal);
  return 128 + constants.signals[signal];
}
