/** Names and strings in LLVM's text, where a byte outside printable ASCII is written `\XX`. */

const plainName = /^(?:[-a-zA-Z$._][-a-zA-Z$._0-9]*|\d+)$/;

/** A name without its sigil, quoted if it has to be. */
export function printName(name: string): string {
  return plainName.test(name) ? name : quote(name);
}

/** Whether a name is empty or a slot number, which the printer assigns afresh. */
export function isUnnamed(name: string): boolean {
  return /^\d*$/.test(name);
}

/** Bytes that are not UTF-8 are kept as lone surrogates from here up, so that they print back unchanged. */
const rawByteBase = 0xdc00;

export function quote(text: string): string {
  const escaped = text.replace(/[^ !#-[\]-~]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const isRawByte = code >= rawByteBase && code < rawByteBase + 256;
    const bytes = isRawByte ? [code - rawByteBase] : [...Buffer.from(character)];
    return bytes.map((byte) => `\\${byte.toString(16).toUpperCase().padStart(2, "0")}`).join("");
  });
  return `"${escaped}"`;
}

/** The inverse of `quote`. */
export function unquote(quoted: string): string {
  const body = quoted.slice(1, -1);
  if (!body.includes("\\")) return body;
  return body.replace(/\\\\|(?:\\[0-9a-fA-F]{2})+/g, (run) => {
    if (run === "\\\\") return "\\";
    const bytes = Buffer.from(run.replaceAll("\\", ""), "hex");
    const decoded = bytes.toString();
    if (Buffer.from(decoded).equals(bytes)) return decoded;
    return [...bytes].map((byte) => String.fromCharCode(byte < 128 ? byte : rawByteBase + byte)).join("");
  });
}
