/** Lends `work` a status line on a terminal's stderr, and clears it afterwards. Elsewhere nothing is shown. */
export async function withProgress<T>(work: (show: (status: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  const show = (status: string): void => {
    if (!stderr.isTTY) return;
    stderr.clearLine(0);
    stderr.write(`${status.slice(0, stderr.columns - 1)}\r`);
  };
  try {
    return await work(show);
  } finally {
    show("");
  }
}
