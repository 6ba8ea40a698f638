import { compile, compilerCommands, printCompileScript } from "./commands/compile.ts";
import { runMain } from "./user-error.ts";

// `--llvm` may also come before the command's name.
const args = process.argv.slice(2);
const leading = args[0] === "--llvm" ? 2 : args[0]?.startsWith("--llvm=") ? 1 : 0;
const [command, ...rest] = args.slice(leading);
const commandArgs = [...args.slice(0, leading), ...rest];

// A build starts a compiler command once for each file, so those load nothing else.
const driver = compilerCommands.get(command);
const launcherDriver = command === "--launcher" ? compilerCommands.get(rest[0]) : undefined;
if (launcherDriver) {
  await runMain(() => printCompileScript(launcherDriver, rest.slice(1)));
} else if (driver && rest.join(" ") !== "--help") {
  await runMain(() => compile(driver, commandArgs));
} else {
  const { runProgram } = await import("./program.js");
  await runProgram(command === undefined ? [] : [command, ...commandArgs]);
}
