/** What the source says at the places that instructions come from. Where it cannot be read, it says nothing. */
import { readFileSync } from "node:fs";
import type { Instruction } from "@hedron/ir";
import type { Scop } from "@hedron/scop";
import type { FunctionContext } from "../regions/context.ts";

/** `a`, `a.b` or `a->b`, at the end of a text. */
const path = /(?:[A-Za-z_]\w*(?:\.|->))*[A-Za-z_]\w*$/;

export class SourceText {
  private readonly files = new Map<string, readonly string[]>();
  /** The identifiers from the head of the region's first loop to its last statement. */
  readonly words: ReadonlySet<string>;

  constructor(
    { site, statements }: Scop,
    private readonly context: FunctionContext,
  ) {
    const head = site?.nests[0] && context.locate(site.nests[0].parent);
    const places = statements.map(({ origin }) => origin && context.locate(origin));
    const last = Math.max(0, ...places.map((place) => (place && place.file === head?.file ? place.line : 0)));
    const lines = head ? this.linesOf(head.file).slice(head.line - 1, Math.max(head.line, last)) : [];
    this.words = new Set(lines.join("\n").match(/\w+/g));
  }

  /** The variable or member that a load reads or a store writes. clang places them at its name, or at the `=`. */
  accessedBy(instruction: Instruction): string | undefined {
    const { file, line = 0, column = 0 } = this.context.locate(instruction) ?? {};
    if (file === undefined || column === 0) return undefined;
    const text = this.linesOf(file)[line - 1] ?? "";
    const [before, after] = [text.slice(0, column - 1), text.slice(column - 1)];
    const name = /^[A-Za-z_]\w*/.exec(after)?.[0];
    const isAssignment = /^([-+*/%&|^]|<<|>>)?=(?!=)/.test(after);
    const found = path.exec(name ? before + name : isAssignment ? withoutSubscripts(before) : "")?.[0];
    return found?.replace(/^this->/, "");
  }

  private linesOf(file: string): readonly string[] {
    const lines = this.files.get(file) ?? readLines(file);
    this.files.set(file, lines);
    return lines;
  }
}

/** `x = a[i][f(j)] ` is `x = a`. */
function withoutSubscripts(text: string): string {
  let depth = 0;
  let end = text.trimEnd().length;
  for (; end > 0 && (depth > 0 || "])".includes(text[end - 1])); end--)
    depth += Number("])".includes(text[end - 1])) - Number("[(".includes(text[end - 1]));
  return text.slice(0, end);
}

function readLines(file: string): string[] {
  try {
    // Columns count bytes.
    return readFileSync(file, "latin1").split("\n");
  } catch {
    return [];
  }
}
