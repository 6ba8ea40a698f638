/**
 * PTX to C. A kernel becomes a function that runs one thread to its next barrier, and resumes there when it is called
 * again; `drivers/device.h` has the interface.
 */
import { computationOf } from "./arithmetic.ts";
import { Operands } from "./operands.ts";
import { bitsOf, type Instruction, itemsOf, type Kernel, parsePtx, Rejection, rejectionAt } from "./parse.ts";

const mostSharedBytes = 48 << 10;

/** The elements of `{a, b}`, or a lone operand. */
function elementsOf(operand: string): string[] {
  return itemsOf(operand.replace(/^\{|\}$/g, ""));
}

class KernelTranslator {
  private readonly operands = new Operands();
  private readonly barriers: number[] = [];
  private readonly branchTables = new Map<string, readonly string[]>();

  constructor(private readonly kernel: Kernel) {}

  /** The definition of the function `run<index>`, and the kernel's entry in the module's table. */
  translate(index: number): { definition: string; entry: string } {
    const body = this.body();
    const { name, largestBlock, requiredBlock } = this.kernel;
    const { shared, local } = this.operands.sizes;
    const sharedBytes = shared.reduce((sum, bytes) => sum + bytes, 0);
    if (sharedBytes > mostSharedBytes) {
      throw new Rejection(`${name} has ${sharedBytes} bytes of shared memory, and the limit is ${mostSharedBytes}`);
    }
    const registers = this.operands.usedRegisters();
    const saved = this.barriers.length > 0 ? registers.filter(({ isCarried }) => isCarried) : [];
    const isSaved = new Set(saved);
    // A saved register lives in the thread's frame throughout, which costs less than to copy all at each barrier.
    const definition = [
      `typedef struct { ${saved.map(({ type, name }) => `${type === "pred" ? "b8" : type} ${name};`).join(" ")} } Saved${index};`,
      ...saved.map(({ name }) => `#define ${name} ((Saved${index} *)saved)->${name}`),
      `static int run${index}(const Thread *restrict thread, void *restrict saved, int from) {`,
      ...registers.filter((each) => !isSaved.has(each)).map(({ type, name }) => `${type} ${name} = (${type})GARBAGE;`),
      `switch (from) { ${this.barriers.map((line) => `case ${line}: goto after${line};`).join(" ")} }`,
      ...body,
      "return 0;\n}",
      ...saved.map(({ name }) => `#undef ${name}`),
    ].join("\n");
    const mostThreads = largestBlock.length > 0 ? largestBlock.join(" * ") : 0;
    const block = requiredBlock.length > 0 ? [...requiredBlock, 1, 1].slice(0, 3) : [0];
    const sizes = [shared, local].map((list) => `(const uint64_t[]){${[...list, 0]}}`);
    return {
      definition,
      entry: `{"${name}", run${index}, sizeof(Saved${index}), ${mostThreads}, {${block}}, ${sizes}}`,
    };
  }

  private body(): string[] {
    const { body } = this.kernel;
    for (const [at, statement] of body.entries()) {
      const label = body[at - 1];
      if (statement.kind === "targets" && label?.kind === "label") this.branchTables.set(label.name, statement.labels);
    }
    return body.flatMap((statement) => {
      switch (statement.kind) {
        case "registers":
          for (const name of statement.names) this.operands.declareRegister(name, statement.type);
          return [];
        case "variable":
          this.operands.declareVariable(statement);
          return [];
        case "targets":
          return [];
        case "label":
          this.operands.startStretch();
          return `${statement.name}:;`;
        default:
          try {
            const guard = statement.guard ? `if (${this.operands.read(statement.guard, "pred")}) ` : "";
            return `${guard}{ ${this.instruction(statement, statement.line)} }`;
          } catch (error) {
            throw error instanceof Rejection ? rejectionAt(statement, error.message) : error;
          }
      }
    });
  }

  private instruction(instruction: Instruction, line: number): string {
    const { opcode, modifiers, operands, guard } = instruction;
    const name = [opcode, ...modifiers].join(".");
    if (/^(ret|exit)$/.test(name)) return "return 0;";
    if (name === "trap") return `thread->trap(${line});`;
    if (/^bra(\.uni)?$/.test(name)) return `goto ${operands[0]};`;
    if (/^brx\.idx(\.uni)?$/.test(name)) {
      const cases = (this.branchTables.get(operands[1]) ?? []).map((label, at) => `case ${at}: goto ${label};`);
      return `switch (${this.operands.read(operands[0], "u32")}) { ${cases.join(" ")} } thread->trap(${line});`;
    }
    if (/^(bar\.sync|barrier\.sync(\.aligned)?)$/.test(name)) {
      if (operands.join() !== "0") throw new Rejection("only barrier 0 of the whole block is known");
      this.barriers.push(line);
      this.operands.startStretch();
      return `return ${line}; after${line}:;`;
    }
    if (opcode === "ld" || opcode === "st") return this.access(instruction, line);
    if (/^mov\.b(32|64)$/.test(name) && operands.some((operand) => operand.startsWith("{"))) {
      return this.packedMove(instruction);
    }
    const { result, sources, expression } = computationOf(opcode, modifiers);
    if (operands.length !== sources.length + 1) throw new Rejection(`${name} takes ${sources.length + 1} operands`);
    const values = sources.map((type, at) => this.operands.read(operands[at + 1], type));
    return this.operands.write(operands[0], result, expression(...values), !guard);
  }

  /** The first element has the lowest bits. */
  private packedMove({ modifiers: [type], operands, guard }: Instruction): string {
    const [targets, sources] = operands.map(elementsOf);
    const [targetBits, sourceBits] = [targets, sources].map(({ length }) => bitsOf(type) / length);
    const parts = sources.map(
      (source, at) => `(u64)${this.operands.read(source, `b${sourceBits}`)} << ${at * sourceBits}`,
    );
    const writes = targets.map((target, at) =>
      this.operands.write(target, `b${targetBits}`, `whole >> ${at * targetBits}`, !guard),
    );
    return `u64 whole = ${parts.join(" | ")}; ${writes.join(" ")}`;
  }

  private access({ opcode, modifiers, operands, guard }: Instruction, line: number): string {
    const form =
      /^(?:volatile\.)?(?:(global|shared|local|param)\.)?(?:nc\.)?(?:v([24])\.)?([bsu](?:8|16)|[bsuf](?:32|64))$/;
    const match = form.exec(modifiers.join("."));
    if (!match) throw new Rejection(`unknown instruction ${[opcode, ...modifiers].join(".")}`);
    const [, space = "generic", count = "1", type] = match;
    const [data, address] = opcode === "ld" ? operands : operands.toReversed();
    const elements = elementsOf(data);
    const place = /^\[([^+\s]+)(?: ?\+ ?(-?\d+))?\]$/.exec(address);
    if (!place || elements.length !== Number(count)) throw new Rejection("malformed operands");
    const [, base, offset = "0"] = place;
    const bytes = (elements.length * bitsOf(type)) / 8;
    const pointer =
      space === "param"
        ? this.parameter(opcode, base, Number(offset), bytes)
        : `reach(thread, ${space.toUpperCase()}, ${this.operands.read(base, "u64")} + ${offset}, ${bytes}, ${line})`;
    const moves = elements.map((element, at) =>
      opcode === "ld"
        ? this.operands.write(element, type, `at[${at}]`, !guard)
        : `at[${at}] = ${this.operands.read(element, type)};`,
    );
    return `${type} *at = (${type} *)(${pointer}); ${moves.join(" ")}`;
  }

  private parameter(opcode: string, name: string, offset: number, bytes: number): string {
    const { parameters } = this.kernel;
    const index = parameters.findIndex((parameter) => parameter.name === name);
    if (opcode !== "ld" || index < 0 || offset < 0 || offset + bytes > parameters[index].bytes) {
      throw new Rejection("this is no load from a parameter of the kernel");
    }
    return `(char *)thread->parameters[${index}] + ${offset}`;
  }
}

/** Throws a `Rejection` for anything whose exact meaning on a card it does not know. */
export function ptxToC(ptx: string): string {
  const kernels = parsePtx(ptx).map((kernel, index) => new KernelTranslator(kernel).translate(index));
  return [
    '#include "instructions.h"',
    ...kernels.map(({ definition }) => definition),
    `const Kernel kernels[] = {${[...kernels.map(({ entry }) => entry), "{0}"].join(",\n")}};\n`,
  ].join("\n");
}
