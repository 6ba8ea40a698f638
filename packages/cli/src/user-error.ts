/** A failure that the user can mend. It is printed as one message, without a stack trace. */
export class UserError extends Error {}

/** Runs a program's main function and turns its result, or a `UserError`, into the exit status. */
export async function runMain(main: () => Promise<number>): Promise<void> {
  try {
    process.exitCode = await main();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    console.error(`hedron: error: ${error.message}`);
    process.exitCode = 1;
  }
}

/** The cause of a failed system call in a few words: "no such file or directory". */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}
