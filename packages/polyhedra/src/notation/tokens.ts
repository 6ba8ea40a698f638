/** Text that is not in the notation. `offset` counts from 0; the message gives the line and the column. */
export class NotationError extends Error {
  constructor(
    problem: string,
    text: string,
    readonly offset: number,
  ) {
    const lines = text.slice(0, offset).split("\n");
    super(`${problem} at line ${lines.length}, column ${lines[lines.length - 1].length + 1}`);
    this.name = "NotationError";
  }
}

export interface Token {
  readonly kind: "number" | "name" | "symbol" | "end";
  readonly text: string;
  readonly offset: number;
}

const TOKEN =
  /\s+|#.*|(?<number>\d+)|(?<name>[A-Za-z_$][\w$.]*'*)|(?<symbol>->|<=|>=|==|!=|&&|\|\||\/\/|[-+*/%<>=!()[\]{},:;])/y;

const KEYWORDS = new Set([
  "and",
  "or",
  "not",
  "exists",
  "true",
  "false",
  "mod",
  "floor",
  "ceil",
  "floord",
  "ceild",
  "min",
  "max",
]);

/** Whether the text reads back as one name. */
export function isName(text: string): boolean {
  return /^[A-Za-z_$][\w$.]*'*$/.test(text) && !KEYWORDS.has(text);
}

/** The parsers recurse, so this keeps them within the stack. */
const DEEPEST_NESTING = 200;

/** Each `and` or `+` can multiply the cases of a text, so this keeps a short one from taking for ever. */
const MOST_CASES = 1024;

/** A cursor over the tokens of a text. Keywords count as symbols. */
export class Tokens {
  private readonly tokens: Token[] = [];
  private position = 0;
  private depth = 0;

  constructor(private readonly source: string) {
    for (let offset = 0; offset < source.length; offset = TOKEN.lastIndex) {
      TOKEN.lastIndex = offset;
      const match = TOKEN.exec(source);
      if (match === null) throw new NotationError(`unexpected character "${source[offset]}"`, source, offset);
      const { number, name, symbol } = match.groups ?? {};
      if (number !== undefined) this.tokens.push({ kind: "number", text: number, offset });
      if (name !== undefined) this.tokens.push({ kind: KEYWORDS.has(name) ? "symbol" : "name", text: name, offset });
      if (symbol !== undefined) this.tokens.push({ kind: "symbol", text: symbol, offset });
    }
    this.tokens.push({ kind: "end", text: "", offset: source.length });
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  /** Consumes the next token if it is one of the given symbols. */
  accept(...symbols: readonly string[]): Token | undefined {
    return symbols.includes(this.peek().text) ? this.next() : undefined;
  }

  expect(symbol: string): void {
    if (!this.accept(symbol)) throw this.unexpected(`"${symbol}"`);
  }

  expectName(): string {
    if (this.peek().kind !== "name") throw this.unexpected("a name");
    return this.next().text;
  }

  expectEnd(): void {
    if (this.peek().kind !== "end") throw this.unexpected("the end of the text");
  }

  /** One or more items between commas. */
  list<Item>(readItem: () => Item): Item[] {
    const items = [readItem()];
    while (this.accept(",")) items.push(readItem());
    return items;
  }

  /** Reads a part that may hold others of its kind. */
  nested<Item>(read: () => Item): Item {
    if (++this.depth > DEEPEST_NESTING) throw this.error(`the text is nested more than ${DEEPEST_NESTING} deep`);
    const item = read();
    this.depth--;
    return item;
  }

  /** To be called before each of `count` cases is combined with each of `otherCount`. */
  limitCases(count: number, otherCount: number): void {
    if (Math.min(count, otherCount) > 1 && count * otherCount > MOST_CASES) {
      throw this.error(`the text falls into more than ${MOST_CASES} cases`);
    }
  }

  unexpected(wanted: string): NotationError {
    const { kind, text } = this.peek();
    return this.error(`expected ${wanted} but found ${kind === "end" ? "the end of the text" : `"${text}"`}`);
  }

  error(problem: string, at: Token = this.peek()): NotationError {
    return new NotationError(problem, this.source, at.offset);
  }
}
