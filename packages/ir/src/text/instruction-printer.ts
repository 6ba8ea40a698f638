import type { Call, Instruction, Invoke } from "../core/graph.ts";
import { callArguments, calleeOf, isCast } from "../core/instructions.ts";
import { quote } from "../core/names.ts";
import { type OperandPrinter, printFlags, words } from "./operand-printer.ts";

export function instructionText(printer: OperandPrinter, instruction: Instruction): string {
  const result = instruction.type.kind === "void" ? "" : `${printer.local(instruction)} = `;
  const text = result + operationText(printer, instruction);
  return instruction.metadata.size === 0 ? text : [text, ...printer.attachments(instruction.metadata)].join(", ");
}

function alignmentText(alignment: number | undefined): string {
  return alignment === undefined ? "" : `, align ${alignment}`;
}

function operationText(printer: OperandPrinter, instruction: Instruction): string {
  const { operands, blocks, type } = instruction;
  const head =
    instruction.flags.size === 0 ? instruction.opcode : words(instruction.opcode, printFlags(instruction.flags));
  const pair = (): string => `${printer.typed(operands[0])}, ${printer.value(operands[1])}`;
  const all = (): string => printer.typedList(operands);
  switch (instruction.opcode) {
    case "icmp":
    case "fcmp":
      return `${head} ${instruction.predicate} ${pair()}`;
    case "phi": {
      const incoming = operands.map((value, k) => `[ ${printer.value(value)}, ${printer.local(blocks[k])} ]`);
      return words(head, type.text, incoming.join(", "));
    }
    case "load":
    case "store": {
      const { opcode, atomic, volatile, alignment } = instruction;
      const loaded = opcode === "load" && `${type.text},`;
      return words(head, atomic && "atomic", volatile && "volatile", loaded, all(), atomic) + alignmentText(alignment);
    }
    case "alloca": {
      const count = operands.length > 0 ? `, ${all()}` : "";
      const addressSpace = type.kind === "pointer" && type.addressSpace > 0 ? `, addrspace(${type.addressSpace})` : "";
      return `${head} ${instruction.allocatedType.text}${count}${alignmentText(instruction.alignment)}${addressSpace}`;
    }
    case "getelementptr":
      return `${head} ${instruction.sourceType.text}, ${all()}`;
    case "call":
    case "invoke":
      return callText(printer, instruction, head);
    case "extractvalue":
    case "insertvalue":
      return `${head} ${all()}, ${instruction.indices.join(", ")}`;
    case "br":
      return `br ${operands.length > 0 ? `${all()}, ` : ""}${blocks.map((block) => printer.label(block)).join(", ")}`;
    case "switch": {
      const [selector, ...cases] = operands.map((value, k) => `${printer.typed(value)}, ${printer.label(blocks[k])}`);
      return `switch ${selector} [\n${cases.map((line) => `    ${line}\n`).join("")}  ]`;
    }
    case "ret":
      return `ret ${all() || "void"}`;
    case "fneg":
    case "freeze":
    case "select":
    case "extractelement":
    case "insertelement":
    case "shufflevector":
    case "unreachable":
      return words(head, all());
    case "opaque":
      return instruction.pieces
        .map((piece) => {
          if (typeof piece === "string") return piece;
          return "block" in piece ? printer.local(blocks[piece.block]) : printer.value(operands[piece.operand]);
        })
        .join("");
    default:
      return isCast(instruction) ? `${head} ${all()} to ${type.text}` : `${head} ${pair()}`;
  }
}

function callText(printer: OperandPrinter, call: Call | Invoke, head: string): string {
  const { functionType, argumentAttributes, blocks } = call;
  const list = callArguments(call).map((value, k) =>
    words(value.type.text, argumentAttributes[k], printer.value(value)),
  );
  const remaining = call.operands.slice(list.length);
  const bundles = call.bundles.map(
    ({ tag, operandCount }) => `${quote(tag)}(${printer.typedList(remaining.splice(0, operandCount))})`,
  );
  const text = words(
    call.tail,
    head,
    call.convention,
    call.resultAttributes,
    functionType.variadic ? functionType.text : functionType.result.text,
    `${printer.value(calleeOf(call))}(${list.join(", ")})`,
    printer.group(call.attributes),
    bundles.length > 0 && `[ ${bundles.join(", ")} ]`,
  );
  if (call.opcode === "call") return text;
  return `${text}\n          to ${printer.label(blocks[0])} unwind ${printer.label(blocks[1])}`;
}
