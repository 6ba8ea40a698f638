/** Reads an instruction as text, finding only the values and blocks that it mentions. */

import type { Block, Instruction, OpaquePiece, Value } from "../core/graph.ts";
import { createInstruction } from "../core/instructions.ts";
import { unquote } from "../core/names.ts";
import { unknownType, voidType } from "../core/types.ts";
import type { LocalScope } from "./local-scope.ts";
import { isTypeWord, type OperandReader } from "./operand-reader.ts";

export const opaqueMnemonics: ReadonlySet<string> = new Set([
  ...["landingpad", "resume", "catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret"],
  ...["atomicrmw", "cmpxchg", "fence", "va_arg", "indirectbr", "callbr"],
]);

/** Words that carry an instruction on to a further line. */
const continuations = new Set(["cleanup", "catch", "filter", "to", "unwind"]);
export const attachmentAhead = /![a-zA-Z]/y;

export function readOpaque(reader: OperandReader, locals: LocalScope, block: Block, hasResult: boolean): Instruction {
  const { lexer } = reader;
  const pieces: OpaquePiece[] = [];
  const operands: Value[] = [];
  const blocks: Block[] = [];
  let pieceStart = lexer.start;
  const mnemonic = lexer.next();
  let previous = mnemonic;
  let depth = 0;

  const splice = (read: () => OpaquePiece): void => {
    pieces.push(lexer.source.text.slice(pieceStart, lexer.start).replace(/\r\n?/g, "\n"), read());
    pieceStart = lexer.previousEnd;
  };
  // Types and values share the `%` sigil; a value follows its type.
  const atStructName = (): boolean => {
    const name = lexer.text[1] === '"' ? unquote(lexer.text.slice(1)) : lexer.text.slice(1);
    return reader.scope.module.structs.has(name) && !isTypeWord(previous) && !/^[%)\]}>]/.test(previous);
  };
  const atEnd = (): boolean =>
    lexer.is("}") || lexer.atCommaBefore(attachmentAhead) || (lexer.startsLine && !continuations.has(lexer.text));

  while (!lexer.at("end") && (depth > 0 || !atEnd())) {
    const { text } = lexer;
    if (lexer.at("local") && previous === "label") splice(() => ({ block: blocks.push(locals.useBlock()) - 1 }));
    else if (lexer.at("global") || (lexer.at("local") && !atStructName())) {
      splice(() => ({ operand: operands.push(reader.value(unknownType)) - 1 }));
    } else if (lexer.at("hash")) splice(() => reader.attributeGroup().toString());
    else {
      if (lexer.at("punctuation")) depth += "([{<".includes(text) ? 1 : ")]}>".includes(text) ? -1 : 0;
      lexer.next();
    }
    previous = text;
  }
  pieces.push(lexer.since(pieceStart).replace(/\r\n?/g, "\n"));
  const type = hasResult ? unknownType : voidType;
  return Object.assign(createInstruction(block, type, operands, { opcode: "opaque", mnemonic, pieces }), { blocks });
}
