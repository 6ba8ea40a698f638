/** Where a piece of text starts, counted from 1. */
export interface Place {
  readonly line: number;
  readonly column: number;
}

export class ScopSyntaxError extends Error {
  constructor(
    readonly place: Place,
    problem: string,
  ) {
    super(`${place.line}:${place.column}: ${problem}`);
    this.name = "ScopSyntaxError";
  }
}

export interface Token {
  readonly kind: "name" | "number" | "symbol" | "end";
  readonly text: string;
  readonly place: Place;
}

const tokenPattern =
  /\/\/.*|(?<name>[A-Za-z_]\w*)|(?<number>\d+\.?\d*(?:e[-+]?\d+)?f?)|\+\+|--|&&|\|\||<<|>>|[-+*/&|^<>=!]=|\S/g;

/** A cursor over the tokens of a text. */
export class Tokens {
  private readonly tokens: Token[] = [];
  private next = 0;

  constructor(text: string) {
    const lines = text.split("\n");
    for (const [row, line] of lines.entries()) {
      for (const match of line.matchAll(tokenPattern)) {
        if (match[0].startsWith("//")) continue;
        const kind = match.groups?.name ? "name" : match.groups?.number ? "number" : "symbol";
        this.tokens.push({ kind, text: match[0], place: { line: row + 1, column: match.index + 1 } });
      }
    }
    const place = { line: lines.length, column: lines[lines.length - 1].length + 1 };
    this.tokens.push({ kind: "end", text: "", place });
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.next + ahead, this.tokens.length - 1)];
  }

  take(): Token {
    const token = this.peek();
    this.next++;
    return token;
  }

  accept(text: string): boolean {
    if (this.peek().text !== text) return false;
    this.next++;
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail(`'${text}'`);
  }

  takeName(): string {
    return this.peek().kind === "name" ? this.take().text : this.fail("a name");
  }

  fail(expected: string): never {
    const { kind, text, place } = this.peek();
    throw new ScopSyntaxError(place, `expected ${expected}, but found ${kind === "end" ? "the end" : `'${text}'`}`);
  }
}
