import { instructionLocation, LoopInfo, type SourceLocation, sourceLocationOf, subprogramOf } from "@hedron/ir";
import type { Remark } from "./pass.ts";

/** Regular expressions over a remark's `pass`, as `opt`'s `-pass-remarks`, `-pass-remarks-missed` and `-pass-remarks-analysis`. */
export type RemarkFilters = Readonly<Partial<Record<"passed" | "missed" | "analysis", RegExp>>>;

function locate({ at }: Remark): SourceLocation | undefined {
  if (!at) return undefined;
  if (at.kind === "function") return sourceLocationOf(subprogramOf(at));
  if (at.kind === "instruction") return instructionLocation(at);
  const first = at.instructions.map(instructionLocation).find((location) => location);
  return new LoopInfo(at.parent).loopAt(at)?.location() ?? first;
}

/** Warnings and errors are always wanted. */
export function isWanted({ kind, pass }: Remark, filters: RemarkFilters): boolean {
  return kind === "warning" || kind === "error" || (filters[kind]?.test(pass) ?? false);
}

/** `remark: file:line:column: message`, as `opt` prints it. A warning or an error may be about no place. */
export function formatRemark(remark: Remark): string {
  const { file, line, column } = locate(remark) ?? { file: "<unknown>", line: 0, column: 0 };
  const severity = remark.kind === "warning" || remark.kind === "error" ? remark.kind : "remark";
  if (severity !== "remark" && !remark.at) return `${severity}: ${remark.message}`;
  return `${severity}: ${file}:${line}:${column}: ${remark.message}`;
}
