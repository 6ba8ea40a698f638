import { unquote } from "../core/names.ts";

/** Malformed IR. The message starts with `file:line:column: `. */
export class IrSyntaxError extends Error {
  override readonly name = "IrSyntaxError";

  constructor(
    readonly reason: string,
    readonly file: string,
    readonly line: number,
    readonly column: number,
    readonly sourceLine: string,
  ) {
    super(`${file}:${line}:${column}: ${reason}`);
  }
}

/** Text, and where it came from. */
export interface Source {
  readonly text: string;
  readonly file: string;
  /** Turns a line of `text` into a line of the file, if `text` is an excerpt. */
  readonly fileLine?: (line: number) => number;
}

export type TokenKind =
  | "word"
  | "number"
  | "string"
  /** A word, number or string and then a colon. */
  | "label"
  | "local"
  | "global"
  /** `!12` or `!name`. A `!` before a brace or a string is punctuation. */
  | "metadata"
  /** `#12` or `#dbg_value`. */
  | "hash"
  | "punctuation"
  | "end";

const isNameCharacter = Array.from({ length: 128 }, (_, code) => /[-\w$.\\]/.test(String.fromCharCode(code)));
const sigils: Readonly<Record<string, TokenKind>> = { "%": "local", "@": "global", "!": "metadata", "#": "hash" };
/** As in LLVM, a carriage return alone ends a line too. */
const lineEnd = /\r\n?|\n/g;
const closers: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}", "<": ">" };

/** The reader and the printer recurse, so this keeps both within the stack. */
const deepestNesting = 256;

/** A cursor over tokens. Its fields describe the current one. */
export class Lexer {
  kind: TokenKind = "end";
  text = "";
  start = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;
  startsLine = true;
  private end = 0;
  private depth = 0;
  private readonly input: string;

  constructor(readonly source: Source) {
    this.input = source.text;
    this.seek(this.input.startsWith("\uFEFF") ? 1 : 0);
  }

  /** Makes the first token at or after `offset` current. */
  seek(offset: number): void {
    this.end = offset;
    this.next();
  }

  /** Returns the current token's text and moves on. */
  next(): string {
    const { input, text } = this;
    this.previousEnd = this.end;
    this.start = this.skipSpace(this.end);
    this.end = this.start < input.length ? this.scan(this.start) : this.start;
    if (this.start >= input.length) this.kind = "end";
    this.text = input.slice(this.start, this.end);
    return text;
  }

  private skipSpace(from: number): number {
    const { input } = this;
    this.startsLine = false;
    for (let at = from; at < input.length; at++) {
      const character = input[at];
      if (character === "\n" || character === "\r") this.startsLine = true;
      else if (character === ";") at = this.endOfLine(at) - 1;
      else if (character !== " " && character !== "\t") return at;
    }
    this.startsLine = true;
    return input.length;
  }

  private scan(start: number): number {
    const { input } = this;
    const first = input[start];
    const sigil = sigils[first];
    if (sigil) {
      const isQuoted = input[start + 1] === '"' && first !== "!";
      const end = isQuoted ? this.endOfString(start + 1) : this.endOfName(start + 1);
      this.kind = end > start + 1 ? sigil : "punctuation";
      return end;
    }
    let end = first === '"' ? this.endOfString(start) : this.endOfName(start);
    if (end === start) {
      this.kind = "punctuation";
      return start + 1;
    }
    if (input[end] === ":") {
      this.kind = "label";
      return end + 1;
    }
    this.kind = first === '"' ? "string" : first === "-" || (first >= "0" && first <= "9") ? "number" : "word";
    if (this.kind === "number" && input[end] === "+") end = this.endOfName(end + 1);
    return end;
  }

  private endOfName(from: number): number {
    let at = from;
    while (isNameCharacter[this.input.charCodeAt(at)]) at++;
    return at;
  }

  private endOfString(opening: number): number {
    const closing = this.input.indexOf('"', opening + 1);
    return closing < 0 ? this.fail("this string has no closing quote", opening) : closing + 1;
  }

  private endOfLine(from: number): number {
    lineEnd.lastIndex = from;
    return lineEnd.exec(this.input)?.index ?? this.input.length;
  }

  at(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  is(text: string): boolean {
    return this.text === text;
  }

  accept(text: string): boolean {
    if (this.text !== text) return false;
    this.next();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.expected(`'${text}'`);
  }

  take(kind: TokenKind, description: string): string {
    return this.kind === kind ? this.next() : this.expected(description);
  }

  /** The name in a `%name`, `@name` or `name:` token. */
  takeName(kind: "local" | "global" | "label", description: string): string {
    const token = this.take(kind, description);
    const name = kind === "label" ? token.slice(0, -1) : token.slice(1);
    return name[0] === '"' ? unquote(name) : name;
  }

  takeString(): string {
    return unquote(this.take("string", "a string"));
  }

  takeCount(): number {
    return /^\d+$/.test(this.text) ? Number(this.next()) : this.expected("a whole number");
  }

  /** Whether a comma is next, and after it something that matches the sticky `pattern`. */
  atCommaBefore(pattern: RegExp): boolean {
    if (this.text !== ",") return false;
    const { startsLine } = this;
    pattern.lastIndex = this.skipSpace(this.end);
    this.startsLine = startsLine;
    return pattern.test(this.input);
  }

  /** Reads what stands within one more pair of brackets. */
  nested<T>(read: () => T): T {
    if (this.depth === deepestNesting) this.fail(`brackets are nested more than ${deepestNesting} deep`);
    this.depth++;
    try {
      return read();
    } finally {
      this.depth--;
    }
  }

  /** Reads items separated by commas, through `closer`. */
  list<T>(closer: string, readItem: () => T): T[] {
    const items: T[] = [];
    if (this.accept(closer)) return items;
    do items.push(this.nested(readItem));
    while (this.accept(","));
    if (!this.accept(closer)) this.expected(`',' or '${closer}'`);
    return items;
  }

  /** Skips a token, or a whole bracketed group. */
  skipGroup(): void {
    const opening = this.start;
    const closer = this.kind === "punctuation" ? closers[this.text] : undefined;
    this.next();
    if (!closer) return;
    while (!this.accept(closer)) {
      if (this.at("end") || ")]}>".includes(this.text)) this.fail(`this bracket has no matching '${closer}'`, opening);
      this.nested(() => this.skipGroup());
    }
  }

  /** Skips `{ … }` without making tokens of it. */
  skipBraces(): void {
    const significant = /[{}";]/g;
    significant.lastIndex = this.start;
    let depth = 0;
    for (let match = significant.exec(this.input); match; match = significant.exec(this.input)) {
      if (match[0] === '"') significant.lastIndex = this.endOfString(match.index);
      else if (match[0] === ";") significant.lastIndex = this.endOfLine(match.index);
      else depth += match[0] === "{" ? 1 : -1;
      if (depth === 0) {
        this.seek(match.index + 1);
        return;
      }
    }
    this.fail("this function body has no closing '}'");
  }

  skipLine(): void {
    do this.skipGroup();
    while (!this.startsLine);
  }

  /** The text from `start` through the last token consumed. */
  since(start: number): string {
    return this.input.slice(start, Math.max(start, this.previousEnd));
  }

  expected(description: string): never {
    const shown = this.text.length > 40 ? `${this.text.slice(0, 40)}…` : this.text;
    return this.fail(`expected ${description}, found ${this.at("end") ? "the end of the input" : `'${shown}'`}`);
  }

  fail(reason: string, offset = this.start): never {
    const before = this.input.slice(0, offset).split(lineEnd);
    const line = before.length;
    const lineStart = offset - before[line - 1].length;
    const sourceLine = this.input.slice(lineStart, this.endOfLine(offset)).trimEnd();
    const { file, fileLine } = this.source;
    throw new IrSyntaxError(reason, file, fileLine?.(line) ?? line, offset - lineStart + 1, sourceLine);
  }
}
