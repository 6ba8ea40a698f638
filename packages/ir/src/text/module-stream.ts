/**
 * Reads and writes a module one function at a time. Attribute groups and metadata stand after the functions that use
 * them, so the input is read twice: once without the bodies, and once for them.
 */
import type { IrFunction, Module } from "../core/module.ts";
import { readBody } from "./body-reader.ts";
import { Lexer } from "./lexer.ts";
import { ModulePrinter } from "./module-printer.ts";
import { type ParseOptions, readTopLevel } from "./module-reader.ts";
import { ModuleScope } from "./module-scope.ts";

/** One line, or all the lines of a definition. */
interface Chunk {
  readonly text: string;
  readonly line: number;
  /** For a definition, the offset of the brace that opens its body. */
  readonly body?: number;
}

function* chunksOf(lines: Iterable<string>): Generator<Chunk> {
  let number = 0;
  let open: { text: string; line: number; body: number } | undefined;
  let depth = 0;
  for (const line of lines) {
    number++;
    if (!open && /^\s*define\s/.test(line)) open = { text: "", line: number, body: 0 };
    if (!open) {
      yield { text: line, line: number };
      continue;
    }
    const code = line.replace(/"[^"]*"|;.*/g, (hidden) => " ".repeat(hidden.length)).trimEnd();
    for (const brace of code.matchAll(/[{}]/g)) {
      if (brace[0] === "}") depth--;
      else if (depth++ === 0) open.body = open.text.length + brace.index;
    }
    open.text += `${line}\n`;
    if (depth > 0 || !code.endsWith("}")) continue;
    yield open;
    open = undefined;
  }
  if (open) yield { text: open.text, line: open.line };
}

/** A slice of a string keeps the whole of it alive; a copy does not. */
function copyOf(text: string): string {
  return Buffer.from(text).toString();
}

export class ModuleStream {
  /** Its functions have a body only between being yielded by `functions` and being written by `flush`. */
  readonly module: Module;
  private readonly scope: ModuleScope;
  private readonly file: string;
  private readonly unread: IrFunction[];
  private readonly printer: ModulePrinter;
  private readonly written = new Set<object>();

  /** `readLines` gives the input's lines, without their ends, and is called twice. */
  constructor(
    private readonly readLines: () => Iterable<string>,
    options: ParseOptions = {},
  ) {
    this.file = options.file ?? "<input>";
    this.scope = new ModuleScope(options.lenient ?? false);
    this.module = this.scope.module;
    this.printer = new ModulePrinter(this.module);
    const outline: string[] = [];
    const fileLines: number[] = [];
    for (const { text, line, body } of chunksOf(readLines())) {
      this.scope.noteBlockAddresses(text);
      const kept = body === undefined ? text : `${text.slice(0, body)}{}`;
      outline.push(copyOf(kept));
      for (const offset of kept.split("\n").keys()) fileLines.push(line + offset);
    }
    const lexer = new Lexer({ text: outline.join("\n"), file: this.file, fileLine: (line) => fileLines[line - 1] });
    this.unread = readTopLevel(lexer, this.scope).map(({ fn }) => fn);
  }

  /** Reads each body in turn. */
  *functions(): Generator<IrFunction> {
    let count = 0;
    for (const { text, line, body } of chunksOf(this.readLines())) {
      if (body === undefined) continue;
      const fn = this.unread[count++];
      const lexer = new Lexer({ text, file: this.file, fileLine: (offset) => line + offset - 1 });
      lexer.seek(body);
      readBody(lexer, this.scope, fn);
      this.scope.requireAllDefined();
      yield fn;
    }
    if (count < this.unread.length) throw new Error(`${this.file}: to be streamed, each 'define' must start a line`);
  }

  /** The text of all that is complete and not yet written. The bodies in it are dropped from memory. */
  flush(): string {
    const { module, printer } = this;
    // Constructors and destructors may still be appended.
    const globals = this.take(module.globals.values(), (global) => global.linkage !== "appending");
    let text = printer.header() + printer.globals(globals);
    for (const fn of this.take(module.functions.values(), ({ blocks }) => blocks.length > 0)) {
      text += printer.function(fn);
      fn.blocks = [];
    }
    return text;
  }

  /** The rest of the text. */
  end(): string {
    const { module, printer } = this;
    const definitions = this.flush() + printer.globals(this.take(module.globals.values(), () => true));
    const declarations = this.take(module.functions.values(), () => true).map((fn) => printer.function(fn));
    return definitions + declarations.join("") + printer.footer();
  }

  private take<T extends object>(symbols: Iterable<T>, isReady: (symbol: T) => boolean): T[] {
    const ready = [...symbols].filter((symbol) => !this.written.has(symbol) && isReady(symbol));
    for (const symbol of ready) this.written.add(symbol);
    return ready;
  }
}
