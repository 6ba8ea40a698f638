/** Reads the PTX that LLVM writes for kernels without calls. */

/** PTX that the stand-in does not run. */
export class Rejection extends Error {}

export interface Instruction {
  readonly kind: "instruction";
  /** `ld.global.f32` has the opcode `ld` and the modifiers `global` and `f32`. */
  readonly opcode: string;
  readonly modifiers: readonly string[];
  readonly operands: readonly string[];
  /** `%p1` or `!%p1`. */
  readonly guard: string | undefined;
}

export interface Variable {
  readonly kind: "variable";
  readonly space: "shared" | "local";
  readonly name: string;
  readonly bytes: number;
}

type Content =
  | Instruction
  | Variable
  | { readonly kind: "label"; readonly name: string }
  | { readonly kind: "targets"; readonly labels: readonly string[] }
  | { readonly kind: "registers"; readonly type: string; readonly names: readonly string[] };

export type Statement = Content & { readonly line: number; readonly text: string };

export interface Kernel {
  readonly name: string;
  readonly parameters: readonly { readonly name: string; readonly bytes: number }[];
  /** The numbers after `.maxntid` and `.reqntid`, if any. */
  readonly largestBlock: readonly number[];
  readonly requiredBlock: readonly number[];
  /** It starts with those of the module's variables that the kernel names. */
  readonly body: readonly Statement[];
}

export function bitsOf(type: string): number {
  return type === "pred" ? 1 : Number(type.slice(1));
}

/** Splits at the commas outside braces. */
export function itemsOf(list: string): string[] {
  return (list.match(/\{[^}]*\}|[^,\s][^,]*/g) ?? []).map((item) => item.trim());
}

export function rejectionAt({ line, text }: { line: number; text: string }, reason: string): Rejection {
  return new Rejection(`line ${line} of the PTX, '${text.replace(/\s+/g, " ")}': ${reason}`);
}

function contentOf(text: string): Content | undefined {
  const variable = /^(?:\.visible |\.weak )?\.(shared|local) (?:\.align \d+ )?\.(\w+) ([\w$]+)(?:\[(\d+)\])?$/.exec(
    text,
  );
  if (variable) {
    const [, space, type, name, count = "1"] = variable;
    const bytes = (Number(count) * bitsOf(type)) / 8;
    return { kind: "variable", space: space === "shared" ? "shared" : "local", name, bytes };
  }
  const registers = /^\.reg \.(pred|[bsuf](?:16|32|64)) (.*)$/.exec(text);
  if (registers) {
    const names = itemsOf(registers[2]).flatMap((item) => {
      const [stem, count] = item.split(/[<>]/);
      return count ? Array.from({ length: Number(count) }, (_, index) => stem + index) : [stem];
    });
    return { kind: "registers", type: registers[1], names };
  }
  const targets = /^\.branchtargets (.*)$/.exec(text);
  if (targets) return { kind: "targets", labels: itemsOf(targets[1]) };
  const instruction = /^(?:@(\S+) )?([a-z][\w.:]*)(.*)$/.exec(text);
  if (!instruction) return undefined;
  const [opcode, ...modifiers] = instruction[2].split(".");
  return { kind: "instruction", opcode, modifiers, operands: itemsOf(instruction[3]), guard: instruction[1] };
}

function headOf(parameters: string, directives: string): Omit<Kernel, "name" | "body"> {
  const sizes = (name: string): number[] =>
    itemsOf(new RegExp(`\\.${name} ([\\d, ]+)`).exec(directives)?.[1] ?? "").map(Number);
  return {
    parameters: itemsOf(parameters).map((text) => {
      const match = /^\.param \.([bsuf]\d+) (?:.* )?([\w$]+)$/.exec(text);
      if (!match) throw new Rejection(`the parameter '${text}' is not a scalar`);
      return { name: match[2], bytes: bitsOf(match[1]) / 8 };
    }),
    largestBlock: sizes("maxntid"),
    requiredBlock: sizes("reqntid"),
  };
}

/** A header line, a kernel's head, a brace, a label or a statement, each with the space after it. */
const piece = /(\.(?:version|target|address_size)\b.*|[.\w ]*\.entry[^{]*\{|[{}]|[\w$]+:|[^;]*;|\S[\s\S]*)\s*/gy;

export function parsePtx(ptx: string): Kernel[] {
  const source = `;${ptx.replace(/\/\/.*/g, "")}`;
  if (!/^;\s*\.version\s/.test(source)) throw new Rejection("the module is not PTX text: it must start with .version");
  const kernels: Kernel[] = [];
  const moduleVariables: (Variable & Statement)[] = [];
  let body: Statement[] = [];
  let depth = 0;
  let nextLine = 1;
  for (const [whole, raw] of source.matchAll(piece)) {
    const place = { line: nextLine, text: raw.replace(/\s+/g, " ").replace(/ ?;$/, "") };
    const { text } = place;
    nextLine += whole.split("\n").length - 1;
    const head = /\.entry ([\w$]+) ?\((.*)\)(.*)\{$/.exec(text);
    if (head) {
      body = [];
      kernels.push({ name: head[1], ...headOf(head[2], head[3]), body });
      depth = 1;
    } else if (text === "{" || text === "}") {
      depth += text === "{" ? 1 : -1;
    } else if (text.endsWith(":")) {
      body.push({ kind: "label", name: text.slice(0, -1), ...place });
    } else if (!/^(\.version|\.target|\.address_size 64|\.pragma|$)/.test(text)) {
      const content = contentOf(text);
      if (content && depth > 0) body.push({ ...content, ...place });
      else if (content?.kind === "variable") moduleVariables.push({ ...content, ...place });
      else throw rejectionAt(place, "unknown directive");
    }
  }
  if (depth !== 0) throw new Rejection("the PTX ends inside a kernel");
  return kernels.map((kernel) => {
    const words = new Set(kernel.body.flatMap(({ text }) => text.split(/[^\w$]+/)));
    return { ...kernel, body: [...moduleVariables.filter(({ name }) => words.has(name)), ...kernel.body] };
  });
}
