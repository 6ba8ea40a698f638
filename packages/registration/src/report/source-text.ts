/** What the source says at the places that instructions come from. Where it cannot be read, it says nothing. */
import { readFileSync } from "node:fs";
import { type Block, type Instruction, isAccess } from "@hedron/ir";
import type { Scop } from "@hedron/scop";
import type { FunctionContext } from "../regions/context.ts";
import { sourcePath } from "./source-path.ts";

/** `a`, `a.b` or `a->b`, at the end of a text. */
const path = /(?:[A-Za-z_]\w*(?:\.|->))*[A-Za-z_]\w*$/;

export class SourceText {
  private readonly files = new Map<string, readonly string[]>();
  /** The identifiers in the region's nests. Inlining may have brought them together from several functions. */
  readonly words: ReadonlySet<string>;

  constructor(
    { site }: Scop,
    private readonly context: FunctionContext,
  ) {
    const lines = (site?.nests ?? []).flatMap(({ parent }) => this.linesOfNest(parent));
    this.words = new Set(lines.join("\n").match(/\w+/g));
  }

  /** The variable or member that a load reads or a store writes. clang places them at its name, or at the `=`. */
  accessedBy(instruction: Instruction): string | undefined {
    const [before, after] = this.around(instruction);
    const name = /^[A-Za-z_]\w*/.exec(after)?.[0];
    const isAssignment = /^([-+*/%&|^]|<<|>>)?=(?!=)/.test(after);
    const found = path.exec(name ? before + name : isAssignment ? withoutSubscripts(before) : "")?.[0];
    return found?.replace(/^this->/, "");
  }

  /** The variable or member that bounds a loop, as in `i < image->width;`. clang places the comparison at the `<`. */
  boundIn(comparison: Instruction): string | undefined {
    return /^<\s*(?:this->)?((?:[A-Za-z_]\w*(?:\.|->))*[A-Za-z_]\w*)\s*;/.exec(this.around(comparison)[1])?.[1];
  }

  /** The instruction's line, cut at its column. */
  private around(instruction: Instruction): [before: string, after: string] {
    const { file, line = 0, column = 0 } = this.context.locate(instruction) ?? {};
    const text = file === undefined || column === 0 ? "" : (this.linesOf(file)[line - 1] ?? "");
    return [text.slice(0, column - 1), text.slice(column - 1)];
  }

  /** From its head to its last load or store. */
  private linesOfNest(header: Block): readonly string[] {
    const head = this.context.locate(header);
    if (head === undefined) return [];
    const places = (this.context.loops.loopAt(header)?.blocks ?? [])
      .flatMap(({ instructions }) => instructions.filter(isAccess))
      .map((access) => this.context.locate(access));
    const last = Math.max(head.line, ...places.map((place) => (place?.file === head.file ? place.line : 0)));
    return this.linesOf(head.file).slice(head.line - 1, last);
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
    return readFileSync(sourcePath(file, process.cwd()), "latin1").split("\n");
  } catch {
    return [];
  }
}
