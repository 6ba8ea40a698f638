/** `hedron cc`, `c++` and `fc`: the compiler itself, with the plugin loaded. */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { bytesOf, textOf } from "../byte-text.ts";
import { splitArguments, withEnvironmentOptions } from "../driver/arguments.ts";
import { onlyPreprocesses } from "../driver/compiler-command.ts";
import { argumentsWith, type Driver, hedronInvocation } from "../driver/invocation.ts";
import { expandResponseFiles, responseFileText } from "../driver/response-files.ts";
import { type NoteRequest, noteShortcut } from "../driver/shortcut.ts";
import { withScratchFolder, writeAtomically } from "../files.ts";
import { delegate, type Ending } from "../processes.ts";
import { shellWords } from "../shell-words.ts";
import { findToolchain } from "../toolchain/discovery.ts";

export const compilerCommands: ReadonlyMap<string, Driver> = new Map([
  ["cc", "clang"],
  ["c++", "clang++"],
  ["fc", "flang"],
]);

/** Answers `launcher/launch.sh`. The arguments come on stdin, each ended by a zero: Node would decode its own. */
export async function printCompileScript(driver: Driver, request: readonly string[]): Promise<number> {
  const [freeDescriptor, path, heading, key, farm] = request;
  const args = textOf(readFileSync(0)).split("\0").slice(0, -1);
  const note = path === "" ? undefined : { path, heading, key };
  process.stdout.write(await compileScript(driver, args, freeDescriptor, note, farm));
  return 0;
}

/** For a command that was started as `node hedron.js`, without the launcher. */
export async function compile(driver: Driver, args: readonly string[]): Promise<number> {
  const script = await compileScript(driver, args, "9");
  const ending = await withScratchFolder((folder) => {
    writeAtomically(`${folder}/compile.sh`, script);
    return delegate("/bin/sh", [`${folder}/compile.sh`], {});
  });
  return endLike(ending);
}

/** Shell commands that end in the `exec` of the compiler. */
async function compileScript(
  driver: Driver,
  args: readonly string[],
  freeDescriptor: string,
  note?: NoteRequest,
  /** The name of the parent process, if that is a part of distcc. */
  farm?: string,
): Promise<Buffer> {
  const expanded = expandResponseFiles(args);
  const { llvm, options, rest } = splitArguments(expanded);
  const farming = farm ? await import("../driver/farm.ts") : undefined;
  const { toolchain, options: allOptions } =
    farming && farm === "distccd"
      ? await farming.carriedIn(rest)
      : { toolchain: findToolchain(llvm), options: withEnvironmentOptions(options) };
  const invocation = await hedronInvocation(toolchain, driver, rest, allOptions);
  if (note) noteShortcut(note, invocation, rest, allOptions);
  const { program, env } = invocation;
  const carried = farming && onlyPreprocesses(rest) ? farming.flagsThatCarry(toolchain, allOptions) : [];
  const words = argumentsWith({ ...invocation, before: [...invocation.before, ...carried] }, rest);
  // What came in response files may be too long for a command line, so it goes on in one.
  const end = randomUUID();
  const command =
    words.join(" ").length < longestCommand || args.every((word, at) => word === expanded[at])
      ? shellWords(program, ...words)
      : `${shellWords(program)} @/dev/fd/${freeDescriptor} ${freeDescriptor}<<'${end}'\n${responseFileText(words)}${end}`;
  return bytesOf(`# hedron script\nexport HEDRON_OPTIONS=${shellWords(env.HEDRON_OPTIONS)}\nexec ${command}\n`);
}

/** In characters. Linux always has room for 128 KiB of arguments and environment. */
const longestCommand = 16_000;

/** Dies of the compiler's signal. Node ignores a few, such as SIGPIPE; they give the status that a shell would show. */
function endLike({ status, signal }: Ending): number {
  if (signal === null) return status ?? 1;
  process.kill(process.pid, signal);
  return 128 + constants.signals[signal];
}
