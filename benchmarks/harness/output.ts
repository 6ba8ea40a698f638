/** What the commands print: Markdown, a row at a time, so that a long run can be watched or cut short. */
import { constants } from "node:os";
import { describeMachine, type Toolchain } from "@hedron/cli";

class OutputClosed extends Error {}

let isClosed = false;

/** Runs a command, and ends it quietly once nobody reads its output, as after `| head`. */
export async function whileOutputIsRead(command: () => Promise<number>): Promise<number> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    isClosed = true;
  });
  try {
    return await command();
  } catch (error) {
    if (error instanceof OutputClosed) return 128 + constants.signals.SIGPIPE;
    throw error;
  }
}

export function print(line = ""): void {
  // Unwinding, unlike exiting, removes the scratch folders.
  if (isClosed) throw new OutputClosed();
  process.stdout.write(`${line}\n`);
}

export function printHeader(titles: readonly string[]): void {
  print();
  printRow(titles);
  printRow(titles.map(() => "---"));
}

export function printRow(cells: readonly string[]): void {
  print(`| ${cells.join(" | ")} |`);
}

export function describeSetting(toolchain: Toolchain, flags: readonly string[]): string {
  return `LLVM ${toolchain.version}, ${flags.join(" ")}, on ${describeMachine()}`;
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(0)}%`;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}×`;
}
