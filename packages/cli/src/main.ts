import { compile, compilerCommands } from "./commands/compile.ts";
import { runMain } from "./user-error.ts";

// A build starts the compiler commands once for each file, so they load nothing else.
await runMain(async () => {
  const args = process.argv.slice(2);
  const leading = args[0] === "--llvm" ? 2 : Number(args[0]?.startsWith("--llvm=") ?? false);
  const [command, ...rest] = args.slice(leading);
  const commandArgs = [...args.slice(0, leading), ...rest];
  const driver = compilerCommands.get(command);
  if (driver && rest.join(" ") !== "--help") return compile(driver, commandArgs);
  const { runProgram } = await import("./program.ts");
  return runProgram(command === undefined ? [] : [command, ...commandArgs]);
});
