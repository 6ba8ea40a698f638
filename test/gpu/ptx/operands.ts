/** A kernel's registers, variables and constants, as C. Registers hold bits; each instruction says what they mean. */
import { bitsOf, Rejection, type Variable } from "./parse.ts";

interface Register {
  readonly name: string;
  readonly type: string;
  /** The stretch of its latest certain write. */
  writtenIn?: number;
  /** Some read may see a value from an earlier stretch. */
  isCarried: boolean;
}

export class Operands {
  readonly sizes: Readonly<Record<Variable["space"], number[]>> = { shared: [], local: [] };
  private readonly addresses = new Map<string, string>();
  private readonly registers = new Map<string, Register>();
  private readonly used = new Set<Register>();
  private declared = 0;
  private stretch = 0;

  /** A later declaration of a name hides an earlier one, which is all that LLVM's inner scopes need. */
  declareRegister(name: string, type: string): void {
    const storage = type === "pred" ? type : `b${bitsOf(type)}`;
    this.registers.set(name, { name: `r${this.declared++}`, type: storage, isCarried: false });
  }

  declareVariable({ name, space, bytes }: Variable): void {
    this.addresses.set(name, `ADDRESS(${space.toUpperCase()}, ${this.sizes[space].push(bytes) - 1})`);
  }

  /** A stretch is code that is entered only at its top, and has no barrier. */
  startStretch(): void {
    this.stretch++;
  }

  usedRegisters(): readonly Readonly<Register>[] {
    return [...this.used];
  }

  read(operand: string, type: string): string {
    if (operand.startsWith("!")) return `!${this.read(operand.slice(1), type)}`;
    if (type[0] !== "f") return `((${type})${this.bitsIn(operand)})`;
    if (/^0d/i.test(operand)) return `((${type})as_f64(${this.bitsIn(operand)}))`;
    return `as_${type}(${this.bitsIn(operand)})`;
  }

  /** A register that is wider than `type` gets the value extended. Read the sources first. */
  write(operand: string, type: string, value: string, isCertain: boolean): string {
    if (operand === "_") return "";
    const register = this.register(operand);
    if (isCertain) register.writtenIn = this.stretch;
    return `${register.name} = ${type[0] === "f" ? `from_${type}` : `(${type})`}(${value});`;
  }

  private register(name: string): Register {
    const register = this.registers.get(name);
    if (!register) throw new Rejection(`unknown operand ${name}`);
    this.used.add(register);
    return register;
  }

  private bitsIn(operand: string): string {
    const integer = /^(-?(?:0x[\da-f]+|\d+))U?$/i.exec(operand);
    if (integer) return `${integer[1]}ull`;
    if (/^0(f[\da-f]{8}|d[\da-f]{16})$/i.test(operand)) return `0x${operand.slice(2)}ull`;
    const special = /^%(n?tid|n?ctaid)\.([xyz])$/.exec(operand);
    if (special) return `thread->${special[1]}[${"xyz".indexOf(special[2])}]`;
    const address = this.addresses.get(operand);
    if (address) return address;
    const register = this.register(operand);
    if (register.writtenIn !== this.stretch) register.isCarried = true;
    return register.name;
  }
}
