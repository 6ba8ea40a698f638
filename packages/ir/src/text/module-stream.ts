/**
 * Reads and writes a module one function at a time. Attribute groups and metadata stand after the functions that use
 * them, so the input is read twice: once without the bodies, and once for them.
 */
import { verify } from "../analysis/verify.ts";
import type { GlobalVariable, IrFunction, Module } from "../core/graph.ts";
import { additionsTo } from "./additions.ts";
import { readBody } from "./body-reader.ts";
import { Lexer } from "./lexer.ts";
import { ModulePrinter } from "./module-printer.ts";
import { readTopLevel } from "./module-reader.ts";
import { ModuleScope, type ParseOptions } from "./module-scope.ts";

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

const oneToALine = "to be streamed, a definition must start a line and end one";

/** A slice of a string keeps the whole of it alive; a copy does not. */
function copyOf(text: string): string {
  return Buffer.from(text).toString();
}

export class ModuleStream {
  /** Its functions have a body only between being yielded by `functions` and being written by `flush`. */
  readonly module: Module;
  private readonly scope: ModuleScope;
  private readonly file: string;
  /** By the line on which the definition starts. */
  private readonly unread: ReadonlyMap<number | undefined, IrFunction>;
  private readonly printer: ModulePrinter;
  private readonly written = new Set<object>();
  private readonly newGlobals: () => GlobalVariable[];
  private readonly newFunctions: () => IrFunction[];
  /** Those whose bodies were read since the last `flush`. */
  private readonly read: IrFunction[] = [];

  /** `readLines` gives the input's lines, without their ends, and is called twice. */
  constructor(
    private readonly readLines: () => Iterable<string>,
    options: ParseOptions = {},
  ) {
    this.file = options.file ?? "<input>";
    this.scope = new ModuleScope(options);
    this.module = this.scope.module;
    this.printer = new ModulePrinter(this.module);
    this.newGlobals = additionsTo(this.module.globals);
    this.newFunctions = additionsTo(this.module.functions);
    const outline: string[] = [];
    const fileLines: number[] = [];
    /** For the place of each body in the outline, the line of its definition. */
    const cutAt = new Map<number, number>();
    let length = 0;
    for (const { text, line, body } of chunksOf(readLines())) {
      this.scope.noteBlockAddresses(text);
      const kept = body === undefined ? text : `${text.slice(0, body)}{}`;
      outline.push(copyOf(kept));
      if (body !== undefined) cutAt.set(length + body, line);
      length += kept.length + 1;
      for (const offset of kept.split("\n").keys()) fileLines.push(line + offset);
    }
    const lexer = new Lexer({ text: outline.join("\n"), file: this.file, fileLine: (line) => fileLines[line - 1] });
    const bodies = readTopLevel(lexer, this.scope);
    const stray = bodies.find(({ offset }) => !cutAt.has(offset));
    if (stray) lexer.fail(oneToALine, stray.offset);
    for (const { fn } of bodies) fn.isStreamed = true;
    this.unread = new Map(bodies.map(({ fn, offset }) => [cutAt.get(offset), fn]));
  }

  /** Reads each body in turn. */
  *functions(): Generator<IrFunction> {
    for (const { text, line, body } of chunksOf(this.readLines())) {
      const fn = this.unread.get(line);
      if (fn === undefined || body === undefined) continue;
      const lexer = new Lexer({ text, file: this.file, fileLine: (offset) => line + offset - 1 });
      lexer.seek(body);
      readBody(lexer, this.scope, fn);
      if (!lexer.at("end")) lexer.fail(oneToALine);
      this.scope.requireAllDefined();
      this.read.push(fn);
      yield fn;
    }
  }

  /** The text of all that is complete and not yet written. The bodies in it are verified, if the input is, and dropped from memory. */
  flush(): string {
    const { printer } = this;
    // Constructors and destructors may still be appended.
    const globals = this.take(this.newGlobals(), (global) => global.linkage !== "appending");
    return (
      printer.header() + printer.globals(globals) + this.definitions([...this.read.splice(0), ...this.newFunctions()])
    );
  }

  /** The rest of the text. */
  end(): string {
    const { module, printer } = this;
    const definitions =
      this.flush() +
      this.definitions(module.functions.values()) +
      printer.globals(this.take(module.globals.values(), () => true));
    const declarations = this.take(module.functions.values(), () => true).map((fn) => printer.function(fn));
    return definitions + declarations.join("") + printer.footer();
  }

  private definitions(functions: Iterable<IrFunction>): string {
    let text = "";
    for (const fn of this.take(functions, ({ blocks }) => blocks.length > 0)) {
      if (this.scope.verifies) verify(fn);
      text += this.printer.function(fn);
      fn.blocks = [];
    }
    return text;
  }

  private take<T extends object>(symbols: Iterable<T>, isReady: (symbol: T) => boolean): T[] {
    const ready = [...new Set(symbols)].filter((symbol) => !this.written.has(symbol) && isReady(symbol));
    for (const symbol of ready) this.written.add(symbol);
    return ready;
  }
}
