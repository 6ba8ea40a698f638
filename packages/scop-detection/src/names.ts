import { isUnnamed, type Value } from "@hedron/ir";

/** Names that the model and its text form use for something else. */
const reserved =
  /^(?:[iacS]\d+|and|or|not|floor|ceil|mod|min|max|exists|true|false|for|if|else|in|null|undef|poison|ptr|float|double)$/;

/** Hands out distinct identifiers that resemble the source's. */
export class Names {
  private readonly taken = new Set<string>();

  fresh(stem: string): string {
    const word = withoutSuffixes(stem).replace(/\W/g, "_") || "v";
    const plain = reserved.test(word) || /^\d/.test(word) ? `_${word}` : word;
    let name = plain;
    for (let suffix = 2; this.taken.has(name); suffix++) name = `${plain}_${suffix}`;
    this.taken.add(name);
    return name;
  }
}

/** The value's name, or the default if the compiler has discarded it. */
export function stemOf(value: Value, otherwise: string): string {
  const name = "name" in value && !isUnnamed(value.name) ? value.name.replace(/^\.+/, "") : "";
  return name || otherwise;
}

/** `sum` for `sum.1.lcssa`: LLVM appends to a name as it copies the value. */
export function withoutSuffixes(stem: string): string {
  return stem.replace(/\..*/, "");
}
