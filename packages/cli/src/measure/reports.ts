/** Reads what Hedron says about a program: its remarks at compile time, and `-hedron-trace` at exit. */

export interface Remark {
  readonly kind: "transformed" | "declined";
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

/** How often a transformed nest ran its new code, and how often the original loops. */
export interface TraceCount {
  readonly file: string;
  readonly line: number;
  readonly new: number;
  readonly fallback: number;
}

export const remarkFlags: readonly string[] = ["-Rpass=polly", "-Rpass-missed=polly"];

export function parseRemarks(stderr: string): Remark[] {
  const remark = /^(?:(.*?):(\d+):\d+: )?remark: (.*) \[-Rpass(-missed)?=polly.*\]$/gm;
  return [...stderr.matchAll(remark)].map(([, file = "", line = "0", message, missed]) => ({
    kind: missed ? "declined" : "transformed",
    file,
    line: Number(line),
    message,
  }));
}

export function withoutRemarks(stderr: string): string {
  return stderr.replace(/^.*remark: .*\n(?: .*\n)*/gm, "");
}

export function parseTrace(stderr: string): TraceCount[] {
  return [...stderr.matchAll(/^hedron: (.*):(\d+) new=(\d+) fallback=(\d+)/gm)].map(
    ([, file, line, taken, fallback]) => ({
      file,
      line: Number(line),
      new: Number(taken),
      fallback: Number(fallback),
    }),
  );
}
