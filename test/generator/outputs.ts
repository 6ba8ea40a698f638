/** Compares the lines that generated programs print: `nest7 …: hashes raised invalid inexact`, one for each call. */

/** In the order of their bits in `FUZZ_TRAPS`. */
const trappable = ["invalid", "division", "overflow"];

function parse(line: string): { nest: string; results: string; flags: string[] } {
  const [results, flags = ""] = line.split(" raised");
  return { nest: line.split(" ", 1)[0], results, flags: flags.split(" ").filter(Boolean) };
}

/** The first fault of each nest, other results before new flags. Fewer flags are no fault: LLVM may compute ahead. */
export function differences(expected: string, actual: string): Failure[] {
  const [wanted, found] = [expected.split("\n"), actual.split("\n")];
  const faults = Array.from({ length: Math.max(wanted.length, found.length) }, (_, at): Failure[] => {
    const [plain, own] = [parse(wanted[at] ?? ""), parse(found[at] ?? "")];
    const fault = { nest: plain.nest, detail: `plain:  ${wanted[at]}\nHedron: ${found[at]}` };
    if (own.results !== plain.results) return [{ kind: "mismatch", ...fault }];
    return own.flags.every((flag) => plain.flags.includes(flag)) ? [] : [{ kind: "new flag", ...fault }];
  }).flat();
  const ranked = faults.sort((a, b) => Number(a.kind !== "mismatch") - Number(b.kind !== "mismatch"));
  return ranked.filter(({ nest }, at) => ranked.findIndex((other) => other.nest === nest) === at);
}

/** The output, in which each call has also raised what it does in the `other` one. */
export function withFlagsOf(output: string, other: string): string {
  const others = other.split("\n").map(parse);
  const withMore = (line: string, at: number): string => {
    const more = (others[at]?.flags ?? []).filter((flag) => !parse(line).flags.includes(flag));
    return [line, ...more].join(" ");
  };
  return output.split("\n").map(withMore).join("\n");
}

/** The nest whose call began and never ended. */
export function lastNest(output: string): string | undefined {
  return parse(output.slice(output.lastIndexOf("\n") + 1)).nest || undefined;
}

/** For each call, the traps of the flags that it did not raise; none for the `excused` nests. */
export function safeTraps(output: string, excused: ReadonlySet<string | undefined>): string {
  const calls = output.trimEnd().split("\n").map(parse);
  const digitOf = (flags: readonly string[]): number =>
    trappable.reduce((digit, flag, bit) => digit + (flags.includes(flag) ? 0 : 1 << bit), 0);
  return calls.map(({ nest, flags }) => (excused.has(nest) ? 0 : digitOf(flags))).join("");
}

export interface Failure {
  readonly kind: "failed compile" | "crash" | "mismatch" | "new flag" | "trap" | "sanitizer report";
  readonly detail: string;
  /** Where the output tells. */
  readonly nest?: string;
  /** The value of `FUZZ_TRAPS` in the run that failed. */
  readonly traps?: string;
}
