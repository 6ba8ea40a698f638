/** Random nests that are rich in what LLVM leaves behind: copies, accumulators, repeated expressions and guards. */
import fc from "fast-check";

export const nestsWithScalars: fc.Arbitrary<string> = fc
  .noShrink(fc.infiniteStream(fc.noBias(fc.nat(9999))))
  .map((stream) => new Writer(() => stream.next().value).program());

const variables = ["i", "j", "k"];

class Writer {
  private readonly expressions: string[][] = [[], [], [], []];
  private readonly cells: string[][] = [[], [], [], []];

  constructor(private readonly draw: () => number) {}

  program(): string {
    return `double s, t, u;\n${this.pick(["", "s = 0; t = 1; u = x[0];", "s = a; t = a; u = a;"])}\n${this.loop(0)}${this.block(0, 1)}`;
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.draw() % choices.length];
  }

  private chance(percent: number): boolean {
    return this.draw() % 100 < percent;
  }

  private block(depth: number, most: number): string {
    return Array.from({ length: 1 + (this.draw() % most) }, () => this.command(depth)).join("");
  }

  private command(depth: number): string {
    if (depth < 3 && this.chance(20)) return this.loop(depth);
    if (depth < 3 && this.chance(20)) return this.accumulation(depth);
    if (depth < 3 && this.chance(10)) return this.delayLine(depth);
    if (depth < 3 && this.chance(8)) return this.peeled(depth);
    if (depth > 0 && this.chance(8)) return this.guardedTaps(depth);
    const assignment = (): string =>
      `${this.chance(50) ? this.scalar() : this.cell(depth)} = ${this.expression(depth)};\n`;
    if (this.chance(6)) return `if (${this.leaf(depth)} < a) ${assignment()}`;
    if (this.chance(8)) {
      const cell = this.cell(depth);
      return `${cell} = ${this.expression(depth)}; ${cell} += ${this.expression(depth)};\n`;
    }
    if (!this.chance(20)) return assignment();
    const first = assignment();
    return `if (${this.condition(depth)}) ${first}${this.pick(["", `else ${first}`, `else ${assignment()}`])}`;
  }

  private loop(depth: number, body = () => this.block(depth + 1, 3)): string {
    const [name, outer] = [variables[depth], variables[depth - 1] ?? "m"];
    const bounds = [
      `0; ${name} < n`,
      `0; ${name} < m`,
      `0; ${name} < ${outer}`,
      `${outer}; ${name} < n`,
      `1; ${name} < 4`,
    ];
    const headers = [
      ...bounds.map((bound) => `${bound}; ${name}++`),
      `n; ${name} > 0; ${name}--`,
      `0; ${name} < n; ${name} += 2`,
    ];
    this.expressions[depth + 1] = [];
    this.cells[depth + 1] = [];
    return `for (${name} = ${this.pick(headers)}) {\n${body()}}\n`;
  }

  private accumulation(depth: number): string {
    const [sum, cell] = [this.scalar(), this.cell(depth)];
    const start = this.pick([`${sum} = 0;`, `${sum} = ${cell};`, `${cell} = 0; ${sum} = 0;`]);
    const update = (): string => {
      const value = `${sum} + ${this.leaf(depth + 1)}`;
      if (this.chance(25)) {
        const stores = [`if (u < a) ${cell} = ${value};`, `if (u < a) ${sum} = ${this.chance(80) ? value : "a"};`];
        return `u = ${value};\n${(this.chance(70) ? stores : stores.reverse()).join(this.noise(depth + 1))}\n`;
      }
      return `${this.pick(["", `${cell} = ${value};`])} ${sum} = ${value};\n${this.noise(depth + 1)}`;
    };
    const end = this.pick([`${cell} = ${sum};`, `${cell} = ${sum} * ${this.leaf(depth)};`, ""]);
    return `${start}\n${this.noise(depth)}${this.loop(depth, update)}${end}\n`;
  }

  private delayLine(depth: number): string {
    const name = variables[depth];
    const start = this.pick(["s = x[0]; t = x[1];", "s = 0; t = 0;", "s = x[1]; t = x[2];"]);
    const body = (): string => `${this.cell(depth + 1)} = s + t;\n${this.noise(depth + 1)}s = t; t = x[${name} + 2];\n`;
    return `${start}\n${this.loop(depth, body)}`;
  }

  private peeled(depth: number): string {
    const name = variables[depth];
    const body = this.block(depth + 1, 2).includes("for")
      ? `x[${name}] = x[${name} - 1] + s;\n`
      : this.block(depth + 1, 2);
    const at = (value: string): string =>
      body.includes("for") ? "" : body.replaceAll(new RegExp(`\\b${name}\\b`, "g"), value);
    this.expressions[depth + 1] = [];
    return `if (n > 1) {\n${at("0")}${this.noise(depth)}for (${name} = 1; ${name} < n - 1; ${name}++) {\n${body}}\n${at("(n - 1)")}}\n`;
  }

  private guardedTaps(depth: number): string {
    const [name, cell] = [variables[depth - 1], this.cell(depth)];
    const tap = (offset: number): string => {
      const [at, guarded] = [10, 10].map((percent) => `${name} + ${offset + Number(this.chance(percent))} - 1`);
      return `if (${guarded} >= 0 && ${guarded} < n) ${cell} += x[${at}];\n${this.chance(20) ? this.noise(depth) : ""}`;
    };
    return [0, 1, 2, 3].map(tap).join("");
  }

  private noise(depth: number): string {
    return this.chance(30)
      ? `${this.chance(40) ? this.scalar() : this.cell(depth)} = ${this.expression(depth)};\n`
      : "";
  }

  private condition(depth: number): string {
    const name = this.pick(variables.slice(0, depth)) ?? "m";
    return this.pick([`${name} == 0`, `${name} < n - 1`, `${name} > 0`, `${name} % 2 == 0`, "n > 2"]);
  }

  private scalar(): string {
    return this.pick(["s", "t", "u"]);
  }

  private cell(depth: number): string {
    const seen = this.cells.slice(0, depth + 1).flat();
    if (seen.length > 0 && this.chance(40)) return this.pick(seen);
    const subscript = (): string =>
      `${this.pick(variables.slice(0, depth)) ?? "0"}${this.pick(["", "", "", " + 1", " - 1", " * 2"])}`;
    const cell = this.chance(50) ? `${this.pick(["x", "y"])}[${subscript()}]` : `A[${subscript()}][${subscript()}]`;
    this.cells[depth].push(cell);
    return cell;
  }

  private leaf(depth: number): string {
    if (depth > 0 && this.chance(4)) return `y[max(${variables[depth - 1]} - 1, 0)]`;
    return this.chance(45) ? this.scalar() : this.chance(85) ? this.cell(depth) : "a";
  }

  private expression(depth: number): string {
    const seen = this.expressions.slice(0, depth + 1).flat();
    if (seen.length > 0 && this.chance(25)) return this.pick(seen);
    const [a, b] = [this.leaf(depth), this.leaf(depth)];
    const forms = [
      a,
      a,
      a,
      `${a} + ${b}`,
      `${a} * ${b}`,
      `${a} / ${b}`,
      `sqrt(${a})`,
      `${this.condition(depth)} ? ${a} : ${b}`,
      `${a} < a ? ${b} : a`,
    ];
    const expression = this.pick(forms);
    this.expressions[depth].push(expression);
    return expression;
  }
}
