/** Reads off the selected machine instructions whether a product of the plain build is rounded before it is added. */
import { type Instruction, UseLists, type Value } from "@hedron/ir";
import type { PlainBuild } from "./plain-build.ts";
import { isProduct, isSum } from "./terms.ts";

export type Treatment = "fused" | "rounded" | "unknown";

/** On x86, AArch64, PowerPC, RISC-V, LoongArch and SystemZ. */
const fusedName = /F?N?M(ADD|SUB|ACC|SAC)|FN?M(L[AS]|AD|SB)|^M[AS][DE]B|^[VW]FN?M[AS]/;
const sumName = /ADD|SUB|FABD|^[AS][DEX]B|^[VW]F[AS]/;
const productName = /MUL|^M(D|EE|X)B|^[VW]FM/;

/** These compute nothing, and an operation that is selected together with one goes by that one's name. */
function isPlumbing({ opcode }: Instruction): boolean {
  return ["fneg", "shufflevector", "extractelement", "insertelement", "select"].includes(opcode);
}

export class Selection {
  private readonly uses: UseLists;

  constructor(private readonly build: PlainBuild) {
    this.uses = new UseLists(build.fn);
  }

  /** One for each sum that takes the product, or "rounded" if none does. */
  treatmentsOf(product: Instruction): Treatment[] {
    const sums = this.carriersOf(product).flatMap((carrier) => this.uses.usersOf(carrier).filter(isSum));
    return sums.length === 0 ? ["rounded"] : sums.map((sum) => this.treatmentBy(sum, product));
  }

  feedsPhi(product: Instruction): boolean {
    return this.carriersOf(product).some((carrier) =>
      this.uses.usersOf(carrier).some(({ opcode }) => opcode === "phi"),
    );
  }

  /** A sum that became a multiply-add has swallowed the one product among its terms that is not computed apart. */
  private treatmentBy(sum: Instruction, product: Instruction): Treatment {
    const names = this.namesFor(sum, (name) => fusedName.test(name) || sumName.test(name));
    const fused = names.filter((name) => fusedName.test(name));
    if (names.length > 0 && fused.length === 0) return "rounded";
    const swallowed = sum.operands.map((term) => productsBehind(term).filter((each) => !this.isComputed(each)));
    const sides = swallowed.filter((products) => products.length > 0);
    if (names.length === 0) return sides.length === 0 ? "rounded" : "unknown";
    if (fused.length < names.length || sides.length !== 1) return "unknown";
    return sides[0].includes(product) ? "fused" : "rounded";
  }

  /** Twice a value is computed as a sum. */
  private isComputed(product: Instruction): boolean {
    const isDoubled = this.build.selectedFor(product).some((name) => sumName.test(name) && !fusedName.test(name));
    return isDoubled || this.namesFor(product, (name) => productName.test(name) && !fusedName.test(name)).length > 0;
  }

  private namesFor(operation: Instruction, isWanted: (name: string) => boolean): string[] {
    const named = this.carriersOf(operation).map((carrier) => this.build.selectedFor(carrier).filter(isWanted));
    return named[0].length > 0 ? named[0] : named.flat();
  }

  /** The instruction, and then the plumbing that passes its value on. */
  private carriersOf(instruction: Instruction): Instruction[] {
    const carriers = new Set([instruction]);
    for (const carrier of carriers)
      for (const user of this.uses.usersOf(carrier)) if (isPlumbing(user)) carriers.add(user);
    return [...carriers];
  }
}

function productsBehind(term: Value): Instruction[] {
  const sources = new Set([term]);
  for (const source of sources)
    if (source.kind === "instruction" && isPlumbing(source))
      for (const operand of source.operands) sources.add(operand);
  return [...sources].filter(isProduct);
}
